//! Sees that a shrunk counterexample fails again in a new process, and is the step's own fault.

use super::runner::Runner;
use crate::engine::attribution::Candidates;
use crate::engine::blame::StepBlame;
use crate::engine::budget::Budget;
use crate::engine::case::{Case, Subject, death_in, is_barred};
use crate::engine::comparison::Comparison;
use crate::engine::counterexample::Counterexample;
use crate::engine::hunt::breaks;
use crate::engine::law::Law;
use crate::engine::search::Smallest;
use crate::value::data::Lack;

/// One suspect, on its way to being confirmed.
pub struct Confirmation<'a, C: Case> {
    suspect: Counterexample<C>,
    blame: StepBlame<C>,
    lacks: &'a [Lack],
    care: Care,
    /// The runner's `uses_short_timeout`, to be put back once a shrink is over.
    had_short_timeout: bool,
}

/// How smaller cases are tried. Each way is slower, and is used only if the one before went astray.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Care {
    /// Back to back, with no blame laid.
    Quick,
    /// On a freshly loaded answer, and only the step's own fault counts.
    AfterReset,
    /// The same, in a new process each time.
    AfterRestart,
}

impl<'a, C: Case> Confirmation<'a, C> {
    pub fn new(suspect: Counterexample<C>, blame: StepBlame<C>, lacks: &'a [Lack]) -> Self {
        Confirmation { suspect, blame, lacks, care: Care::Quick, had_short_timeout: false }
    }

    /// Gives the counterexample that shrinking starts from.
    pub fn begin_shrink(&mut self, runner: &mut Runner<C>) -> Counterexample<C> {
        self.had_short_timeout = runner.uses_short_timeout;
        runner.uses_short_timeout |= death_in(&self.suspect.trace).is_some();
        // In a sweep, the call that went wrong seldom needs the entries before it.
        let mut parts = self.suspect.case.parts();
        let last_part = parts.pop().filter(|_| !parts.is_empty());
        let start =
            last_part.and_then(|part| self.try_smaller(&part, &runner.shrink_budget(), runner));
        start.unwrap_or_else(|| self.suspect.clone())
    }

    pub fn try_smaller(
        &self,
        case: &C,
        budget: &Budget,
        runner: &mut Runner<C>,
    ) -> Option<Counterexample<C>> {
        (case.calls_the_answer() && !is_barred(case, self.lacks)).then_some(())?;
        runner.spending(budget, |runner| match self.care {
            Care::Quick => breaks(self.suspect.law, case, runner),
            _ => runner.resetting(|runner| self.own_fault(Comparison::run(case, runner)?, runner)),
        })
    }

    pub fn end_shrink(
        &mut self,
        smallest: &Counterexample<C>,
        runner: &mut Runner<C>,
    ) -> Smallest<C> {
        runner.uses_short_timeout = self.had_short_timeout;
        if let Some(confirmed) = self.in_new_process(&smallest.case, runner) {
            return Smallest::Stands(confirmed);
        }
        match self.care {
            Care::Quick => match self.in_new_process(&self.suspect.case, runner) {
                Some(confirmed) => (self.suspect, self.care) = (confirmed, Care::AfterReset),
                None => return Smallest::Falls,
            },
            Care::AfterReset => {
                runner.process.distrust_resets();
                self.care = Care::AfterRestart;
            }
            Care::AfterRestart => return Smallest::Stands(self.suspect.clone()),
        }
        Smallest::ShrinkAgain(self.begin_shrink(runner))
    }

    fn in_new_process(&self, case: &C, runner: &mut Runner<C>) -> Option<Counterexample<C>> {
        let comparison = Comparison::of(case, runner.run_in_new_process(case))?;
        runner.resetting(|runner| self.own_fault(comparison, runner))
    }

    fn own_fault(
        &self,
        mut comparison: Comparison<C>,
        subject: &mut dyn Subject<C>,
    ) -> Option<Counterexample<C>> {
        let law = self.suspect.law;
        // Laying blame takes more runs, which a deviation of another law is not worth.
        comparison.iter().find(|seen| law.claims(*seen))?;
        self.blame.excuse(&mut comparison, subject);
        Candidates::only(law).owner(&comparison, |_, _| true, Some(subject))
    }
}

/// Whether `found` still breaks `wider` once all that its own law is about has been shrunk away.
pub fn is_incidental<C: Case>(
    found: &Counterexample<C>,
    wider: &'static Law<C>,
    blame: StepBlame<C>,
    lacks: &[Lack],
    runner: &mut Runner<C>,
) -> bool {
    let mut shrink =
        Confirmation::new(Counterexample { law: wider, ..found.clone() }, blame, lacks);
    let (start, budget) = (shrink.begin_shrink(runner), runner.shrink_budget());
    let small = start.shrunk(&budget, |case| shrink.try_smaller(case, &budget, runner));
    runner.uses_short_timeout = shrink.had_short_timeout;
    let comparison = Comparison::of(&small.case, small.trace.clone()).expect("it was judged");
    !comparison.iter().any(|seen| found.law.claims(seen))
}
