//! What came of one law on a real layer.

use super::case::Script;
use super::endpoint::Stop;
use super::setup::Need;
use crate::engine::counterexample::Counterexample;

pub enum Outcome {
    /// With a remark on what was left out.
    Held(Option<String>),
    Broken(Box<Finding>),
    Skipped,
    NotChecked(Reason),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Needs(Vec<Need>),
    /// Its scripts break this other law before they come to the point.
    HiddenBy(&'static str),
    /// It was broken once, and not when the script was played again.
    Unrepeated,
    /// The layer did not do what the law builds on.
    Unplayed(&'static str),
    Stopped(Stop),
}

impl Reason {
    /// `name` says how the user meets a need.
    pub fn words(&self, name: fn(Need) -> &'static str) -> String {
        match self {
            Reason::Needs(needs) => {
                format!("give {}", Vec::from_iter(needs.iter().copied().map(name)).join(" and "))
            }
            Reason::HiddenBy(law) => format!("hidden by the fault in {law}"),
            Reason::Unrepeated => {
                "could not tell: it was broken once, and not when the same requests were sent again"
                    .to_owned()
            }
            Reason::Unplayed(cause) => (*cause).to_owned(),
            Reason::Stopped(cause) => cause.to_string(),
        }
    }
}

pub struct Finding {
    pub found: Counterexample<Script>,
    pub repeats: bool,
}
