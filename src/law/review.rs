//! Sets what a subject did beside what the model expects, and lists where they part.

use serde::{Deserialize, Serialize};

use super::aspect::{self, Aspect};
use super::model::{self, Expected, Moment, Reason, Store};
use super::spelling;
use crate::case::{Case, Data, Observation, Op, Outcome, RaisedKind};

/// A question on which the lab is silent, so that a second answer also earns full marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leniency {
    NonAsciiKeys,
    AnyException,
    RawPathCharacters,
    UpperCaseHex,
    ExtraFields,
    FloatSpelling,
}

/// Which side of an observation is off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Facet {
    Outcome,
    Runs,
    RecordCount,
    RecordKeys,
    /// The following three name the expected record.
    Digest(String),
    Response(String),
    Fields(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub index: usize,
    pub facet: Facet,
    pub leniency: Option<Leniency>,
}

#[derive(Clone, Debug)]
pub struct Review<'a> {
    pub moments: Vec<Moment<'a>>,
    pub trace: Vec<Observation>,
    pub flaws: Vec<Flaw>,
    /// A flaw left the stores in doubt, so the ops after it were not judged.
    pub is_cut_short: bool,
}

/// One flaw in its setting: what a law looks at to decide whether the flaw is its own.
#[derive(Clone, Copy)]
pub struct Deviation<'a> {
    pub review: &'a Review<'a>,
    pub flaw: &'a Flaw,
}

impl<'a> Review<'a> {
    /// `None` for a case that the contract does not judge, which is then not run.
    pub fn of(case: &'a Case, observe: impl FnOnce(&Case) -> Vec<Observation>) -> Option<Self> {
        model::expect(case).map(|moments| Review::new(moments, observe(case)))
    }

    pub fn new(moments: Vec<Moment<'a>>, trace: Vec<Observation>) -> Self {
        assert_eq!(moments.len(), trace.len(), "a subject observes every op");
        let (mut flaws, mut is_cut_short) = (Vec::new(), false);
        for (index, (moment, observed)) in moments.iter().zip(&trace).enumerate() {
            let found = compare(moment, observed);
            let writes = matches!(moment.op.step(), Some(6 | 8 | 10));
            let derails = matches!(observed.outcome, Outcome::Died(_))
                || (writes && found.contains(&(Facet::Outcome, None)));
            flaws.extend(found.into_iter().map(|(facet, leniency)| Flaw {
                index,
                facet,
                leniency,
            }));
            if derails {
                is_cut_short = index + 1 < moments.len();
                break;
            }
        }
        Review { moments, trace, flaws, is_cut_short }
    }

    pub fn deviations(&self) -> impl Iterator<Item = Deviation<'_>> {
        self.flaws.iter().map(|flaw| Deviation { review: self, flaw })
    }
}

impl<'a> Deviation<'a> {
    pub fn moment(self) -> &'a Moment<'a> {
        &self.review.moments[self.flaw.index]
    }

    pub fn op(self) -> &'a Op {
        &self.moment().op
    }

    pub fn observed(self) -> &'a Observation {
        &self.review.trace[self.flaw.index]
    }

    pub fn earlier(self) -> &'a [Moment<'a>] {
        &self.review.moments[..self.flaw.index]
    }

    pub fn follows(self, test: impl Fn(&Moment) -> bool) -> bool {
        self.earlier().iter().any(test)
    }

    /// Why the op had to be refused, if it had to be.
    pub fn refusal(self) -> Option<Reason> {
        self.moment().refusal()
    }

    /// Whether the op gave text, as it had to, that is off in this way. No text at all is off in
    /// its structure.
    pub fn differs_in(self, aspect: Aspect) -> bool {
        let Expected::Returns(Data::Str(expected)) = &self.moment().expected else { return false };
        self.op().step().is_some_and(|step| step <= 8)
            && aspect::differences(expected, self.observed().text().unwrap_or("")).contains(&aspect)
    }
}

impl Moment<'_> {
    pub fn refusal(&self) -> Option<Reason> {
        match self.expected {
            Expected::Refusal(reason) => Some(reason),
            _ => None,
        }
    }

    pub fn is_edit(&self) -> bool {
        matches!(*self.op, Op::Edit { .. })
    }
}

type Found = Vec<(Facet, Option<Leniency>)>;

fn compare(moment: &Moment, observed: &Observation) -> Found {
    let off = |leniency| vec![(Facet::Outcome, leniency)];
    let mut found = match (&moment.expected, &observed.outcome) {
        (Expected::Anything, Outcome::Returned(_)) => Vec::new(),
        (Expected::Returns(expected), Outcome::Returned(data)) => match (expected, data) {
            _ if expected.means_the_same(data) => Vec::new(),
            (Data::Str(expected), Data::Str(text)) => off(lenient_text(&moment.op, expected, text)),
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
                off(Some(Leniency::AnyException))
            }
            _ => off(None),
        },
        (Expected::Refusal(_), Outcome::Returned(data)) => match &*moment.op {
            Op::ValidKey { value } if value == data && model::is_lenient_key(value) => {
                off(Some(Leniency::NonAsciiKeys))
            }
            _ => off(None),
        },
        _ => off(None),
    };
    if observed.runs != moment.runs && !matches!(observed.outcome, Outcome::Died(_)) {
        found.push((Facet::Runs, None));
    }
    found
}

fn lenient_text(op: &Op, expected: &str, observed: &str) -> Option<Leniency> {
    match op {
        Op::Canonical { .. } => {
            let aspects = aspect::differences(expected, observed);
            let only_floats = aspects.iter().all(|aspect| *aspect == Aspect::FloatSpelling);
            (only_floats && !aspects.is_empty()).then_some(Leniency::FloatSpelling)
        }
        Op::Fingerprint { .. } => {
            expected.eq_ignore_ascii_case(observed).then_some(Leniency::UpperCaseHex)
        }
        Op::ScopedKey { .. } => {
            (spelling::ascii_only(observed) == expected).then_some(Leniency::RawPathCharacters)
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
        return vec![(Facet::RecordCount, None)];
    }
    let mut found = Found::new();
    for (key, stored) in store {
        let has_response = |record: &Data| {
            record.get("response").is_some_and(|response| stored.response.means_the_same(response))
        };
        let Some(record) = record_under(records, key) else {
            found.push((Facet::RecordKeys, None));
            continue;
        };
        let digest = record.get("fingerprint").and_then(Data::as_str);
        if !digest.is_some_and(|digest| digest.eq_ignore_ascii_case(&stored.digest)) {
            found.push((Facet::Digest(key.clone()), None));
        }
        if !has_response(record) {
            found.push((Facet::Response(key.clone()), None));
        } else if record.children().len() > 2 {
            found.push((Facet::Fields(key.clone()), Some(Leniency::ExtraFields)));
        }
    }
    found
}
