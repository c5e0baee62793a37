//! The laws of each step, one file a step.

mod canonical;
mod classify;
mod execute;
mod execute_cases;
mod execute_history;
mod fact_key;
mod fingerprint;
mod load;
mod remember;
mod replay;
mod scoped_key;
mod valid_key;

use proptest::strategy::BoxedStrategy;

use super::model::{self, Moment};
use super::review::{Deviation, Leniency};
use super::{Law, Step};
use crate::case::{Case, Op};

pub const ALL: [&Step; 10] = [
    &valid_key::STEP,
    &canonical::STEP,
    &fingerprint::STEP,
    &scoped_key::STEP,
    &classify::STEP,
    &remember::STEP,
    &replay::STEP,
    &execute::STEP,
    &fact_key::STEP,
    &load::STEP,
];

type Cases = BoxedStrategy<Case>;

/// A law that claims every deviation in its step, until [`Law::about`] narrows it.
const fn law(step: u8, name: &'static str, sentence: &'static str, strategy: fn() -> Cases) -> Law {
    Law {
        name,
        step,
        sentence,
        leniency: None,
        is_essential: false,
        strategy,
        claims: |_| true,
        control: None,
    }
}

impl Law {
    const fn about(self, claims: fn(Deviation) -> bool) -> Law {
        Law { claims, ..self }
    }

    const fn essential(self) -> Law {
        Law { is_essential: true, ..self }
    }

    const fn lenient(self, leniency: Leniency) -> Law {
        Law { leniency: Some(leniency), ..self }
    }

    const fn control(self, control: fn(&Case) -> Case) -> Law {
        Law { control: Some(control), ..self }
    }
}

fn is_look(deviation: Deviation) -> bool {
    matches!(deviation.op(), Op::Look { .. })
}

fn follows_edit(deviation: Deviation) -> bool {
    deviation.follows(|moment| moment.is_edit())
}

fn without_edits(case: &Case) -> Case {
    case.without(|_, op| matches!(op, Op::Edit { .. }))
}

fn involves_crowd(deviation: Deviation) -> bool {
    let is_crowd = |op: &Op| matches!(op, Op::Crowd { .. });
    is_crowd(deviation.op()) || deviation.follows(|moment| is_crowd(&moment.op))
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
fn without_moments(case: &Case, unwanted: impl Fn(&Moment) -> bool) -> Case {
    let moments = model::expect(case).unwrap_or_default();
    case.without(|index, _| moments.get(index).is_some_and(&unwanted))
}

fn without_refusals(case: &Case) -> Case {
    without_moments(case, |moment| moment.refusal().is_some())
}
