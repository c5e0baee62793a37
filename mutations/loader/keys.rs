//! Faults in `key`.

use sha2::{Digest, Sha256};

use crate::engine::mutant::{Fragment, Mutant};
use crate::facts::{Cell, Recipe};
use crate::labs::loader::model::KEY_FIELDS;
use crate::labs::loader::reference::Replacement::{self, Key};
use crate::labs::loader::reference::{key, recipe};
use crate::value::Value;
use crate::value::json::Dumps;

const DUMPS: &str =
    r#"json.dumps(fact, sort_keys=True, separators=(",", ":"), ensure_ascii=False)"#;

pub const MUTANTS: &[Mutant<Replacement>] = &[
    Mutant {
        id: "fields-delimited",
        summary: "The fields are joined with a delimiter, which can occur inside one.",
        python: Fragment {
            right: DUMPS,
            broken: r#""-".join(r"\N" if fact[name] is None else fact[name] for name in KEY_FIELDS)"#,
        },
        rust: Key(|row| joined(row, "-")),
    },
    Mutant {
        id: "fields-concatenated",
        summary: "The fields are joined with nothing between them.",
        python: Fragment {
            right: DUMPS,
            broken: r#""".join(r"\N" if fact[name] is None else fact[name] for name in KEY_FIELDS)"#,
        },
        rust: Key(|row| joined(row, "")),
    },
    Mutant {
        id: "null-as-empty",
        summary: "Null and the empty string hash alike.",
        python: Fragment { right: "{name: value for", broken: r#"{name: value or "" for"# },
        rust: Key(|row| {
            key(&Value::dict(
                KEY_FIELDS.map(|name| (name, row.at(name).as_str().unwrap_or_default().into())),
            ))
        }),
    },
    Mutant {
        id: "times-cut-to-millis",
        summary: "The key's time is cut to milliseconds.",
        python: Fragment {
            right: r#"instant(fact["event_ts"])"#,
            broken: r#"instant(fact["event_ts"])[:23]"#,
        },
        rust: Key(|row| {
            let fact = fact(row)?;
            fact.set(
                "event_ts",
                fact.at("event_ts")
                    .as_str()
                    .unwrap_or_default()
                    .chars()
                    .take(23)
                    .collect::<String>()
                    .into(),
            );
            hashed(&fact, true)
        }),
    },
    Mutant {
        id: "ingest-id-in-key",
        summary: "The id that the pipeline added is part of the key.",
        python: Fragment {
            right: "if name in KEY_FIELDS}",
            broken: r#"if name in (*KEY_FIELDS, "event_id")}"#,
        },
        rust: Key(|row| {
            let with_id = Recipe::new(KEY_FIELDS.into_iter().chain(["event_id"])).time("event_ts");
            with_id.key_of(row).or_else(|_| key(row))
        }),
    },
    Mutant {
        id: "fields-unsorted",
        summary: "The fields stay in the order in which the row has them.",
        python: Fragment { right: "sort_keys=True", broken: "sort_keys=False" },
        rust: Key(|row| hashed(&fact(row)?, false)),
    },
    Mutant {
        id: "times-unnormalised",
        summary: "The time is hashed as it was spelled.",
        python: Fragment { right: r#"instant(fact["event_ts"])"#, broken: r#"fact["event_ts"]"# },
        rust: Key(|row| Recipe::new(KEY_FIELDS).key_of(row).map_err(|error| error.to_string())),
    },
];

/// The key's fields in the row's own order, with the time normalised.
fn fact(row: &Value) -> Result<Value, String> {
    let Value::Dict(members) = row else { return Err("a row is a dict".to_owned()) };
    let fact = Value::Dict(
        members.members().into_iter().filter(|(name, _)| KEY_FIELDS.contains(&&**name)).collect(),
    );
    let (recipe, time) = (recipe(), row.at("event_ts"));
    let time = recipe
        .normalise(recipe.kind("event_ts"), Cell::of(&time).map_err(|error| error.to_string())?)?;
    fact.set("event_ts", time.text().into());
    Ok(fact)
}

fn hashed(fact: &Value, sort_keys: bool) -> Result<String, String> {
    let text =
        Dumps { sort_keys, ensure_ascii: false }.text(fact).map_err(|error| error.to_string())?;
    Ok(hex::encode(Sha256::digest(text)))
}

fn joined(row: &Value, delimiter: &str) -> Result<String, String> {
    let fact = fact(row)?;
    let texts = KEY_FIELDS.map(|name| fact.at(name).as_str().unwrap_or(r"\N").to_owned());
    Ok(hex::encode(Sha256::digest(texts.join(delimiter))))
}
