//! Scripts and observations, in words.

use super::calls::{Observation, Outcome, Script};
use super::python::{literal, string};
use crate::engine::failure::RaisedKind;
use crate::value::data::Data;

/// A script in one line.
pub fn one_line<O: PartialEq>(script: &Script<O>, describe: impl Fn(&O) -> String) -> String {
    let phrase = |(index, op): (usize, &O)| match index.checked_sub(1) {
        Some(before) if script.ops[before] == *op => "the same again".to_owned(),
        _ => describe(op),
    };
    script.ops.iter().enumerate().map(phrase).collect::<Vec<_>>().join("; ")
}

pub fn show(data: &Data) -> String {
    literal(data, "<cycle>")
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
        Outcome::Died(death) => death.to_string(),
    }
}
