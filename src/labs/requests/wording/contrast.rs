//! Expected beside observed, in words.

use crate::engine::case::Focus;
use crate::labs::common::calls::Observation;
use crate::labs::common::wording::{outcome, show};
use crate::labs::requests::case::{Op, Reply};
use crate::labs::requests::compare::{DeviationKind, record_under};
use crate::labs::requests::model::{Expectation, Expected, Reason, Store};
use crate::value::data::Data;

pub fn contrast(
    expected: &[Expectation],
    trace: &[Observation],
    focus: Focus<DeviationKind>,
) -> [String; 2] {
    let deviation = match focus {
        Focus::Deviation(deviation) => deviation,
        Focus::End { is_strict } => {
            let last = trace.len() - 1;
            return [expected_outcome(&expected[last], is_strict), outcome(&trace[last])];
        }
    };
    let (expectation, seen) = (&expected[deviation.index], &trace[deviation.index]);
    match (&expectation.outcome, seen.returned()) {
        (Expected::Records(store), Some(Data::Dict(records))) => {
            in_records(&deviation.kind, store, records)
        }
        _ if deviation.kind == DeviationKind::Runs => [expectation.runs, seen.runs].map(runs),
        _ => {
            let wanted = expected_outcome(expectation, deviation.leniency.is_some());
            let runs_differ = expectation.runs != seen.runs && !seen.has_died();
            [(wanted, expectation.runs), (outcome(seen), seen.runs)].map(|(text, count)| {
                if runs_differ { format!("{text} ({})", runs(count)) } else { text }
            })
        }
    }
}

pub fn expected_outcome(expectation: &Expectation, is_strict: bool) -> String {
    match (&expectation.outcome, &expectation.op) {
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

fn in_records(kind: &DeviationKind, store: &Store, records: &[(String, Data)]) -> [String; 2] {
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
    match kind {
        DeviationKind::Digest(key) => field(key, "fingerprint", &Data::text(&store[key].digest)),
        DeviationKind::Response(key) => field(key, "response", &store[key].response),
        DeviationKind::Fields(key) => {
            let observed = record_under(records, key).map(show).unwrap_or_default();
            ["a record of two fields".to_owned(), observed]
        }
        DeviationKind::RecordKeys => {
            [store.keys().collect(), records.iter().map(|(key, _)| key).collect()]
                .map(|keys| format!("keys {}", names(keys)))
        }
        DeviationKind::RecordCount | DeviationKind::Outcome | DeviationKind::Runs => {
            [store.len(), records.len()]
                .map(|count| format!("{count} record{}", if count == 1 { "" } else { "s" }))
        }
    }
}

fn runs(count: u32) -> String {
    format!("{count} action run{}", if count == 1 { "" } else { "s" })
}
