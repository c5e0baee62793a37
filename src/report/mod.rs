//! What the commands print: one result model for each, and one file for each format.

pub mod audit;
pub mod board;
pub mod class;
pub mod grade;
mod grade_tests;
pub mod gradescope;
pub mod html;
pub mod hunt;
pub mod junit;
pub mod load;
pub mod probe;
pub mod replay;
pub mod terminal;

use serde::Serialize;

pub use crate::hunt::evidence::Evidence;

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
