//! The `samekey` command.

fn main() -> std::process::ExitCode {
    samekey::cli::main()
}
