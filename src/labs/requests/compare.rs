//! Sets what a subject did beside what the model expects, and lists where they part.

use super::case::{Case, Op};
use super::json_diff::{self, Difference};
use super::leniency;
use super::model::{self, Expectation, Expected, Reason, Store};
use crate::engine::case::{Deviation, Deviations, Leniency};
use crate::engine::failure::RaisedKind;
use crate::labs::common::calls::{Observation, Outcome};
use crate::labs::common::spelling;
use crate::value::data::Data;

pub type Comparison<'a> = crate::engine::comparison::Comparison<'a, Case>;
pub type DeviationRef<'a> = crate::engine::comparison::DeviationRef<'a, Case>;

/// Which side of an observation is off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeviationKind {
    Outcome,
    Runs,
    RecordCount,
    RecordKeys,
    /// The following three name the expected record.
    Digest(String),
    Response(String),
    Fields(String),
}

pub fn deviations(expected: &[Expectation], trace: &[Observation]) -> Deviations<DeviationKind> {
    let mut found = Vec::new();
    for (index, (expectation, observed)) in expected.iter().zip(trace).enumerate() {
        let (own, step) = (compare(expectation, observed), expectation.op.step());
        let is_failed_write =
            matches!(step, Some(6 | 8)) && own.contains(&(DeviationKind::Outcome, None));
        found.extend(own.into_iter().map(|(kind, leniency)| Deviation {
            index,
            step,
            kind,
            leniency,
        }));
        if observed.has_died() || is_failed_write {
            return Deviations { found, is_cut_short: index + 1 < expected.len() };
        }
    }
    Deviations { found, is_cut_short: false }
}

/// What a law looks at to decide whether a deviation is its own.
impl<'a> DeviationRef<'a> {
    pub fn expectation(self) -> &'a Expectation {
        &self.comparison.expected[self.deviation.index]
    }

    pub fn op(self) -> &'a Op {
        &self.expectation().op
    }

    pub fn earlier(self) -> &'a [Expectation] {
        &self.comparison.expected[..self.deviation.index]
    }

    pub fn follows(self, test: impl Fn(&Expectation) -> bool) -> bool {
        self.earlier().iter().any(test)
    }

    /// Why the op had to be refused, if it had to be.
    pub fn refusal(self) -> Option<Reason> {
        self.expectation().refusal()
    }

    /// Whether the op gave text, as it had to, that is off in this way. No text at all is off in
    /// its structure.
    pub fn differs_in(self, difference: Difference) -> bool {
        let Expected::Returns(Data::Str(expected)) = &self.expectation().outcome else {
            return false;
        };
        self.op().step().is_some()
            && json_diff::differences(expected, self.observed().text().unwrap_or(""))
                .contains(&difference)
    }
}

type Found = Vec<(DeviationKind, Option<Leniency>)>;

fn compare(expectation: &Expectation, observed: &Observation) -> Found {
    let off = |leniency| vec![(DeviationKind::Outcome, leniency)];
    let mut found = match (&expectation.outcome, &observed.outcome) {
        (Expected::Anything, Outcome::Returned(_)) => Vec::new(),
        (Expected::Returns(expected), Outcome::Returned(data)) => match (expected, data) {
            _ if expected.means_the_same(data) => Vec::new(),
            (Data::Str(expected), Data::Str(text)) => {
                off(lenient_text(&expectation.op, expected, text))
            }
            _ => off(None),
        },
        (Expected::Records(store), Outcome::Returned(Data::Dict(records))) => {
            compare_records(store, records)
        }
        (Expected::ActionError, Outcome::Raised(raised)) if raised.kind == RaisedKind::Action => {
            Vec::new()
        }
        (Expected::Refusal(reason), Outcome::Raised(raised)) => match (raised.kind, reason) {
            (RaisedKind::Refusal, _) => Vec::new(),
            (RaisedKind::Other, Reason::Path | Reason::NotDict) => {
                off(Some(leniency::ANY_EXCEPTION))
            }
            _ => off(None),
        },
        (Expected::Refusal(_), Outcome::Returned(data)) => match &expectation.op {
            Op::ValidKey { value } if value == data && model::is_lenient_key(value) => {
                off(Some(leniency::NON_ASCII_KEYS))
            }
            _ => off(None),
        },
        _ => off(None),
    };
    if observed.runs != expectation.runs && !observed.has_died() {
        found.push((DeviationKind::Runs, None));
    }
    found
}

fn lenient_text(op: &Op, expected: &str, observed: &str) -> Option<Leniency> {
    match op {
        Op::Canonical { .. } => {
            let differences = json_diff::differences(expected, observed);
            let only_floats =
                differences.iter().all(|difference| *difference == Difference::FloatSpelling);
            (only_floats && !differences.is_empty()).then_some(leniency::FLOAT_SPELLING)
        }
        Op::Fingerprint { .. } => {
            expected.eq_ignore_ascii_case(observed).then_some(leniency::UPPER_CASE_HEX)
        }
        Op::ScopedKey { .. } => {
            (spelling::ascii_only(observed) == expected).then_some(leniency::RAW_PATH_CHARACTERS)
        }
        _ => None,
    }
}

/// The record that stands for the one expected under `key`, however its path is escaped.
pub fn record_under<'a>(records: &'a [(String, Data)], key: &str) -> Option<&'a Data> {
    let exact = records.iter().find(|(other, _)| other == key);
    let lenient = || records.iter().find(|(other, _)| spelling::ascii_only(other) == key);
    exact.or_else(lenient).map(|(_, record)| record)
}

fn compare_records(store: &Store, records: &[(String, Data)]) -> Found {
    if store.len() != records.len() {
        return vec![(DeviationKind::RecordCount, None)];
    }
    let mut found = Found::new();
    for (key, stored) in store {
        let has_response = |record: &Data| {
            record.get("response").is_some_and(|response| stored.response.means_the_same(response))
        };
        let Some(record) = record_under(records, key) else {
            found.push((DeviationKind::RecordKeys, None));
            continue;
        };
        let digest = record.get("fingerprint").and_then(Data::as_str);
        if !digest.is_some_and(|digest| digest.eq_ignore_ascii_case(&stored.digest)) {
            found.push((DeviationKind::Digest(key.clone()), None));
        }
        if !has_response(record) {
            found.push((DeviationKind::Response(key.clone()), None));
        } else if record.children().len() > 2 {
            found.push((DeviationKind::Fields(key.clone()), Some(leniency::EXTRA_FIELDS)));
        }
    }
    found
}
