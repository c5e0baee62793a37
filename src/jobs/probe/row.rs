//! What came of one law.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::engine::timeline::Timeline;

#[derive(Serialize)]
pub struct Row {
    pub law: &'static str,
    pub sentence: &'static str,
    pub status: Status,
    pub reason: Option<String>,
    pub witness: Option<Value>,
    #[serde(flatten)]
    pub shown: Option<Shown>,
    /// The law was not checked because its scripts break another law first.
    #[serde(skip)]
    pub is_hidden: bool,
}

#[derive(Serialize)]
pub struct Shown {
    /// Empty if the finding needs more than requests, such as a held effect.
    pub curl: Vec<String>,
    pub expected: String,
    pub observed: String,
    /// The earlier response that it is to be compared with.
    pub earlier: Option<String>,
    #[serde(serialize_with = "as_lines")]
    pub timeline: Timeline,
    pub harm: &'static str,
    pub fix: &'static str,
}

fn as_lines<S: Serializer>(timeline: &Timeline, out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Line<'a> {
        who: &'a str,
        what: &'a str,
    }
    out.collect_seq(timeline.lines().map(|(who, what)| Line { who, what }))
}

/// If a law is tried twice, the status that comes later here is the one reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    NotChecked,
    Held,
    Broken,
    Skipped,
}

impl Row {
    pub fn new(
        law: &'static str,
        sentence: &'static str,
        status: Status,
        reason: Option<String>,
    ) -> Row {
        Row { law, sentence, status, reason, witness: None, shown: None, is_hidden: false }
    }
}
