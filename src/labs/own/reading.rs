//! What `samekey_reading.py` finds in a lab's folder.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::call::Call;
use super::interface::Interface;

/// The first and the last.
pub type Lines = (u32, u32);

/// Whether any of the lines that were `run` is among these.
pub fn meets((first, last): Lines, run: &[u32]) -> bool {
    run.iter().any(|line| (first..=last).contains(line))
}

#[derive(Deserialize)]
pub struct Reading {
    pub interface: Interface,
    /// The module's docstring.
    pub introduction: String,
    /// The starter's `lab.py`.
    pub stubs: String,
    pub steps: Vec<StepSource>,
    /// The reference's top-level statements.
    pub statements: Vec<String>,
    pub mutations: Vec<Mutation>,
    pub automatic: Vec<Automatic>,
    /// The statements that some case ought to run.
    pub to_reach: Vec<Lines>,
    pub settings: Settings,
    /// A line that printed, as the reference was loaded or its examples were run.
    pub prints_at: Option<u32>,
    /// Examples that are wrong.
    pub problems: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
pub struct StepSource {
    pub lines: Lines,
    /// The statements of each docstring's examples.
    pub examples: Vec<Vec<String>>,
    /// The calls that they make.
    pub example_calls: Vec<Vec<Call>>,
    /// What each of its asserts requires.
    pub conditions: Vec<(Lines, String)>,
    pub constants: Constants,
    /// The indices of the statements that define it, and all that it uses.
    pub needs: Vec<usize>,
}

/// The values that a step's source suggests, and that of its mutations.
#[derive(Clone, Default, Deserialize)]
pub struct Constants {
    pub integers: Vec<i64>,
    pub floats: Vec<f64>,
    pub texts: Vec<String>,
    /// Text that fits its regular expressions, or just misses.
    pub fitting: Vec<String>,
    /// The errors that a stub may raise.
    pub errors: Vec<String>,
    pub has_unicode: bool,
    pub has_nan: bool,
}

#[derive(Deserialize)]
pub struct Mutation {
    pub file: String,
    pub hint: String,
    /// Those that it could change, each after the ones that it calls.
    pub steps: Vec<u8>,
}

#[derive(Deserialize)]
pub struct Automatic {
    pub source: String,
    pub line: u32,
    /// A case that runs none of these cannot meet the change.
    pub lines: Option<Lines>,
    pub summary: String,
    pub steps: Vec<u8>,
}

/// How the reference is run.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// How many lines one call may run.
    pub budget: u64,
    /// The contract's function for each call that has one.
    pub accepts: BTreeMap<String, String>,
    /// The lines at which `zip` is meant to drop items.
    pub ragged: Vec<u32>,
}

impl Reading {
    /// As much of the reference as these steps need.
    pub fn excerpt(&self, steps: &[&str]) -> String {
        let wanted = self
            .interface
            .steps
            .iter()
            .zip(&self.steps)
            .filter(|(it, _)| steps.contains(&it.name.as_str()));
        let needed = BTreeSet::from_iter(wanted.flat_map(|(_, source)| &source.needs));
        needed.into_iter().map(|index| self.statements[*index].clone() + "\n").collect()
    }
}
