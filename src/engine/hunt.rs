//! Searches for a counterexample on a subject that remembers nothing between cases.

use std::collections::VecDeque;

use super::attribution::Candidates;
use super::budget::Budget;
use super::case::{Case, Subject};
use super::comparison::Comparison;
use super::counterexample::Counterexample;
use super::law::{Law, Step};
use super::search::{Trial, search};
use super::strategy::Sampling;

pub struct Hunted<C: Case> {
    /// How many cases were run, the failing one included.
    pub ran: usize,
    pub found: Option<Counterexample<C>>,
}

/// Runs each case until one breaks the law that it was made for, or any other law of `steps`.
struct Hunt<'a, C: Case> {
    steps: &'static [Step<C>],
    subject: &'a mut dyn Subject<C>,
    /// If set, an earlier law of the step is reported instead, if one of its own cases breaks it.
    prefers_earlier: Option<Sampling>,
    /// The step whose cases are being run.
    step: u8,
    hunted: Hunted<C>,
}

impl<C: Case> Trial<C> for Hunt<'_, C> {
    type Input = (&'static Law<C>, C);

    fn run(&mut self, (law, case): Self::Input) -> Vec<Counterexample<C>> {
        let Some(comparison) = Comparison::run(&case, self.subject) else { return Vec::new() };
        self.hunted.ran += 1;
        self.step = law.step;
        let candidates = Candidates { first: Some(law), steps: self.steps };
        Vec::from_iter(candidates.owner(&comparison, |_, _| true, Some(self.subject)))
    }

    fn confirm(&mut self, suspect: Counterexample<C>) -> Option<Counterexample<C>> {
        let Some(sampling) = self.prefers_earlier else { return Some(suspect) };
        let laws = self.steps[usize::from(self.step) - 1].laws;
        let mut earlier = laws.iter().take_while(|law| *law != suspect.law);
        earlier.find_map(|law| breach(law, sampling, self.subject)).or(Some(suspect))
    }

    fn try_smaller(
        &mut self,
        found: &Counterexample<C>,
        case: &C,
        _: &Budget,
    ) -> Option<Counterexample<C>> {
        breaks(found.law, case, self.subject)
    }

    fn record(&mut self, found: Counterexample<C>) {
        self.hunted.found = Some(found);
    }

    fn end_case(&mut self) -> bool {
        self.hunted.found.is_none()
    }
}

fn hunt<C: Case>(
    steps: &'static [Step<C>],
    cases: impl IntoIterator<Item = (&'static Law<C>, C)>,
    prefers_earlier: Option<Sampling>,
    subject: &mut dyn Subject<C>,
) -> Hunted<C> {
    let hunted = Hunted { ran: 0, found: None };
    let mut hunt = Hunt { steps, subject, prefers_earlier, step: 1, hunted };
    search(cases, &mut hunt);
    hunt.hunted
}

/// How `case` breaks `law`, if it does.
pub fn breaks<C: Case>(
    law: &'static Law<C>,
    case: &C,
    subject: &mut dyn Subject<C>,
) -> Option<Counterexample<C>> {
    Candidates::only(law).owner(&Comparison::run(case, subject)?, |_, _| true, Some(subject))
}

/// The first of `law`'s own cases that breaks it, not yet shrunk.
pub fn breach<C: Case>(
    law: &'static Law<C>,
    sampling: Sampling,
    subject: &mut dyn Subject<C>,
) -> Option<Counterexample<C>> {
    law.cases(sampling).find_map(|case| breaks(law, &case, subject))
}

/// Runs cases that were made for `law` until one breaks any law of `steps`, and shrinks it.
pub fn check<C: Case>(
    steps: &'static [Step<C>],
    law: &'static Law<C>,
    cases: impl IntoIterator<Item = C>,
    subject: &mut dyn Subject<C>,
) -> Hunted<C> {
    hunt(steps, cases.into_iter().map(|case| (law, case)), None, subject)
}

/// Starts with the step that a mutant changes, and goes on to the others only if it survives. The
/// counterexample is for the first law, in declared order, that the mutant breaks.
pub fn kill<C: Case>(
    steps: &'static [Step<C>],
    changed: u8,
    sampling: Sampling,
    subject: &mut dyn Subject<C>,
) -> Hunted<C> {
    let mut order: Vec<_> = steps.iter().collect();
    order.sort_by_key(|step| step.number != changed);
    hunt(steps, order.into_iter().flat_map(|step| in_turn(step, sampling)), Some(sampling), subject)
}

/// The step's laws take turns, a case each.
fn in_turn<C: Case>(
    step: &Step<C>,
    sampling: Sampling,
) -> impl Iterator<Item = (&'static Law<C>, C)> {
    let mut turns: VecDeque<_> = step.laws.iter().map(|law| (law, None)).collect();
    std::iter::from_fn(move || {
        loop {
            let (law, cases) = turns.pop_front()?;
            // A strategy is built only once its turn comes.
            let mut cases = cases.unwrap_or_else(|| law.cases(sampling));
            if let Some(case) = cases.next() {
                turns.push_back((law, Some(cases)));
                return Some((law, case));
            }
        }
    })
}
