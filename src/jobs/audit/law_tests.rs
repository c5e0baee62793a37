//! Reads what a crate's own law tests said of a mutant.

use serde::Deserialize;

use super::outcomes::Mutation;
use super::verdict::{Row, Status};
use crate::engine::audit_log;
use crate::engine::evidence::Evidence;
use crate::value::data::from_json;

#[derive(Deserialize)]
struct Exposure {
    #[serde(flatten)]
    evidence: Evidence,
    test: String,
}

/// `name` is for the test, if there is one. Only in the audit's own run do the laws write to the log.
pub fn explain(mutation: &Mutation, name: &str, is_own_run: bool) -> Row {
    let messages = audit_log::messages(&mutation.log);
    let messages: Vec<Option<Exposure>> =
        messages.filter_map(|json| from_json(json.as_bytes()).ok()).collect();
    let has_run = !messages.is_empty();
    // Tests end in any order, and the report should not depend on it.
    match messages.into_iter().flatten().min_by_key(|it| (it.evidence.input.len(), it.evidence.law))
    {
        Some(Exposure { evidence, test }) => Row::of(mutation, Status::CaughtByLaws, "")
            .with_test(evidence, test.replace(audit_log::TEST_NAME, name)),
        None if has_run => Row::of(mutation, Status::NoDifference, "No law is broken by it."),
        None if is_own_run => Row::of(
            mutation,
            Status::CouldNotRun,
            "No law was run on it. See that `cargo test` runs the laws, with the arguments that you gave.",
        ),
        None => Row::of(mutation, Status::NoDifference, "No test fails on it."),
    }
}
