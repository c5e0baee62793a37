//! A step's docstring examples, as scripts.

use anyhow::Result;

use super::call::{Call, Form, independent_parts};
use super::corpus::Corpus;
use super::interface::Interface;
use super::reading::StepSource;
use super::script::Script;

/// The calls that the examples make of this step, with those that they need.
pub fn seeds(interface: &Interface, step: u8, source: &StepSource) -> Vec<Vec<Call>> {
    let is_own = |call: &Call| interface.signature(call).is_some_and(|it| it.step == step);
    let parts = source.example_calls.iter().flat_map(|calls| independent_parts(calls));
    parts
        .filter(|calls| calls.iter().any(is_own))
        .map(|calls| interface.with_fitted_arguments(calls))
        .collect()
}

/// The examples as they are written, and then their calls alone, which also show what they leave unsaid.
pub fn scripts(
    corpus: &mut Corpus,
    interface: &Interface,
    source: &StepSource,
) -> Result<Vec<Script>> {
    let statement = |text: &String| Call::new(Form::Example, text, Vec::new());
    let written =
        source.examples.iter().map(|statements| statements.iter().map(statement).collect());
    let mut scripts = Vec::new();
    for calls in written
        .chain(seeds(interface, corpus.step(), source))
        .filter(|calls: &Vec<Call>| interface.admits(calls))
    {
        scripts.extend(corpus.judged(calls)?.map(Script::fixed));
    }
    Ok(scripts)
}
