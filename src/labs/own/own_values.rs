//! Cases for one answer alone, which give a step the values that the answer's own code names.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;
use std::sync::Mutex;

use super::call::Call;
use super::edges::Edges;
use super::oracle::{Oracle, is_served};
use super::plan::{Case, StepPlan};
use super::script::Script;
use super::value::Value;
use crate::engine::case::Case as _;
use crate::value::data::Data;

/// How many scripts are given each value, and how many that may make.
const BASES: usize = 4;
const MOST_CASES: usize = 12;
/// A class's answers name much the same values. The cases are kept until their values come to this many items.
const MOST_KEPT: usize = 200_000;

pub struct OwnValues {
    oracle: &'static Oracle,
    /// For each step.
    bases: Vec<Vec<&'static [Call]>>,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    scripts: HashMap<(u8, Data), Option<Script>>,
    items: usize,
}

impl OwnValues {
    pub fn new(oracle: &'static Oracle, plans: &'static [StepPlan]) -> OwnValues {
        OwnValues { oracle, bases: plans.iter().map(bases).collect(), kept: Mutex::default() }
    }

    /// They come joined into one.
    pub fn cases(&self, step: u8, data: &Data) -> Vec<Script> {
        let (kept, key) = (|| self.kept.lock().expect("no holder panics"), (step, data.clone()));
        if let Some(script) = kept().scripts.get(&key) {
            return Vec::from_iter(script.clone());
        }
        let edges =
            Edges { interface: &self.oracle.interface, bases: &self.bases[usize::from(step) - 1] };
        let all = if self.oracle.has_reference() {
            edges.of_answer(data, MOST_CASES)
        } else {
            Vec::new()
        };
        let answers = self.oracle.answers(&Vec::from_iter(all.iter().map(Vec::as_slice)));
        let judged = all
            .into_iter()
            .zip(answers)
            .filter_map(|(calls, it)| Some(Script::new(self.oracle, step, calls).answered(it?)));
        let script = Script::joined(judged.collect()).filter(|script| script.answer().is_some());
        let values = script.iter().flat_map(|script| script.calls.iter()).flat_map(Call::values);
        let (items, mut kept) = (
            values.map(|value| 1 + value.as_str().map_or(0, str::len) / 32).sum::<usize>(),
            kept(),
        );
        if kept.items > MOST_KEPT {
            *kept = Kept::default();
        }
        kept.items += 1 + items;
        kept.scripts.insert(key, script.clone());
        Vec::from_iter(script)
    }
}

/// Short scripts that the reference serves, each with another outcome or other kinds of argument.
fn bases(plan: &StepPlan) -> Vec<&[Call]> {
    let mistakes = plan.mistakes.iter().filter_map(|mistake| Some(&mistake.cases.first()?.0));
    let all = plan
        .examples
        .iter()
        .rev()
        .take(1)
        .chain(mistakes)
        .chain(plan.witnesses.iter().rev())
        .chain(&plan.usual);
    let is_usable = |case: &&Case| {
        is_served(&case.answer) && case.calls.iter().any(|it| !it.arguments.is_empty())
    };
    let mut seen = HashSet::new();
    let is_new = |case: &&Case| {
        let kinds =
            HashSet::<_>::from_iter(case.calls.iter().flat_map(Call::values).map(discriminant))
                .len();
        let word = case.answer.last().and_then(|seen| seen.returned.clone());
        let word = word.filter(|it| {
            matches!(it, Value::Bool(_)) || it.as_str().is_some_and(|text| text.len() < 12)
        });
        seen.insert((case.calls.len(), kinds, word))
    };
    let mut chosen = Vec::from_iter(all.filter(is_usable).filter(is_new).take(BASES - 1));
    // The smallest scripts start with no state, and some faults need plenty.
    let is_full = |case: &&Case| {
        case.calls.iter().flat_map(|call| &call.arguments).all(|it| it.length() != Some(0))
    };
    chosen.extend(
        plan.usual.iter().filter(is_usable).filter(is_full).min_by_key(|case| case.calls.len()),
    );
    chosen.into_iter().map(|case| &case.calls[..]).collect()
}
