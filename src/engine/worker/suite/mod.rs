//! Runs a student's tests on one variant of the lab.

pub mod python;
pub mod rust;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::Skipped;
use crate::engine::failure::Death;

/// An answer to the lab, right or wrong, in the forms that the runners take.
#[derive(Clone)]
pub struct Variant {
    pub id: String,
    pub python: String,
}

impl Variant {
    /// A Python answer in `folder`, loaded as it is for grading. It is without the `skipped` statements.
    pub fn of_answer(folder: &Path, file: &str, skipped: &[Skipped]) -> Result<Variant> {
        let skipped = Vec::from_iter(skipped.iter().map(|skipped| &skipped.at));
        let place = hex::encode(serde_json::to_string(&(folder, file, skipped))?);
        let python = format!("__import__('samekey_loading').stand_in(__name__, '{place}')");
        Ok(Variant { id: String::new(), python })
    }
}

/// One process's pass over the tests.
#[derive(Default)]
pub struct Pass {
    /// In the order in which they run. `None` if the process stopped before it could say.
    pub tests: Option<Vec<String>>,
    /// Files that could not be loaded, and why.
    pub unloaded: BTreeMap<String, String>,
    pub results: Vec<Tested>,
    /// What cut the pass short, in the first test that has no result.
    pub stop: Option<(Outcome, String)>,
}

#[derive(Clone, Deserialize)]
pub struct Tested {
    pub test: String,
    pub outcome: Outcome,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    Skipped,
    Hung,
    Crashed,
    /// Too many tests before it hung or crashed.
    NotRun,
    /// The time for the submission ran out.
    OutOfTime,
}

pub trait SuiteRunner: Send {
    /// Runs every test but those in `except`. An error is not the student's.
    fn pass(&mut self, variant: &Variant, except: &[String]) -> Result<Pass>;
}

fn stop(death: &Death) -> (Outcome, String) {
    let outcome = match death {
        Death::Timeout(_) => Outcome::Hung,
        Death::OutOfTime => Outcome::OutOfTime,
        _ => Outcome::Crashed,
    };
    (outcome, death.to_string())
}
