//! The `samekey` command.

/// A hunt makes and drops millions of small values.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    stop_sqlite_counting_memory();
    samekey::cli::main()
}

/// SQLite would take one lock for every allocation, to keep totals that nothing here reads.
#[allow(unsafe_code)]
fn stop_sqlite_counting_memory() {
    // SAFETY: no other thread exists yet, and this option takes one `int`.
    unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0) };
}
