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
//! [`step`] takes one step's cases through the stages, and this file takes the steps in turn.

pub mod cases;
pub mod confirm;
pub mod isolate;
pub mod results;
pub mod runner;
pub mod step;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::case::Case;
use super::law::Step;
use super::materials::Language;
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
        let sampling = Sampling { cases: 96, ..Sampling::default() };
        Settings { sampling, through: u8::MAX, timeout: Duration::from_secs(2), is_parallel: true }
    }
}

/// Checks any number of answers to one lab, on cases that are drawn once.
pub trait Checker: Send + Sync {
    fn check(&self, launch: &Launch, language: Language) -> Result<Results, StartError>;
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
    fn check(&self, launch: &Launch, language: Language) -> Result<Results, StartError> {
        let Settings { through, timeout, is_parallel, .. } = self.settings;
        let mut worker = Worker::start(launch, timeout)?;
        let handshake = worker.handshake.clone();
        let cases = &*self.cases(language, &handshake.lacks);
        let check = |step: &'static Step<C>, runner: &mut Runner<C>| {
            let is_missing = handshake.missing.iter().any(|name| name == step.function);
            StepCheck::run(&self.laws, step, cases, is_missing, runner)
        };
        let runner = &mut Runner::new(&mut worker, timeout);
        let mut steps: Vec<_> = self.laws.steps.iter().take(through.into()).collect();
        // A lab's last step puts the others together, and has about as many calls as all of them.
        let is_whole = steps.len() == self.laws.steps.len();
        let last = steps.pop_if(|_| is_parallel && is_whole);
        let checks = thread::scope(|scope| {
            let in_second_worker = move |last| {
                let mut worker = Worker::start(launch, timeout).ok()?;
                let checked = check(last, &mut Runner::new(&mut worker, timeout));
                worker.restart_error.is_none().then_some(checked)
            };
            let aside = last.map(|last| (last, scope.spawn(move || in_second_worker(last))));
            let mut checks: Vec<_> = steps.into_iter().map(|step| check(step, runner)).collect();
            checks.extend(aside.map(|(last, thread)| {
                thread
                    .join()
                    .expect("a check does not panic")
                    .unwrap_or_else(|| check(last, runner))
            }));
            checks
        });
        let steps = follow_up(&self.laws, checks, runner);
        let results = Results { steps, notes: handshake.notes };
        worker.restart_error.map_or(Ok(results), Err)
    }
}

impl<C: Case> LabChecker<C> {
    fn cases(&self, language: Language, declared: &[Lack]) -> Arc<DrawnCases<C>> {
        let mut lacks = match language {
            Language::Python => Vec::new(),
            Language::Rust => vec![Lack::BigIntegers],
            Language::Other => [declared, &[Lack::BigIntegers]].concat(),
        };
        lacks.sort();
        lacks.dedup();
        let draw = |lacks: &Vec<Lack>| {
            Arc::new(DrawnCases::draw(self.laws.steps, self.settings.sampling, lacks))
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
