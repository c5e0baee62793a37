//! A scenario is rows, calls and a schedule. A history is what came of one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::simulation::{Event, Row, Tables, Until};
use super::types::Value;
use crate::engine::failure::Death;

pub const WORKERS: usize = 3;
const MOST_CALLS: usize = 8;
const MOST_TURNS: usize = 16;
const LATEST: i64 = 1 << 40;

/// A list of scenarios, each independent of the others.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case(pub Vec<Scenario>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Scenario {
    pub rows: Vec<Row>,
    pub calls: Vec<Call>,
    /// After these, each call runs to its end, in order.
    pub turns: Vec<Turn>,
}

/// The lab's functions, numbered as its steps are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Function {
    Lookup = 1,
    Claim,
    Complete,
    Release,
    Purge,
    Execute,
    ExecuteAtomic,
}

/// One call by a worker. Its function is passed only those of these fields that it takes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Call {
    pub worker: usize,
    /// The worker runs a correct answer, and not the one that is judged.
    pub is_correct: bool,
    pub function: Function,
    pub scope: String,
    pub digest: String,
    pub owner: String,
    /// JSON text.
    pub response: String,
    pub now: i64,
    /// What the clock reads once the action has begun.
    pub later: i64,
    pub failure: Option<Failure>,
}

/// What an action raises. The last two look like SQLite's errors, which an answer must not take for its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    Plain,
    Locked,
    Integrity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Turn {
    pub call: usize,
    pub until: Until,
    /// The call is killed where this turn stops.
    pub dies: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// It was not played, because an earlier scenario of the case is sure to have gone the same way.
    pub is_repeat: bool,
    /// Each event has the index of its call.
    pub log: Vec<(usize, Event)>,
    pub tables: Tables,
    #[serde(skip)]
    pub death: Option<Death>,
}

impl Function {
    pub fn name(self) -> &'static str {
        ["lookup", "claim", "complete", "release", "purge", "execute", "execute_atomic"]
            [self as usize - 1]
    }

    pub fn claims(self) -> bool {
        self == Function::Claim || self.has_action()
    }

    pub fn has_action(self) -> bool {
        self >= Function::Execute
    }

    /// Whether the function acts only for the owner that holds the row.
    pub fn is_fenced(self) -> bool {
        matches!(self, Function::Complete | Function::Release)
    }
}

impl Call {
    pub fn response(&self) -> Value {
        self.response.parse().unwrap_or_default()
    }
}

impl Scenario {
    /// The first call to the answer that is judged. Any other calls to that answer are to the same function.
    pub fn judged(&self) -> &Call {
        self.calls.iter().find(|call| !call.is_correct).expect("the scenario is well formed")
    }

    pub fn is_well_formed(&self) -> bool {
        fn are_distinct<T: Ord>(all: impl Iterator<Item = T> + Clone) -> bool {
            all.clone().count() == BTreeSet::from_iter(all).len()
        }
        let calls = || self.calls.iter();
        let functions: BTreeSet<_> =
            calls().filter(|call| !call.is_correct).map(|call| call.function).collect();
        let claimers = calls().filter(|call| call.function.claims()).map(|call| &call.owner);
        let mut responses = calls()
            .map(|call| &call.response)
            .chain(self.rows.iter().flat_map(|row| &row.response));
        let mut times = calls()
            .flat_map(|call| [call.now, call.later])
            .chain(self.rows.iter().map(|row| row.expires_at));
        functions.len() == 1
            && self.calls.len() <= MOST_CALLS
            && self.turns.len() <= MOST_TURNS
            && calls().all(|call| {
                call.worker < WORKERS && (call.failure.is_none() || call.function.has_action())
            })
            && calls().all(|call| {
                calls()
                    .all(|other| other.worker != call.worker || other.is_correct == call.is_correct)
            })
            && self.turns.iter().all(|turn| turn.call < self.calls.len())
            && (self.turns.is_empty() || are_distinct(calls().map(|call| call.worker)))
            && are_distinct(self.rows.iter().map(|row| &row.scope))
            && claimers.clone().all(|owner| self.rows.iter().all(|row| row.owner != *owner))
            && are_distinct(claimers)
            && responses.all(|text| text.parse::<Value>().is_ok())
            && times.all(|time| (-LATEST..LATEST).contains(&time))
    }
}
