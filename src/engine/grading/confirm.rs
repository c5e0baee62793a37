//! Shrinks a counterexample, and sees that it fails again in a new process.

use std::time::Duration;

use super::runner::Runner;
use crate::engine::attribution::Candidates;
use crate::engine::blame::StepBlame;
use crate::engine::budget::Budget;
use crate::engine::case::{Case, Subject, death_in, is_barred};
use crate::engine::comparison::Comparison;
use crate::engine::counterexample::Counterexample;
use crate::engine::hunt::breaks;
use crate::engine::law::Law;
use crate::engine::rules::Rules;
use crate::value::data::Lack;

/// Past either, the smallest case so far has to do. Only a slow or dying subject gets there.
const SHRINK_TIME: Duration = Duration::from_secs(10);
const SHRINK_DEATHS: usize = 8;

/// `None` if the failure does not repeat. The quick way comes first, and each later one takes more
/// care that a smaller case is still the step's own fault, and owes nothing to earlier cases.
pub fn shrink_and_confirm<C: Case>(
    suspect: &Counterexample<C>,
    blame: &StepBlame<C>,
    lacks: &[Lack],
    runner: &mut Runner<C>,
) -> Option<Counterexample<C>> {
    let law = suspect.law;
    let quick = shrunk(suspect, lacks, runner, |case, runner| breaks(law, case, runner));
    if let Some(confirmed) = confirm(&quick, blame, runner) {
        return Some(confirmed);
    }
    let confirmed = confirm(suspect, blame, runner)?;
    let carefully = |runner: &mut Runner<C>| {
        let small = shrunk(&confirmed, lacks, runner, |case, runner| {
            own_fault(law, Comparison::run(case, runner)?, blame, runner)
        });
        confirm(&small, blame, runner)
    };
    let small = runner.resetting(|runner| {
        carefully(runner).or_else(|| {
            runner.process.distrust_resets();
            carefully(runner)
        })
    });
    Some(small.unwrap_or(confirmed))
}

/// Whether `found` still breaks `wider` once all that its own law is about has been shrunk away.
pub fn is_incidental<C: Case>(
    found: &Counterexample<C>,
    wider: &'static Law<C>,
    lacks: &[Lack],
    runner: &mut Runner<C>,
) -> bool {
    let small = shrunk(found, lacks, runner, |case, runner| breaks(wider, case, runner));
    let comparison = Comparison::of(&small.case, small.trace.clone()).expect("it was judged");
    !comparison.iter().any(|seen| found.law.claims(seen))
}

fn confirm<C: Case>(
    suspect: &Counterexample<C>,
    blame: &StepBlame<C>,
    runner: &mut Runner<C>,
) -> Option<Counterexample<C>> {
    let comparison = Comparison::of(&suspect.case, runner.run_in_new_process(&suspect.case))?;
    runner.resetting(|runner| own_fault(suspect.law, comparison, blame, runner))
}

fn own_fault<C: Case>(
    law: &'static Law<C>,
    mut comparison: Comparison<C>,
    blame: &StepBlame<C>,
    subject: &mut dyn Subject<C>,
) -> Option<Counterexample<C>> {
    // Laying blame takes more runs, which a deviation of another law is not worth.
    comparison.iter().find(|seen| law.claims(*seen))?;
    blame.excuse(&mut comparison, subject);
    Candidates::only(law).owner(&comparison, |_, _| true, Some(subject))
}

fn shrunk<C: Case>(
    suspect: &Counterexample<C>,
    lacks: &[Lack],
    runner: &mut Runner<C>,
    find: impl Fn(&C, &mut Runner<C>) -> Option<Counterexample<C>>,
) -> Counterexample<C> {
    let budget = Budget::of(SHRINK_DEATHS).within(SHRINK_TIME.min(runner.deadline.left() / 20));
    let before = runner.uses_short_timeout;
    runner.uses_short_timeout |= death_in(&suspect.trace).is_some();
    // In a sweep, the call that went wrong seldom needs the entries before it.
    let last_part = (runner.rules >= Rules::V2).then(|| suspect.case.parts());
    let last_part = last_part.filter(|parts| parts.len() > 1).and_then(|mut parts| parts.pop());
    let start = last_part.filter(C::calls_the_answer).and_then(|part| find(&part, runner));
    let small = start.unwrap_or_else(|| suspect.clone()).shrunk(&budget, |case| {
        (case.calls_the_answer() && !is_barred(case, lacks)).then_some(())?;
        let deaths = runner.deaths;
        let found = find(case, runner);
        budget.spend(runner.deaths - deaths);
        found
    });
    runner.uses_short_timeout = before;
    small
}
