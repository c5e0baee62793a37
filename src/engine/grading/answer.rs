//! Takes one answer's steps in turn.

use std::collections::BTreeSet;
use std::thread;

use super::cases::DrawnCases;
use super::judge::Laws;
use super::results::StepResult;
use super::runner::Runner;
use super::step::StepCheck;
use super::timeouts::Hang;
use super::{Runnable, Settings, second_look};
use crate::engine::case::Case;
use crate::engine::materials::Language;
use crate::engine::worker::{Launch, Worker};

pub struct AnswerCheck<'a, C: Case> {
    pub laws: &'a Laws<C>,
    pub settings: Settings,
    pub cases: &'a DrawnCases<C>,
    pub answer: &'a Runnable<'a>,
    /// The functions that the answer does not have.
    pub missing: &'a [String],
}

impl<'a, C: Case> AnswerCheck<'a, C> {
    pub fn run(&self, worker: &mut Worker) -> Vec<StepResult> {
        let (count, runner) = (self.count(), &mut self.runner(worker, self.answer.launch));
        // A lab's last step puts the others together, and has about as many calls as all of them.
        let runs_last_aside = self.settings.is_parallel && count == self.laws.steps.len();
        let mut checks = Vec::new();
        thread::scope(|scope| {
            let mut aside = runs_last_aside.then(|| scope.spawn(|| self.in_own_worker(count - 1)));
            for index in 0..count {
                let aside = aside.take_if(|_| index == count - 1);
                let done = aside.and_then(|thread| thread.join().expect("a check does not panic"));
                let check = done.unwrap_or_else(|| {
                    self.first_look(index, !self.faulty_helpers(index, &checks).is_empty(), runner)
                });
                checks.push(check);
                // These come as soon as they can, before a later step uses up the time.
                self.take_second_looks(&mut checks, runner);
            }
        });
        follow_up(self.laws, checks, runner)
    }

    fn count(&self) -> usize {
        self.laws.steps.len().min(self.settings.through.into())
    }

    fn can_look_again(&self) -> bool {
        self.answer.language != Language::Other
    }

    /// The indices of the checked steps whose faults can reach the one at `index`.
    fn helpers(&self, index: usize) -> impl Iterator<Item = usize> {
        let numbers = (self.laws.blame.helpers)(self.laws.steps[index].number).iter();
        numbers.map(|number| usize::from(*number) - 1).filter(|helper| *helper < self.count())
    }

    fn faulty_helpers(&self, index: usize, checks: &[StepCheck<C>]) -> Vec<u8> {
        let results =
            self.helpers(index).filter_map(|helper| Some(&checks.get(helper)?.judge.result));
        results.filter(|result| result.has_fault()).map(|result| result.number).collect()
    }

    fn runner<'w>(&self, worker: &'w mut Worker, launch: &Launch) -> Runner<'w, C> {
        Runner::new(worker, self.settings.timeout, launch.deadline.clone())
    }

    fn new_check(&self, index: usize) -> StepCheck<'a, C> {
        let step = &self.laws.steps[index];
        let is_missing = self.missing.iter().any(|name| name == step.function);
        StepCheck::new(self.laws, step, self.cases, is_missing).with_values(self.answer.values)
    }

    fn first_look(
        &self,
        index: usize,
        has_faulty_helper: bool,
        runner: &mut Runner<C>,
    ) -> StepCheck<'a, C> {
        let mut check = self.new_check(index);
        check.judge.has_faulty_helper = has_faulty_helper;
        if self.can_look_again() {
            check.run_until_blame(runner);
        } else {
            check.run(|_| true, runner);
            (self.answer.on_step)(&check.judge.result);
        }
        check
    }

    /// `None` if that worker could not be kept running.
    fn in_own_worker(&self, index: usize) -> Option<StepCheck<'a, C>> {
        let launch = self.answer.launch;
        let mut worker = Worker::start(launch, self.settings.timeout).ok()?;
        let check = self.first_look(index, false, &mut self.runner(&mut worker, launch));
        worker.restart_error.is_none().then_some(check)
    }

    /// Finishes each step that was waiting only for the newest of the `checks`.
    fn take_second_looks(&self, checks: &mut [StepCheck<'a, C>], runner: &mut Runner<C>) {
        let newest = checks.len() - 1;
        let is_due = |index: &usize| self.helpers(*index).fold(*index, usize::max) == newest;
        for index in (0..=newest).filter(|index| self.can_look_again() && is_due(index)) {
            let faulty = self.faulty_helpers(index, checks);
            let hang = runner.hang;
            let look_again = |replaced: &BTreeSet<u8>| self.look_again(index, replaced, hang);
            second_look::finish(&mut checks[index], &faulty, runner, &look_again);
            (self.answer.on_step)(&checks[index].judge.result);
        }
    }

    /// Checks the step at `index` with these steps replaced, until another is blamed.
    fn look_again(
        &self,
        index: usize,
        replaced: &BTreeSet<u8>,
        hang: Hang,
    ) -> Option<(StepCheck<'a, C>, Option<u8>)> {
        let function = |step: &u8| self.laws.steps[usize::from(*step) - 1].function;
        let functions: Vec<_> = replaced.iter().map(function).collect();
        let launch = (self.answer.with_correct)(&functions)?;
        let mut worker = Worker::start(&launch, self.settings.timeout).ok()?;
        let (mut check, runner) = (self.new_check(index), &mut self.runner(&mut worker, &launch));
        runner.hang = hang;
        let blamed = check.run_until_blame(runner);
        if blamed.is_none() && !check.judge.result.has_fault() {
            check.follow_history(runner);
        }
        for law in &mut check.judge.result.laws {
            law.replaced.clone_from(&functions);
            // The answer ran beside private code, and could have put that into a result or an error.
            if let Some(evidence) = law.evidence.as_mut().filter(|_| launch.lab.is_private()) {
                (evidence.observed, evidence.raised_at) = ("something else".to_owned(), None);
            }
        }
        worker.restart_error.is_none().then_some((check, blamed))
    }
}

/// Sees that no fault goes free: neither one that only a history shows, nor one that was excused
/// in a later step and that the earlier step's own cases missed.
pub fn follow_up<C: Case>(
    laws: &Laws<C>,
    mut checks: Vec<StepCheck<C>>,
    runner: &mut Runner<C>,
) -> Vec<StepResult> {
    for index in 0..checks.len() {
        let step = checks[index].judge.result.number;
        let is_involved = |other: u8| other == step || (laws.blame.helpers)(step).contains(&other);
        if !checks
            .iter()
            .any(|other| is_involved(other.judge.result.number) && other.judge.result.has_fault())
        {
            checks[index].follow_history(runner);
        }
    }
    // From the last, since a step that is blamed may pass the blame on.
    for index in (0..checks.len()).rev() {
        for (blamed, case) in checks[index].judge.referrals.clone() {
            let blamed = checks.get_mut(usize::from(blamed) - 1);
            if let Some(blamed) = blamed.filter(|blamed| !blamed.judge.result.has_fault()) {
                blamed.take_referral(case, runner);
            }
        }
    }
    checks.into_iter().map(|check| check.judge.result).collect()
}
