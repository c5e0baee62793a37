//! Searches for a counterexample on a subject that remembers nothing between cases.

use std::collections::VecDeque;

use super::attribution::Candidates;
use super::budget::Budget;
use super::case::{Case, Subject};
use super::comparison::Comparison;
use super::counterexample::Counterexample;
use super::law::{Law, Step};
use super::search::{Searched, Verdict, search};
use super::strategy::Sampling;

pub type Hunted<C> = Searched<Counterexample<C>>;

/// Runs each case until one breaks the law that it was made for, or any other law of `steps`.
fn first_failure<C: Case>(
    steps: &'static [Step<C>],
    cases: impl IntoIterator<Item = (&'static Law<C>, C)>,
    subject: &mut dyn Subject<C>,
) -> Hunted<C> {
    search(cases, &Budget::unlimited(), |(law, case)| {
        let Some(comparison) = Comparison::run(&case, subject) else { return Verdict::Discard };
        Candidates { first: Some(law), steps }.owner(&comparison, |_, _| true, Some(subject)).into()
    })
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
    first_failure(&[], law.cases(sampling).map(|case| (law, case)), subject).found
}

/// Runs cases that were made for `law` until one breaks any law of `steps`, and shrinks it.
pub fn check<C: Case>(
    steps: &'static [Step<C>],
    law: &'static Law<C>,
    cases: impl IntoIterator<Item = C>,
    subject: &mut dyn Subject<C>,
) -> Hunted<C> {
    let hunted = first_failure(steps, cases.into_iter().map(|case| (law, case)), subject);
    Hunted { found: hunted.found.map(|found| shrunk(found, subject)), ..hunted }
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
    let mut reached = &[][..];
    let cases = order.into_iter().flat_map(|step| {
        reached = step.laws;
        in_turn(step, sampling)
    });
    let hunted = first_failure(steps, cases, subject);
    let found = hunted.found.map(|first| {
        let mut earlier = reached.iter().take_while(|law| *law != first.law);
        let declared = earlier.find_map(|law| breach(law, sampling, subject));
        shrunk(declared.unwrap_or(first), subject)
    });
    Hunted { found, ..hunted }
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

fn shrunk<C: Case>(found: Counterexample<C>, subject: &mut dyn Subject<C>) -> Counterexample<C> {
    let law = found.law;
    found.shrunk(&Budget::unlimited(), |case| breaks(law, case, subject))
}
