//! What a target records of how its keys were made.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::facts::{Kind, Recipe};

const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    version: u32,
    key: Vec<String>,
    /// These two are among the key's fields. How other columns are read changes no key.
    number: Vec<String>,
    time: Vec<String>,
    timezone: Option<String>,
    /// All that any load has used.
    time_formats: BTreeSet<String>,
}

impl Stamp {
    pub fn of(recipe: &Recipe) -> Stamp {
        let that_are = |kind| {
            recipe
                .fields
                .iter()
                .filter(|field| recipe.kind(field) == kind)
                .cloned()
                .collect::<Vec<_>>()
        };
        let clock = Some(&recipe.clock).filter(|_| !that_are(Kind::Time).is_empty());
        Stamp {
            version: VERSION,
            key: recipe.fields.clone(),
            number: that_are(Kind::Number),
            time: that_are(Kind::Time),
            timezone: clock.and_then(|clock| Some(clock.zone.as_ref()?.0.clone())),
            time_formats: clock.iter().flat_map(|clock| clock.formats.clone()).collect(),
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("a stamp is JSON")
    }

    /// The stamp that a target which has `recorded` gets from this load, if the load may go on.
    pub fn after(&self, recorded: Option<&str>) -> Result<Stamp> {
        let recorded = recorded.context(
            "it exists, and has no record of how its keys were made; load into a new one",
        )?;
        let damaged = "its record of how its keys were made is damaged";
        let version =
            serde_json::from_str::<serde_json::Value>(recorded).context(damaged)?["version"]
                .clone();
        ensure!(
            version == VERSION,
            "its keys are of version {version}, and this samekey makes version {VERSION}"
        );
        let mut recorded: Stamp = serde_json::from_str(recorded).context(damaged)?;
        if (Stamp { time_formats: recorded.time_formats.clone(), ..self.clone() }) != recorded {
            bail!(
                "its keys were made with `{}`, and `{}` would load the same facts again",
                recorded.options(),
                self.options()
            );
        }
        for format in self.time_formats.difference(&recorded.time_formats) {
            if let Some(known) = recorded
                .time_formats
                .iter()
                .find(|known| order(known) != order(format) && shape(known) == shape(format))
            {
                bail!(
                    "its times were read with {known:?}, and {format:?} could load the same facts again on other days"
                );
            }
        }
        recorded.time_formats.extend(self.time_formats.clone());
        Ok(recorded)
    }

    fn options(&self) -> String {
        let named = [
            ("number", &self.number[..]),
            ("time", &self.time),
            ("timezone", self.timezone.as_slice()),
        ];
        let rest = named.into_iter().flat_map(|(option, values)| {
            values.iter().map(move |value| format!(" --{option} {value}"))
        });
        format!("--key {}{}", self.key.join(","), rest.collect::<String>())
    }
}

/// A format's pieces, with day, month and year each spelled one way.
fn pieces(format: &str) -> Vec<String> {
    let plain = format
        .replace("%-", "%")
        .replace("%e", "%d")
        .replace("%y", "%Y")
        .replace("%D", "%m/%d/%Y")
        .replace("%F", "%Y-%m-%d");
    plain.split('%').map(String::from).collect()
}

fn order(format: &str) -> String {
    pieces(format)
        .iter()
        .skip(1)
        .filter_map(|piece| piece.chars().next().filter(|part| "dmY".contains(*part)))
        .collect()
}

/// What separates the parts of its date.
fn shape(format: &str) -> Option<String> {
    pieces(format)
        .iter()
        .skip(1)
        .find_map(|piece| piece.strip_prefix(['d', 'm', 'Y']).map(String::from))
}
