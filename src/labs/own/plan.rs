//! The cases that each step is graded on, with what the reference did on them. A handout stores a plan.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::call::{Call, Form};
use super::compare::is_small;
use super::corpus::Corpus;
use super::mutants::Mutant;
use super::observation::Observation;
use super::oracle::{Answer, Oracle};
use super::script::Script;
use super::size::size_of;
use super::value::Value;
use crate::engine::counterexample::Counterexample;

/// How many ordinary scripts tell whether an answer is wrong on many inputs.
const USUAL_CASES: usize = 32;
/// In calls.
const LONG: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct StepPlan {
    pub examples: Vec<Case>,
    pub usual: Vec<Case>,
    pub mistakes: Vec<Mistake>,
    /// The smallest script that kills each mutant.
    pub witnesses: Vec<Case>,
    /// The small ones come first.
    pub others: Vec<Case>,
    pub counts_sharing: bool,
    pub forbidden: Vec<String>,
    /// What its asserts require of an input.
    pub conditions: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub calls: Arc<[Call]>,
    pub answer: Answer,
}

/// One of the author's mutations, as an answer with the same mistake is known by.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mistake {
    pub id: String,
    pub hint: String,
    /// Each with what the mutation does in its last call, or `None` if it never ends.
    pub cases: Vec<(Case, Option<Observation>)>,
}

impl Case {
    pub fn of(script: &Script) -> Option<Case> {
        Some(Case { calls: script.calls.clone(), answer: script.answer()?.clone() })
    }

    pub fn script(&self, oracle: &'static Oracle, step: u8) -> Script {
        Script::new(oracle, step, self.calls.clone()).answered(self.answer.clone())
    }
}

impl StepPlan {
    /// It has about so many `calls`, besides the examples and the witnesses.
    pub fn new(
        oracle: &Oracle,
        corpus: &Corpus,
        examples: &[Script],
        mutants: &[Mutant],
        calls: usize,
    ) -> StepPlan {
        let cases = |scripts: &mut dyn Iterator<Item = &Script>| {
            Vec::from_iter(scripts.filter_map(Case::of))
        };
        let mutants =
            || mutants.iter().filter(|mutant| mutant.step() == corpus.step() && mutant.is_killed());
        let usual = usual(oracle, corpus);
        let mut witnesses = cases(&mut mutants().map(|mutant| &mutant.killers.all[0].case));
        let mut others = cases(&mut corpus.selection(calls).iter());
        // An answer that is wrong on too few of those to break their laws must still lose marks.
        others.extend(
            usual
                .iter()
                .cloned()
                .chain(cases(&mut mutants().flat_map(|it| &it.killers.all).map(|it| &it.case))),
        );
        let mut seen = HashSet::new();
        for list in [&mut witnesses, &mut others] {
            list.retain(|case| seen.insert(case.calls.clone()));
            list.sort_by_cached_key(|case| {
                (!is_small(&oracle.interface, &case.calls), size_of(&case.calls))
            });
        }
        StepPlan {
            examples: cases(&mut examples.iter()),
            usual,
            mistakes: mutants().filter(|mutant| mutant.file.is_some()).map(mistake).collect(),
            witnesses,
            others,
            counts_sharing: oracle.counts_sharing(corpus.step()),
            forbidden: Vec::new(),
            conditions: Vec::new(),
        }
    }
}

fn mistake(mutant: &Mutant) -> Mistake {
    let case = |Counterexample { case: script, trace, .. }: &Counterexample<Script>| {
        Some((Case::of(script)?, trace.last().filter(|seen| !seen.is_exhausted()).cloned()))
    };
    Mistake {
        id: mutant.id.clone(),
        hint: mutant.summary.clone(),
        cases: mutant.killers.all.iter().filter_map(case).collect(),
    }
}

/// Scripts as they were drawn, but with no argument that is empty or 0, and not mostly refused.
fn usual(oracle: &Oracle, corpus: &Corpus) -> Vec<Case> {
    let all = Vec::from_iter(corpus.scripts().filter_map(Case::of));
    let is_ordinary = |case: &&Case| {
        let arguments = case
            .calls
            .iter()
            .filter(|call| call.form != Form::State)
            .flat_map(|call| &call.arguments);
        let is_telling =
            |call: &Call| oracle.interface.signature(call).is_some_and(|it| it.form != Form::New);
        (case.calls.len() > 3
            || arguments
                .into_iter()
                .all(|value| value.length() != Some(0) && *value != Value::Int(0)))
            && case.calls.iter().any(is_telling)
    };
    // Most faults of state take a few calls to show.
    let is_long = |case: &Case| case.calls.len() >= LONG;
    let wants_long = all.iter().filter(|case| is_long(case)).count() >= 4 * USUAL_CASES;
    let is_ordinary = |case: &&Case| is_ordinary(case) && (!wants_long || is_long(case));
    let (refused, served): (Vec<_>, Vec<_>) = all
        .iter()
        .filter(is_ordinary)
        .partition(|case| case.answer.iter().all(|seen| seen.raised.is_some()));
    let of_refused = (USUAL_CASES * refused.len())
        .checked_div(refused.len() + served.len())
        .unwrap_or(0)
        .min(USUAL_CASES / 3);
    let mut chosen = Vec::new();
    for (index, case) in served.into_iter().take(USUAL_CASES - of_refused).enumerate() {
        chosen.extend([case].into_iter().chain(
            refused.get(index / 2).copied().filter(|_| index % 2 == 1 && index / 2 < of_refused),
        ));
    }
    if chosen.is_empty() {
        all.into_iter().take(USUAL_CASES).collect()
    } else {
        chosen.into_iter().cloned().collect()
    }
}
