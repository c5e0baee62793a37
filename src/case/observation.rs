//! What a subject reports of one op. It holds facts, never a verdict.

use serde::{Deserialize, Serialize};

use super::Data;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// How many times the action ran.
    #[serde(default)]
    pub runs: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Returned(Data),
    Raised(Raised),
    /// The subject gave no answer, for this cause. Only the parent may say so.
    #[serde(skip_deserializing)]
    Died(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Raised {
    pub kind: RaisedKind,
    /// The error's type, as its language names it.
    pub name: String,
    #[serde(default)]
    pub message: String,
    /// Where in the subject's own source it was raised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RaisedKind {
    /// A `ValueError`, or what stands for one.
    Refusal,
    /// The very error that the action raised.
    Action,
    Other,
}

impl From<Outcome> for Observation {
    fn from(outcome: Outcome) -> Self {
        Observation { outcome, runs: 0 }
    }
}

impl Observation {
    pub fn returned(&self) -> Option<&Data> {
        match &self.outcome {
            Outcome::Returned(data) => Some(data),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.returned()?.as_str()
    }
}
