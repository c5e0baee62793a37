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
//! [`trial`] runs those stages as the engine's search, and [`judge`] keeps what they find. [`step`]
//! searches a step's laws in turn and then its [`own_values`], and [`answer`] takes an answer's steps in
//! turn. [`second_look`] repeats a step where an earlier fault is in the way, and [`history`] has the
//! faults that need earlier cases.

pub mod answer;
pub mod cases;
pub mod confirm;
mod history;
pub mod isolate;
pub mod judge;
pub mod own_values;
pub mod results;
pub mod runner;
pub mod second_look;
pub mod step;
mod timeouts;
pub mod trial;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::case::Case;
use super::materials::Language;
use super::strategy::Sampling;
use super::worker::{Handshake, Launch, StartError, Worker};
use crate::value::data::{Data, Lack};
use answer::AnswerCheck;
use cases::DrawnCases;
pub use judge::Laws;
use results::{Results, StepResult};

#[derive(Clone, Copy)]
pub struct Settings {
    /// For one submission, with its tests.
    pub time_limit: Option<Duration>,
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
            time_limit: Some(Duration::from_secs(45)),
            sampling,
            through: u8::MAX,
            timeout: Duration::from_secs(2),
            is_parallel: true,
        }
    }
}

/// An answer, ready to be checked.
pub struct Runnable<'a> {
    pub launch: &'a Launch,
    pub language: Language,
    /// Those that its code names.
    pub values: &'a [Data],
    /// The same answer with correct functions in place of these, if it can be made.
    pub with_correct: &'a (dyn Fn(&[&'static str]) -> Option<Launch> + Sync),
    /// Is told of each step as it is finished.
    pub on_step: &'a (dyn Fn(&StepResult) + Sync),
}

impl<'a> Runnable<'a> {
    /// With no second look, and no reports of progress.
    pub fn alone(launch: &'a Launch, language: Language) -> Self {
        Runnable { launch, language, values: &[], with_correct: &|_| None, on_step: &|_| () }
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
        let mut worker = Worker::start(answer.launch, self.settings.timeout)?;
        let Handshake { lacks, missing, notes, .. } = worker.handshake.clone();
        let (laws, settings, cases) = (&self.laws, self.settings, &*self.cases(answer, &lacks));
        let steps =
            AnswerCheck { laws, settings, cases, answer, missing: &missing }.run(&mut worker);
        worker.restart_error.map_or(Ok(Results { steps, notes }), Err)
    }
}

impl<C: Case> LabChecker<C> {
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
            Arc::new(DrawnCases::draw(self.laws.steps, self.settings.sampling, lacks))
        };
        let mut drawn = self.drawn.lock().expect("drawing cases does not panic");
        drawn.entry(lacks).or_insert_with_key(draw).clone()
    }
}
