//! Where an earlier step's fault hides a step's laws, checks the step again with that function
//! replaced by a correct one.

use std::collections::BTreeSet;

use super::results::{LawResult, StepResult};
use super::runner::Runner;
use super::step::StepCheck;
use crate::engine::case::Case;

/// Checks the step with these steps replaced, until another is blamed. Gives the check and that
/// step, or `None` if they cannot be replaced.
pub type LookAgain<'a, 'b, C> = &'b dyn Fn(&BTreeSet<u8>) -> Option<(StepCheck<'a, C>, Option<u8>)>;

/// Finishes a `first` look that ran until another step was blamed, or to its end. `faulty` is those
/// of the step's helpers that have a fault. Blame cannot trace every failure to one of them, so a
/// failure that seems to be the step's own gets a second look too.
pub fn finish<'a, C: Case>(
    first: &mut StepCheck<'a, C>,
    faulty: &[u8],
    runner: &mut Runner<C>,
    look_again: LookAgain<'a, '_, C>,
) {
    let was_stopped = first.judge.needs_second_look();
    if !was_stopped && (faulty.is_empty() || !first.judge.result.has_fault()) {
        return;
    }
    let mut replaced: BTreeSet<u8> = first.judge.referrals.keys().chain(faulty).copied().collect();
    let second = loop {
        let Some((check, blamed)) = look_again(&replaced) else { break None };
        first.judge.referrals.extend(check.judge.referrals);
        match blamed {
            None => break Some(check.judge.result),
            Some(blamed) if replaced.insert(blamed) => {}
            Some(_) => break None,
        }
    };
    if was_stopped && !second.as_ref().is_some_and(is_clean) {
        // The answer as it was handed in gets its chance at every law that the second look did not pass.
        let usable = second.as_ref().filter(|second| !second.is_unfinished());
        first.run(|index| usable.is_none_or(|second| !second.laws[index].has_held()), runner);
    }
    if let Some(second) = second {
        let is_in_doubt = first.judge.laws.blame.is_partial && second.is_unfinished();
        first.judge.result = merged(&first.judge.result, second);
        if is_in_doubt && !first.judge.result.is_unfinished() {
            excuse_details(&mut first.judge.result, replaced.first().copied());
        }
    }
}

/// For a step that works only with the answer's own faulty helper. A fault on a few inputs may be that helper's.
fn excuse_details(step: &mut StepResult, helper: Option<u8>) {
    for law in step.laws.iter_mut().filter(|law| law.is_broken() && !law.is_core) {
        (law.evidence, law.is_checked, law.hidden_by) = (None, false, helper);
    }
}

fn is_clean(step: &StepResult) -> bool {
    !step.has_fault() && !step.laws.iter().any(|law| law.is_out_of_time)
}

/// The second look's result, but it takes away nothing that the first saw hold. Functions that
/// have a private agreement work only with each other.
pub fn merged(first: &StepResult, second: StepResult) -> StepResult {
    let is_clear =
        |law: &LawResult| law.has_held() && law.hidden_by.is_none_or(|step| step == first.number);
    if is_clean(&second) {
        return second;
    }
    if second.is_unfinished() && !first.is_unfinished() {
        return first.clone();
    }
    let pairs = || first.laws.iter().zip(&second.laws);
    let saved: Vec<_> = pairs()
        .filter(|(before, after)| is_clear(before) && after.is_broken())
        .map(|(law, _)| law.name)
        .collect();
    let choose = |(before, after): (&LawResult, &LawResult)| {
        let is_same_fault = after.also_breaks.iter().any(|law| saved.contains(law));
        let keeps_first = match (after.has_held(), after.is_broken()) {
            (true, _) => false,
            // The student can run this counterexample on their own code.
            _ if before.is_broken() => true,
            (_, true) => is_clear(before) || (is_same_fault && before.has_held()),
            _ => before.has_held(),
        };
        if keeps_first { before } else { after }.clone()
    };
    let laws = pairs().map(choose).collect();
    StepResult { laws, ..second }
}
