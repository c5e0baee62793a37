//! Checks an answer that runs in another process, and so may hang, crash or keep state.
//!
//! A case goes through these stages in order. Each hands plain data to the next:
//!
//! | stage | takes | gives |
//! | --- | --- | --- |
//! | [`cases`] | a seed | the cases of each law |
//! | [`runner`] | cases | traces, from one process that runs them back to back |
//! | [`isolate`] | a trace that is wrong | the trace of that case alone |
//! | [`super::blame`] | deviations | those that are the step's own |
//! | [`super::attribution`] | those | the law that they break |
//! | [`confirm`] | a counterexample | the smallest one that fails again in a new process |
//! | [`results`] | all of that | what [`super::marks`] needs |
//!
//! [`step`] takes one step's cases through the stages, and [`second_look`] repeats that where an
//! earlier fault is in the way. This file takes the steps in turn.

pub mod cases;
pub mod confirm;
pub mod isolate;
pub mod results;
pub mod runner;
pub mod second_look;
pub mod step;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::case::Case;
use super::deadline;
use super::materials::Language;
use super::rules::Rules;
use super::strategy::Sampling;
use super::worker::{Launch, StartError, Worker};
use crate::value::data::Lack;
use cases::DrawnCases;
use results::{Results, StepResult};
use runner::Runner;
pub use step::Laws;
use step::StepCheck;

#[derive(Clone, Copy)]
pub struct Settings {
    pub rules: Rules,
    /// For one submission, with its tests.
    pub time_limit: Option<Duration>,
    /// Nobody has set that limit, so it is longer on a busy machine.
    pub allows_for_load: bool,
    pub sampling: Sampling,
    /// Steps 1 to this one are checked.
    pub through: u8,
    /// For one case.
    pub timeout: Duration,
    /// Whether one answer may have several processes at a time, which a class has no use for.
    pub is_parallel: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let sampling = Sampling { cases: 48, ..Sampling::default() };
        Settings {
            rules: Rules::default(),
            time_limit: Some(Duration::from_secs(45)),
            allows_for_load: true,
            sampling,
            through: u8::MAX,
            timeout: Duration::from_secs(2),
            is_parallel: true,
        }
    }
}

impl Settings {
    /// For a submission that begins now.
    pub fn time_allowed(&self) -> Option<Duration> {
        let slowdown = if self.allows_for_load { deadline::slowdown() } else { 1.0 };
        self.time_limit.map(|limit| limit.mul_f64(slowdown))
    }
}

/// An answer, ready to be checked.
pub struct Runnable<'a> {
    pub launch: &'a Launch,
    pub language: Language,
    /// The same answer with correct functions in place of these, if it can be made.
    pub with_correct: &'a (dyn Fn(&[&'static str]) -> Option<Launch> + Sync),
    /// Is told of each step as it is finished.
    pub on_step: &'a (dyn Fn(&StepResult) + Sync),
}

impl<'a> Runnable<'a> {
    /// One that has no second look, and that nobody is waiting to hear of.
    pub fn alone(launch: &'a Launch, language: Language) -> Self {
        Runnable { launch, language, with_correct: &|_| None, on_step: &|_| () }
    }
}

/// Checks any number of answers to one lab, on cases that are drawn once.
pub trait Checker: Send + Sync {
    fn check(&self, answer: &Runnable) -> Result<Results, StartError>;
}

struct LabChecker<C: Case> {
    laws: Laws<C>,
    settings: Settings,
    drawn: Mutex<BTreeMap<Vec<Lack>, Arc<DrawnCases<C>>>>,
}

pub fn checker<C: Case>(laws: Laws<C>, settings: Settings) -> Box<dyn Checker> {
    Box::new(LabChecker { laws, settings, drawn: Mutex::default() })
}

impl<C: Case> Checker for LabChecker<C> {
    fn check(&self, answer: &Runnable) -> Result<Results, StartError> {
        let Settings { through, timeout, is_parallel, .. } = self.settings;
        let launch = answer.launch;
        let mut worker = Worker::start(launch, timeout)?;
        let handshake = worker.handshake.clone();
        let cases = &*self.cases(answer, &handshake.lacks);
        let can_look_again = self.settings.rules >= Rules::V2 && answer.language != Language::Other;
        let new_check = |step: usize| {
            let step = &self.laws.steps[step];
            let is_missing = handshake.missing.iter().any(|name| name == step.function);
            StepCheck::new(&self.laws, step, cases, is_missing)
        };
        let check = |step, has_faulty_helper, runner: &mut Runner<C>| {
            let mut check = new_check(step);
            check.stops_at_fault = has_faulty_helper;
            if can_look_again {
                check.run_until_blame(runner);
            } else {
                check.run(|_| true, runner);
                (answer.on_step)(&check.result);
            }
            check
        };
        let runner = &mut self.runner(&mut worker, launch);
        let mut steps: Vec<_> = (0..self.laws.steps.len()).take(through.into()).collect();
        // A lab's last step puts the others together, and has about as many calls as all of them.
        let is_whole = steps.len() == self.laws.steps.len();
        let last = steps.pop_if(|_| is_parallel && is_whole);
        let count = steps.len() + last.iter().count();
        let helpers = |step: usize| {
            let numbers = (self.laws.blame.helpers)(step as u8 + 1).iter();
            numbers.map(|number| usize::from(*number) - 1).filter(|helper| *helper < count)
        };
        // A step's second look comes as soon as its helpers are known, before a later step can use up the time.
        let mut checks = Vec::<StepCheck<C>>::new();
        let mut add = |done: Option<_>, runner: &mut Runner<C>| {
            let is_faulty =
                |helper| checks.get(helper).is_some_and(|it: &StepCheck<C>| it.result.has_fault());
            let has_faulty_helper = helpers(checks.len()).any(is_faulty);
            checks.push(done.unwrap_or_else(|| check(checks.len(), has_faulty_helper, runner)));
            let newest = checks.len() - 1;
            let is_due =
                |step: &usize| can_look_again && helpers(*step).fold(*step, usize::max) == newest;
            for step in (0..=newest).filter(is_due) {
                let faulty = helpers(step)
                    .map(|helper| &checks[helper].result)
                    .filter(|result| result.has_fault());
                let faulty: Vec<_> = faulty.map(|result| result.number).collect();
                let look_again =
                    |replaced: &BTreeSet<u8>| self.look_again(answer, new_check(step), replaced);
                second_look::finish(&mut checks[step], &faulty, runner, &look_again);
                (answer.on_step)(&checks[step].result);
            }
        };
        thread::scope(|scope| {
            let in_second_worker = move |last| {
                let mut worker = Worker::start(launch, timeout).ok()?;
                let checked = check(last, false, &mut self.runner(&mut worker, launch));
                worker.restart_error.is_none().then_some(checked)
            };
            let aside = last.map(|last| scope.spawn(move || in_second_worker(last)));
            steps.iter().for_each(|_| add(None, runner));
            aside
                .into_iter()
                .for_each(|thread| add(thread.join().expect("a check does not panic"), runner));
        });
        let steps = follow_up(&self.laws, checks, runner);
        let results = Results { steps, notes: handshake.notes };
        worker.restart_error.map_or(Ok(results), Err)
    }
}

impl<C: Case> LabChecker<C> {
    fn runner<'a>(&self, worker: &'a mut Worker, launch: &Launch) -> Runner<'a, C> {
        Runner::new(worker, self.settings.timeout, self.settings.rules, launch.deadline)
    }

    /// Runs `check` on the answer with these steps replaced, until another is blamed.
    fn look_again<'a>(
        &self,
        answer: &Runnable,
        mut check: StepCheck<'a, C>,
        replaced: &BTreeSet<u8>,
    ) -> Option<(StepCheck<'a, C>, Option<u8>)> {
        let function = |step: &u8| self.laws.steps[usize::from(*step) - 1].function;
        let functions: Vec<_> = replaced.iter().map(function).collect();
        let launch = (answer.with_correct)(&functions)?;
        let mut worker = Worker::start(&launch, self.settings.timeout).ok()?;
        let runner = &mut self.runner(&mut worker, &launch);
        let blamed = check.run_until_blame(runner);
        if blamed.is_none() && !check.result.has_fault() {
            check.follow_history(runner);
        }
        check.result.laws.iter_mut().for_each(|law| law.replaced.clone_from(&functions));
        worker.restart_error.is_none().then_some((check, blamed))
    }

    fn cases(&self, answer: &Runnable, declared: &[Lack]) -> Arc<DrawnCases<C>> {
        let is_allowed = |lack: &Lack| answer.launch.lab.python_lacks.contains(lack);
        let mut lacks = match answer.language {
            // The answer could have written the list, so only what the lab allows counts.
            Language::Python => declared.iter().copied().filter(is_allowed).collect(),
            Language::Rust => vec![Lack::BigIntegers],
            Language::Other => [declared, &[Lack::BigIntegers]].concat(),
        };
        lacks.sort();
        lacks.dedup();
        let draw = |lacks: &Vec<Lack>| {
            Arc::new(DrawnCases::draw(
                &self.laws.steps,
                self.settings.sampling,
                self.settings.rules,
                lacks,
            ))
        };
        let mut drawn = self.drawn.lock().expect("drawing cases does not panic");
        drawn.entry(lacks).or_insert_with_key(draw).clone()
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
        let step = checks[index].result.number;
        let is_involved = |other: u8| other == step || (laws.blame.helpers)(step).contains(&other);
        if !checks.iter().any(|other| is_involved(other.result.number) && other.result.has_fault())
        {
            checks[index].follow_history(runner);
        }
    }
    // From the last, since a step that is blamed may pass the blame on.
    for index in (0..checks.len()).rev() {
        for (blamed, case) in checks[index].referrals.clone() {
            let blamed = checks.get_mut(usize::from(blamed) - 1);
            if let Some(blamed) = blamed.filter(|blamed| !blamed.result.has_fault()) {
                blamed.take_referral(&case, runner);
            }
        }
    }
    checks.into_iter().map(|check| check.result).collect()
}
