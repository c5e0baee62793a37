//! Expected beside observed, in words.

use super::literal::{literal, string};
use crate::case::{Data, Observation, Op, Outcome, RaisedKind, Reply};
use crate::hunt::Finding;
use crate::law::model::{Expected, Moment, Reason, Store};
use crate::law::review::{Facet, record_under};

/// What a subject says or returns can be of any length.
const LONGEST: usize = 600;

pub struct Contrast {
    pub expected: String,
    pub observed: String,
}

impl Contrast {
    pub fn of(finding: &Finding) -> Contrast {
        let review = finding.review();
        let (moment, seen) =
            (&review.moments[finding.flaw.index], &finding.trace[finding.flaw.index]);
        let [expected, observed] = match (&moment.expected, seen.returned()) {
            (Expected::Records(store), Some(Data::Dict(records))) => {
                in_records(&finding.flaw.facet, store, records)
            }
            _ if finding.flaw.facet == Facet::Runs => [moment.runs, seen.runs].map(runs),
            _ => {
                let is_strict = finding.flaw.leniency.is_some();
                let both =
                    [(expectation(moment, is_strict), moment.runs), (outcome(seen), seen.runs)];
                let runs_differ =
                    moment.runs != seen.runs && !matches!(seen.outcome, Outcome::Died(_));
                both.map(
                    |(text, count)| {
                        if runs_differ { format!("{text} ({})", runs(count)) } else { text }
                    },
                )
            }
        };
        let [expected, observed] = where_they_part([&expected, &observed], 2 * LONGEST);
        Contrast { expected, observed }
    }
}

/// Two texts in `room` characters between them, cut so that the place where they part is in view.
pub fn where_they_part(texts: [&str; 2], room: usize) -> [String; 2] {
    let [left, right] = texts.map(|text| text.chars().count());
    let pairs = texts[0].chars().zip(texts[1].chars());
    let shared = pairs.take_while(|(left, right)| left == right).count();
    let is_out_of_view = left + right > room && shared > room / 4;
    let skipped = if is_out_of_view { shared - room / 8 } else { 0 };
    let lead = if is_out_of_view { "…" } else { "" };
    let rests = texts.map(|text| Vec::from_iter(lead.chars().chain(text.chars().skip(skipped))));
    [(&rests[0], &rests[1]), (&rests[1], &rests[0])].map(|(own, other)| {
        let width = room - other.len().min(room / 2);
        match own.len() <= width {
            true => own.iter().collect(),
            false => own[..width - 1].iter().chain(&['…']).collect(),
        }
    })
}

pub fn expectation(moment: &Moment, is_strict: bool) -> String {
    match (&moment.expected, &*moment.op) {
        (Expected::Returns(data), _) => show(data),
        (Expected::Refusal(Reason::Path | Reason::NotDict), _) if !is_strict => {
            "an exception".to_owned()
        }
        (Expected::Refusal(_), _) => "ValueError".to_owned(),
        (Expected::ActionError, Op::Execute { action: Reply::Raises(name), .. }) => {
            format!("the action's own {name}")
        }
        (Expected::Anything | Expected::ActionError, _) => "no error".to_owned(),
        (Expected::Records(store), _) => {
            let records = store.iter().map(|(key, stored)| {
                let fields = [
                    ("fingerprint", Data::text(&stored.digest)),
                    ("response", stored.response.clone()),
                ];
                (
                    key.clone(),
                    Data::Dict(fields.map(|(name, value)| (name.to_owned(), value)).into()),
                )
            });
            show(&Data::Dict(records.collect()))
        }
    }
}

pub fn outcome(seen: &Observation) -> String {
    match &seen.outcome {
        Outcome::Returned(Data::Other(kind)) => format!("a value of type {kind}"),
        Outcome::Returned(data) => show(data),
        Outcome::Raised(raised) if raised.kind == RaisedKind::Action => {
            format!("the action's own {}", raised.name)
        }
        Outcome::Raised(raised) if raised.message.is_empty() => raised.name.clone(),
        Outcome::Raised(raised) => format!("{}({})", raised.name, string(&raised.message)),
        Outcome::Died(cause) => cause.clone(),
    }
}

fn in_records(facet: &Facet, store: &Store, records: &[(String, Data)]) -> [String; 2] {
    let names =
        |names: Vec<&String>| show(&Data::List(names.into_iter().map(Data::text).collect()));
    let field = |key: &str, name: &str, expected: &Data| {
        let observed = record_under(records, key).and_then(|record| record.get(name));
        [Some(expected), observed].map(|value| match value {
            Some(value) => {
                format!("{} {}", if name == "response" { "stored" } else { name }, show(value))
            }
            None => format!("a record with no \"{name}\""),
        })
    };
    match facet {
        Facet::Digest(key) => field(key, "fingerprint", &Data::text(&store[key].digest)),
        Facet::Response(key) => field(key, "response", &store[key].response),
        Facet::Fields(key) => {
            let observed = record_under(records, key).map(show).unwrap_or_default();
            ["a record of two fields".to_owned(), observed]
        }
        Facet::RecordKeys => [store.keys().collect(), records.iter().map(|(key, _)| key).collect()]
            .map(|keys| format!("keys {}", names(keys))),
        Facet::RecordCount | Facet::Outcome | Facet::Runs => [store.len(), records.len()]
            .map(|count| format!("{count} record{}", if count == 1 { "" } else { "s" })),
    }
}

fn show(data: &Data) -> String {
    literal(data, "<cycle>")
}

fn runs(count: u32) -> String {
    format!("{count} action run{}", if count == 1 { "" } else { "s" })
}
