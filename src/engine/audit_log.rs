//! How the law tests in a user's crate talk to `samekey audit`.
//!
//! On a mutant they write what they found to the log, and pass. So one run of `cargo mutants` shows
//! both what the crate's own tests miss and what the laws catch.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::case::Case;
use super::counterexample::Counterexample;
use super::witness::Witness;

/// Holds the path of a file that `cargo mutants` writes once the unchanged code has passed.
pub const VARIABLE: &str = "SAMEKEY_AUDIT";
const MARK: &str = "samekey-audit ";
/// Stands for a test's name, which the audit chooses.
pub const TEST_NAME: &str = "samekey_test_name";

pub fn is_on_mutant() -> bool {
    std::env::var_os(VARIABLE).is_some_and(|file| Path::new(&file).exists())
}

/// Tells the audit that laws were run, and the finding with its test, if there is one.
pub fn tell<C: Case>(found: Option<(&Counterexample<C>, String)>) {
    let message = found.map(|(found, test)| {
        let [expected, observed] = found.contrast();
        let (law, witness) = (found.law, Witness::new(found.law.name, &found.case));
        json!({"law": law.name, "sentence": law.sentence, "input": found.case.describe(),
            "expected": expected, "observed": observed, "witness": witness, "test": test})
    });
    // The test runner captures what `eprintln!` writes, and drops it if the test passes.
    let line = format!("\n{MARK}{}\n", message.unwrap_or(Value::Null));
    _ = std::io::stderr().write_all(line.as_bytes());
}

/// What `tell` wrote in that log, as JSON.
pub fn messages(log: &str) -> impl Iterator<Item = &str> {
    log.lines().filter_map(|line| line.trim_start().strip_prefix(MARK))
}
