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

/// The first few, and how many more there are. `None` if there is none.
pub fn some_of(items: impl Iterator<Item = impl ToString>) -> Option<String> {
    const SHOWN: usize = 5;
    let items = Vec::from_iter(items.map(|item| item.to_string()));
    match items.len() {
        0 => None,
        1..=SHOWN => Some(items.join(", ")),
        all => Some(format!("{} and {} more", items[..SHOWN].join(", "), all - SHOWN)),
    }
}

pub fn guards(off: &[Guard]) -> Option<String> {
    let names: Vec<_> = off.iter().map(|guard| format!("{guard:?}").to_lowercase()).collect();
    (!names.is_empty()).then(|| format!("These sandbox guards were off: {}.", names.join(", ")))
}
