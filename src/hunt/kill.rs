//! Hunts one mutant.

use super::{Draw, Finding, any_finding, shrunk};
use crate::law::review::Review;
use crate::law::{self, Law, Lesson, Step};
use crate::subject::Subject;

pub struct Kill {
    /// Every case that was run, up to and including the first to fail.
    pub cases: usize,
    /// From the first law, in declared order, that the mutant breaks.
    pub finding: Finding,
}

/// Starts with the step that the mutant changes, and goes on to the others only if it survives.
pub fn kill(changed: u8, draw: Draw, subject: &mut dyn Subject) -> Option<Kill> {
    let others = Lesson::of(changed).steps().iter().copied().filter(|step| step.number != changed);
    let mut cases = 0;
    [law::step(changed)].into_iter().chain(others).find_map(|step| {
        let first = first_failure(step, draw, subject, &mut cases)?;
        let earlier = step.laws.iter().take_while(|law| *law != first.law);
        let declared = earlier.into_iter().find_map(|law| breach(law, draw, subject));
        Some(Kill { cases, finding: shrunk(declared.unwrap_or(first), subject) })
    })
}

/// The first of `law`'s own cases that breaks it, not yet shrunk.
pub fn breach(law: &'static Law, draw: Draw, subject: &mut dyn Subject) -> Option<Finding> {
    draw.of(law).find_map(|case| Finding::of(law, &case, subject))
}

/// The step's laws take turns, a case each.
fn first_failure(
    step: &Step,
    draw: Draw,
    subject: &mut dyn Subject,
    ran: &mut usize,
) -> Option<Finding> {
    let mut turns: std::collections::VecDeque<_> =
        step.laws.iter().map(|law| (law, None)).collect();
    while let Some((law, cases)) = turns.pop_front() {
        let mut cases = cases.unwrap_or_else(|| draw.of(law));
        let Some(case) = cases.next() else { continue };
        turns.push_back((law, Some(cases)));
        let Some(review) = Review::of(&case, |case| subject.observe(case)) else { continue };
        *ran += 1;
        if let Some(finding) = any_finding(law, &case, &review, subject) {
            return Some(finding);
        }
    }
    None
}
