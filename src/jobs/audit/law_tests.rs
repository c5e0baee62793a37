//! Reads what a crate's own law tests said of a mutant.

use serde::Deserialize;

use super::outcomes::Mutation;
use crate::engine::audited;
use crate::engine::evidence::Evidence;
use crate::value::data::from_json;

#[derive(Deserialize)]
pub struct Exposure {
    #[serde(flatten)]
    pub evidence: Evidence,
    pub test: String,
}

pub enum Said {
    /// No law test was run.
    Nothing,
    Held,
    Broken(Box<Exposure>),
}

/// `name` is for the test, if there is one.
pub fn said(mutation: &Mutation, name: &str) -> Said {
    let messages = audited::messages(&mutation.log);
    let messages: Vec<Option<Exposure>> =
        messages.filter_map(|json| from_json(json.as_bytes()).ok()).collect();
    let has_run = !messages.is_empty();
    // Tests end in any order, and the report should not depend on it.
    match messages.into_iter().flatten().min_by_key(|it| (it.evidence.input.len(), it.evidence.law))
    {
        Some(Exposure { evidence, test }) => Said::Broken(Box::new(Exposure {
            evidence,
            test: test.replace(audited::TEST_NAME, name),
        })),
        None if has_run => Said::Held,
        None => Said::Nothing,
    }
}
