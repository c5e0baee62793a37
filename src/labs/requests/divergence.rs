//! Where a changed copy of an answer does something else than the original.

use super::case::{Case, Op};
use super::compare::{Comparison, DeviationKind};
use super::laws::STEPS;
use super::model::{Expected, Reason};
use super::wording::contrast::expected_outcome;
use super::wording::{Rust, test_of};
use crate::engine::attribution::Candidates;
use crate::engine::case::Deviation;
use crate::engine::counterexample::Counterexample;
use crate::engine::evidence::Evidence;
use crate::engine::failure::RaisedKind;
use crate::engine::law::Law;
use crate::labs::common::calls::{Observation, Outcome};
use crate::labs::common::wording::outcome;

pub struct Divergence {
    pub counterexample: Counterexample<Case>,
    /// What the original gives and how often it runs the action, if the contract asks otherwise.
    pub pinned: Option<(Expected, u32)>,
}

/// The first op whose outcome a caller could tell apart. Messages are not judged.
pub fn first_difference(left: &[Observation], right: &[Observation]) -> Option<usize> {
    left.iter().zip(right).position(|(left, right)| {
        left.runs != right.runs
            || match (&left.outcome, &right.outcome) {
                (Outcome::Returned(left), Outcome::Returned(right)) => !left.means_the_same(right),
                (Outcome::Raised(left), Outcome::Raised(right)) => left.kind != right.kind,
                (Outcome::Died(_), Outcome::Died(_)) => false,
                _ => true,
            }
    })
}

impl Divergence {
    /// `None` if they agree, or differ only where the original panics and so no test could pass.
    pub fn of(
        drawn_for: &'static Law<Case>,
        case: &Case,
        original: &[Observation],
        mutant: &[Observation],
    ) -> Option<Divergence> {
        let index = first_difference(original, mutant)?;
        let case = Case { ops: case.ops[..=index].to_vec() };
        let [before, after] =
            [original, mutant].map(|trace| Comparison::of(&case, trace[..=index].to_vec()));
        let (before, mut after) = before.zip(after)?;
        if before.first_wrong().is_some_and(|wrong| wrong < index) {
            return None;
        }
        let is_original_right = before.deviations.iter().all(|deviation| deviation.index < index);
        after.deviations.retain(|deviation| deviation.index == index);
        after.deviations.truncate(1);
        if let Some(seen) = after.iter().next().filter(|_| is_original_right) {
            let owned = Candidates { first: Some(drawn_for), steps: &STEPS }.owner(
                &after,
                |_, _| true,
                None,
            );
            let counterexample = owned.unwrap_or_else(|| Counterexample::at(drawn_for, seen));
            return Some(Divergence { counterexample, pinned: None });
        }
        let op = &before.expected[index].op;
        let step = op.step().filter(|_| !matches!(op, Op::Crowd { .. }))?;
        let expected = match &original[index].outcome {
            Outcome::Returned(_) if step == 6 => Expected::Anything,
            Outcome::Returned(data) => Expected::Returns(data.clone()),
            Outcome::Raised(raised) if raised.kind == RaisedKind::Refusal => {
                Expected::Refusal(Reason::Key)
            }
            Outcome::Raised(raised) if raised.kind == RaisedKind::Action => Expected::ActionError,
            _ => return None,
        };
        let deviation =
            Deviation { index, step: Some(step), kind: DeviationKind::Outcome, leniency: None };
        let counterexample =
            Counterexample { law: drawn_for, deviation, trace: after.trace, case: case.clone() };
        Some(Divergence { counterexample, pinned: Some((expected, original[index].runs)) })
    }

    /// The evidence, and a test called `name` that only the original should pass.
    pub fn written(&self, name: &str) -> (Evidence, String) {
        let found = &self.counterexample;
        let (mut expected, mut evidence) =
            (found.expected(), Evidence::of(found.clone(), |_, _, _| None));
        if let (Some(pinned), Some(last)) = (&self.pinned, expected.last_mut()) {
            (last.outcome, last.runs) = pinned.clone();
            evidence.expected = expected_outcome(last, true);
            evidence.observed = outcome(&found.trace[found.deviation.index]);
        }
        (evidence, test_of(&Rust::of_starter(), name, found, &expected))
    }
}
