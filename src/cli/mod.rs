//! The command line. It is public for `main.rs` alone, and is no part of the library's API.

mod audit;
mod class;
mod fingerprint;
mod grade;
mod grade_tests;
mod gradescope;
mod grading;
mod hunt;
mod interrupt;
mod lab;
mod load;
mod new;
mod options;
mod output;
mod probe;
mod replay;
mod running;
mod show;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::report::terminal::{BAD, inert, paint};

#[derive(Parser)]
#[command(name = "samekey", version, about, max_term_width = 100)]
#[command(after_help = "Exit status: 0 all held, 1 findings, 2 could not run.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check the reference, then find the smallest input that kills each mutant
    Hunt(hunt::Arguments),
    /// List the mutants, or show one's broken fragment
    Show(show::Arguments),
    /// Run saved witnesses again, expected beside observed
    Replay(replay::Arguments),
    /// Print the fingerprint of each JSON object in a file
    Fingerprint(fingerprint::Arguments),
    /// Make a starter for the lab
    New(new::Arguments),
    /// Grade one answer to the lab
    Grade(grade::Arguments),
    /// Grade a folder or zip of submissions
    GradeClass(Box<class::grade::Arguments>),
    /// Join the shards of a class into one set of marks
    MergeClass(class::merge::Arguments),
    /// Grade a test suite by the mutants that it kills
    GradeTests(grade_tests::Arguments),
    /// Mutate a Rust crate or Python code, and write a test for each mutant that its tests miss
    Audit(audit::Arguments),
    /// Make a Gradescope autograder
    Gradescope(gradescope::Arguments),
    /// Load each fact in CSV or JSON Lines once, into a database or a file
    Load(load::Arguments),
    /// Check that a live HTTP service charges once, whatever is resent, raced or killed
    Probe(Box<probe::Arguments>),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// How a command that could run came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    AllHeld,
    Findings,
}

impl Verdict {
    fn held_if(all_held: bool) -> Verdict {
        if all_held { Verdict::AllHeld } else { Verdict::Findings }
    }
}

pub fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Hunt(arguments) => hunt::run(&arguments),
        Command::Show(arguments) => show::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Fingerprint(arguments) => fingerprint::run(&arguments),
        Command::New(arguments) => new::run(&arguments),
        Command::Grade(arguments) => grade::run(&arguments),
        Command::GradeClass(arguments) => class::grade::run(&arguments),
        Command::MergeClass(arguments) => class::merge::run(&arguments),
        Command::Completions { shell } => completions(shell),
        Command::GradeTests(arguments) => grade_tests::run(&arguments),
        Command::Audit(arguments) => audit::run(&arguments),
        Command::Probe(arguments) => probe::run(&arguments),
        Command::Load(arguments) => load::run(&arguments),
        Command::Gradescope(arguments) => gradescope::run(&arguments),
    };
    if let Err(error) = &result {
        let lines: Vec<_> = format!("{error:#}").lines().map(inert).collect();
        output::tell(&format!("{} {}", paint(BAD.bold(), "error:"), lines.join("\n")));
    }
    crate::labs::own::close();
    interrupt::pass_on();
    ExitCode::from(exit_status(&result))
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "samekey", &mut script);
    output::print_exactly(&String::from_utf8(script)?).map(|()| Verdict::AllHeld)
}

fn exit_status(result: &anyhow::Result<Verdict>) -> u8 {
    match result {
        Ok(Verdict::AllHeld) => 0,
        Ok(Verdict::Findings) => 1,
        Err(_) => 2,
    }
}

#[cfg(test)]
mod tests {
    use super::exit_status;
    use super::options::Gate;

    #[test]
    fn a_score_below_the_gate_exits_1_and_an_error_exits_2() {
        let status = |fail_under, percent| exit_status(&Ok(Gate { fail_under }.verdict(percent)));
        assert_eq!([status(None, 100.0), status(None, 99.9), status(Some(50.0), 50.0)], [0, 1, 0]);
        assert_eq!(exit_status(&Err(anyhow::anyhow!("no"))), 2);
    }
}
