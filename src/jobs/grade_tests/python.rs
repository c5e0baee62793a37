//! Chooses the runner for Python tests.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use crate::engine::deadline::Deadline;
use crate::engine::runtimes::Runtimes;
use crate::engine::submission::Submission;
use crate::engine::submission::suite::{Suite, SuiteKind};
use crate::engine::worker::suite::python::NeedsPytest;
use crate::engine::worker::{Launch, Skipped, Worker};

pub struct PythonSuite<'a> {
    pub folder: &'a Path,
    pub files: &'a [String],
    /// The file that has the student's own constants and helpers, or else nothing.
    pub answer: &'a str,
    pub needs_pytest: bool,
    pub skipped: &'a [Skipped],
}

/// The statements that hang or crash in the student's own files. A worker finds them as it loads each.
pub fn skipped_statements(
    runtimes: &Runtimes,
    submission: &Submission,
    suite: &Suite,
    timeout: Duration,
    deadline: &Deadline,
) -> Result<Vec<Skipped>> {
    let SuiteKind::Python { .. } = suite.kind else { return Ok(Vec::new()) };
    let (unpacked, mut skipped) = (submission.unpack()?, Vec::new());
    for file in suite.mixed_files() {
        let mut launch = runtimes.python()?.launch("worker.py", &unpacked.files(), &[&file]);
        launch.deadline = deadline.clone();
        // A file that has none of the lab's functions is refused, but only after it was loaded.
        drop(Worker::start(&launch, timeout));
        skipped.extend(launch.skipped());
    }
    Ok(skipped)
}

impl PythonSuite<'_> {
    /// Hands `run` the standard library's runner, or pytest if the tests turn out to need it.
    pub fn run<T>(
        &self,
        runtimes: &Runtimes,
        deadline: &Deadline,
        run: impl Fn(Launch) -> Result<T>,
    ) -> Result<T> {
        let functions = runtimes.lab.functions().into_iter();
        // The variant's errors and records are its own classes, and not the student's copies.
        let given =
            runtimes.lab.materials().folder.into_iter().flat_map(|it| it.given).map(String::as_str);
        let functions = Vec::from_iter(functions.chain(given)).join(",");
        let under = |runner: &str| {
            let words =
                [runtimes.lab.materials().module, &functions, self.answer, runner].into_iter();
            let words = Vec::from_iter(words.chain(self.files.iter().map(String::as_str)));
            let mut launch = runtimes.python()?.launch("suite.py", self.folder, &words);
            (launch.policy.is_toolchain, launch.deadline) = (true, deadline.clone());
            launch.skipped = Arc::new(Mutex::new(self.skipped.to_vec()));
            run(launch)
        };
        match under(if self.needs_pytest { "pytest" } else { "unittest" }) {
            Err(error) if error.is::<NeedsPytest>() => under("pytest"),
            done => done,
        }
    }
}
