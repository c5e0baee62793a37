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

/// `None` if no law is broken. `name` is for the test. Only in the audit's own run do the laws write to the log.
pub fn explain(mutation: &Mutation, name: &str) -> Option<Row> {
    let messages = audit_log::messages(&mutation.log)
        .filter_map(|json| from_json::<Option<Exposure>>(json.as_bytes()).ok()?);
    // Tests end in any order, and the report should not depend on it.
    let Exposure { evidence, test } =
        messages.min_by_key(|it| (it.evidence.input.len(), it.evidence.law))?;
    Some(
        Row::of(mutation, Status::CaughtByLaws, "")
            .with_test(evidence, test.replace(audit_log::TEST_NAME, name)),
    )
}

pub fn have_run(mutation: &Mutation) -> bool {
    audit_log::messages(&mutation.log).next().is_some()
}
