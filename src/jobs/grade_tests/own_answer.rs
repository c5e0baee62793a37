//! Runs a student's tests on their own answer. That earns nothing, and is only for the feedback.

use std::time::Duration;

use anyhow::Result;

use super::marks::Remark;
use super::python::PythonSuite;
use super::runs::{Run, SuiteRuns};
use crate::engine::deadline::Deadline;
use crate::engine::runtimes::Runtimes;
use crate::engine::submission::suite::{Suite, SuiteKind};
use crate::engine::submission::{Answer, Submission};
use crate::engine::worker::Worker;
use crate::engine::worker::suite::python::PythonRunner;
use crate::engine::worker::suite::rust::{self, RustRunner, Tried};
use crate::engine::worker::suite::{Outcome, Variant};

pub struct OwnAnswer<'a> {
    pub runtimes: &'a Runtimes,
    pub submission: &'a Submission,
    pub answer: &'a Answer,
    /// For one test.
    pub timeout: Duration,
    pub deadline: &'a Deadline,
}

impl OwnAnswer<'_> {
    /// Of the tests that pass on a correct answer, those that do not pass here.
    pub fn failures(&self, suite: &Suite, runs: &SuiteRuns) -> Vec<Remark> {
        // The marks are made by now, and an answer that does not load has been told so.
        let run = self.run(suite, &runs.hanging_or_crashing()).unwrap_or_default();
        let remark = |test: &String| match run.of(test) {
            (Outcome::Failed | Outcome::Hung | Outcome::Crashed, why) => {
                Some(Remark { test: test.clone(), reason: format!("{why:.300}") })
            }
            _ => None,
        };
        let counted = run.tests.iter().filter(|test| !runs.set_aside.contains_key(*test));
        let files =
            run.unloaded.iter().filter(|(file, _)| !runs.first.unloaded.contains_key(*file));
        let files =
            files.map(|(file, why)| Remark { test: file.clone(), reason: format!("{why:.300}") });
        files.chain(counted.filter_map(remark)).collect()
    }

    fn run(&self, suite: &Suite, left_out: &[String]) -> Result<Run> {
        let OwnAnswer { runtimes, submission, answer, timeout, deadline } = *self;
        let unpacked = submission.with_answer(suite).unpack()?;
        let (folder, files) = (&unpacked.files(), &suite.files);
        match suite.kind {
            SuiteKind::Python { needs_pytest, .. } => {
                // A worker finds the statements that hang or crash as the answer is loaded.
                let mut launch = runtimes.python()?.launch("worker.py", folder, &[&answer.file]);
                launch.deadline = deadline.clone();
                Worker::start(&launch, timeout).map_err(|error| error.into_error())?;
                let own = &Variant::of_answer(folder, &answer.file, &launch.skipped())?;
                PythonSuite { folder, files, answer: "", needs_pytest }.run(
                    runtimes,
                    deadline,
                    |launch| {
                        Run::make(&mut PythonRunner::new(&launch, timeout), own, own, left_out)
                    },
                )
            }
            SuiteKind::Rust { .. } => {
                let (builder, tried) = (runtimes.suite_builder()?, Tried::Own(&answer.file));
                let built =
                    &rust::build(builder, folder, tried, files, &unpacked.products(), deadline)?;
                let own = &Variant { id: String::new(), python: String::new() };
                Run::make(&mut RustRunner { built, timeout, listed: None }, own, own, left_out)
            }
        }
    }
}
