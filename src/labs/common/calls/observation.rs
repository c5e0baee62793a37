//! What a subject reports of one op. It holds facts, never a verdict.

use serde::{Deserialize, Serialize};

use crate::engine::failure::{Death, Raised, RaisedKind};
use crate::value::data::Data;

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
    /// The subject gave no answer, for this cause. Serde skips it, so that a worker cannot claim it.
    #[serde(skip)]
    Died(Death),
}

impl Outcome {
    /// Whether a caller that met this failure in a helper could itself have ended as `passed_on`.
    pub fn explains(&self, passed_on: &Outcome) -> bool {
        match (self, passed_on) {
            (Outcome::Died(_), Outcome::Died(_)) => true,
            // A caller may turn any error into a refusal. An error with no place in the source means
            // that the helper could not be called at all, which may explain any error.
            (Outcome::Raised(direct), Outcome::Raised(passed)) => {
                let overflows =
                    [direct, passed].iter().all(|raised| raised.name == "RecursionError");
                passed.kind == RaisedKind::Refusal
                    || direct.at.is_none()
                    || direct.at == passed.at
                    || overflows
            }
            _ => false,
        }
    }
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

    pub fn has_died(&self) -> bool {
        matches!(self.outcome, Outcome::Died(_))
    }

    pub fn text(&self) -> Option<&str> {
        self.returned()?.as_str()
    }
}
