//! Turns what a job gives into text, one file for each job or format.

pub mod audit;
mod checks;
pub mod class;
mod finding;
pub mod grade;
mod grade_tests;
pub mod gradescope;
pub mod html;
pub mod hunt;
pub mod junit;
pub mod load;
pub mod matrix;
pub mod probe;
pub mod replay;
pub mod terminal;

use serde::Serialize;

use crate::engine::sandbox::Guard;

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

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn guards(off: &[Guard]) -> Option<String> {
    let names: Vec<_> = off.iter().map(|guard| format!("{guard:?}").to_lowercase()).collect();
    (!names.is_empty()).then(|| format!("These sandbox guards were off: {}.", names.join(", ")))
}
