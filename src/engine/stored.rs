//! Reports as JSON, and the names in one that is read back.

use serde::{Deserialize, Deserializer, Serialize};

/// The version of every JSON report. Members are only ever added within one.
const SCHEMA: u32 = 1;

pub fn json(report: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u32,
        #[serde(flatten)]
        report: T,
    }

    serde_json::to_string_pretty(&Versioned { schema: SCHEMA, report }).expect("a report is JSON")
        + "\n"
}

/// A name that a lab gave. One that is read from a report may be of a law that no lab has now.
pub type Name = &'static str;

/// A report is read once in a run, so its names may live as long as the process.
pub fn name<'de, D: Deserializer<'de>>(input: D) -> Result<Name, D::Error> {
    Ok(String::deserialize(input)?.leak())
}
