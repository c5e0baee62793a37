//! Steps 6 and 7.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::{Error, Record};
use crate::labs::requests::reference::steps;
use crate::labs::requests::variant::Mutant;
use crate::labs::requests::variant::Replacement::{Remember, Replay};
use crate::value::Value;

pub const MUTANTS: &[Mutant] = &[
    Mutant {
        id: "stored-shallow",
        summary: "The stored copy is shallow.",
        python: Fragment { right: "copy.deepcopy(response)", broken: "copy.copy(response)" },
        rust: Remember(|records, key, digest, response| {
            steps::remember(records, key, digest, response)?;
            records.insert(
                key.to_owned(),
                Record { fingerprint: digest.to_owned(), response: shallow(response) },
            );
            Ok(())
        }),
    },
    Mutant {
        id: "same-digest-overwrites",
        summary: "A known key is refused only if its digest differs.",
        python: Fragment {
            right: "if key in records:",
            broken: r#"if key in records and records[key]["fingerprint"] != digest:"#,
        },
        rust: Remember(|records, key, digest, response| {
            if records.get(key).is_some_and(|known| known.fingerprint == digest) {
                records.remove(key);
            }
            steps::remember(records, key, digest, response)
        }),
    },
    Mutant {
        id: "writes-then-refuses",
        summary: "A known key is refused after its record has been replaced.",
        python: Fragment {
            right: r#"raise ValueError("already stored")"#,
            broken: r#"records[key] = {"fingerprint": digest, "response": copy.deepcopy(response)}
        raise ValueError("already stored")"#,
        },
        rust: Remember(|records, key, digest, response| {
            let record = Record { fingerprint: digest.to_owned(), response: response.deep_copy() };
            records
                .insert(key.to_owned(), record)
                .map_or(Ok(()), |_| Err(Error::AlreadyStored(key.to_owned())))
        }),
    },
    Mutant {
        id: "replayed-shallow",
        summary: "The replayed copy is shallow.",
        python: Fragment {
            right: r#"copy.deepcopy(record["response"])"#,
            broken: r#"copy.copy(record["response"])"#,
        },
        rust: Replay(|record| shallow(&record.response)),
    },
];

fn shallow(value: &Value) -> Value {
    match value {
        Value::List(list) => Value::list(list.items()),
        Value::Dict(dict) => Value::Dict(dict.members().into_iter().collect()),
        leaf => leaf.clone(),
    }
}
