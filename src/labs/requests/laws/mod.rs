//! The laws of each step, one file a step.

mod canonical;
mod classify;
mod execute;
mod execute_cases;
mod execute_history;

mod fingerprint;

mod remember;
mod replay;
mod scoped_key;
mod valid_key;

use super::case::{Case, Op};
use super::compare::DeviationRef;
use super::model::{self, Expectation};
use crate::engine::law::law;

type Step = crate::engine::law::Step<Case>;
type Cases = crate::engine::strategy::Cases<Case>;

pub static STEPS: [Step; 8] = [
    valid_key::STEP,
    canonical::STEP,
    fingerprint::STEP,
    scoped_key::STEP,
    classify::STEP,
    remember::STEP,
    replay::STEP,
    execute::STEP,
];

fn is_look(deviation: DeviationRef) -> bool {
    matches!(deviation.op(), Op::Look { .. })
}

fn follows_edit(deviation: DeviationRef) -> bool {
    deviation.follows(|expectation| expectation.is_edit())
}

fn without_edits(case: &Case) -> Case {
    case.without(|_, op| matches!(op, Op::Edit { .. }))
}

fn involves_crowd(deviation: DeviationRef) -> bool {
    let is_crowd = |op: &Op| matches!(op, Op::Crowd { .. });
    is_crowd(deviation.op()) || deviation.follows(|expectation| is_crowd(&expectation.op))
}

/// The same case with crowds too small to fill anything.
fn without_crowds(case: &Case) -> Case {
    let mut case = case.clone();
    for op in &mut case.ops {
        if let Op::Crowd { count, .. } = op {
            *count = 1;
        }
    }
    case
}

/// The same case without the calls that `unwanted` picks by what must come of them.
fn without_calls(case: &Case, unwanted: impl Fn(&Expectation) -> bool) -> Case {
    let expectations = model::expect(case).unwrap_or_default();
    case.without(|index, _| expectations.get(index).is_some_and(&unwanted))
}

fn without_refusals(case: &Case) -> Case {
    without_calls(case, |expectation| expectation.refusal().is_some())
}

/// Whether this call and the one before it gave the same text, where they had to differ.
fn merges_requests(seen: DeviationRef) -> bool {
    sameness(seen) == Some([false, true])
}

/// Whether they gave two texts, where they had to agree.
fn splits_request(seen: DeviationRef) -> bool {
    sameness(seen) == Some([true, false])
}

/// Whether this call and the one before it had to give the same text, and whether they did.
fn sameness(seen: DeviationRef) -> Option<[bool; 2]> {
    let (before, expected) = (seen.earlier().last()?, seen.expectation());
    (before.refusal().is_none() && expected.refusal().is_none()).then_some(())?;
    let observed_before = seen.comparison.trace[seen.deviation.index - 1].text()?;
    Some([before.outcome == expected.outcome, observed_before == seen.observed().text()?])
}
