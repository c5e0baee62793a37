//! Runs a student's tests on their own answer. That earns nothing, and is only for the feedback.

use anyhow::Result;

use super::marks::Remark;
use super::python::PythonSuite;
use super::runs::{Run, SuiteRuns};
use super::work::Work;
use crate::engine::submission::suite::SuiteKind;
use crate::engine::worker::suite::python::PythonRunner;
use crate::engine::worker::suite::rust::{self, RustRunner, Tried};
use crate::engine::worker::suite::{Outcome, Variant};

/// Of the tests that pass on a correct answer, those that do not pass here.
pub fn failures(work: Work, runs: &SuiteRuns) -> Vec<Remark> {
    // The marks are made by now, and an answer that does not load has been told so.
    let run = run(work, &runs.hanging_or_crashing()).unwrap_or_default();
    let remark = |test: &String| match run.of(test) {
        (Outcome::Failed | Outcome::Hung | Outcome::Crashed, why) => {
            Some(Remark { test: test.clone(), reason: format!("{why:.300}") })
        }
        _ => None,
    };
    let counted = runs.counted().into_iter().filter(|test| run.tests.contains(test));
    let files = run.unloaded.iter().filter(|(file, _)| !runs.first.unloaded.contains_key(*file));
    let files =
        files.map(|(file, why)| Remark { test: file.clone(), reason: format!("{why:.300}") });
    files.chain(counted.filter_map(remark)).collect()
}

fn run(work: Work, left_out: &[String]) -> Result<Run> {
    let Work { runtimes, submission, suite, skipped, timeout, deadline } = work;
    let Some(answer) = suite.answers.first() else { return Ok(Run::default()) };
    let unpacked = submission.with_answer(suite).unpack()?;
    let (folder, files) = (&unpacked.files(), &suite.files);
    match suite.kind {
        SuiteKind::Python { needs_pytest, .. } => {
            if submission.lacks_the_lab(&answer.file, runtimes.lab) {
                return Ok(Run::default());
            }
            let own = &Variant::of_answer(folder, &answer.file, skipped)?;
            PythonSuite { folder, files, answer: "", needs_pytest, skipped }.run(
                runtimes,
                deadline,
                |launch| Run::make(&mut PythonRunner::new(&launch, timeout), own, own, left_out),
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
