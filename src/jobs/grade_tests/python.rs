//! Chooses the runner for Python tests.

use std::path::Path;

use anyhow::Result;

use crate::engine::deadline::Deadline;
use crate::engine::runtimes::Runtimes;
use crate::engine::worker::Launch;
use crate::engine::worker::suite::python::NeedsPytest;

pub struct PythonSuite<'a> {
    pub folder: &'a Path,
    pub files: &'a [String],
    /// The file that has the student's own constants and helpers, or else nothing.
    pub answer: &'a str,
    pub needs_pytest: bool,
}

impl PythonSuite<'_> {
    /// Hands `run` the standard library's runner, or pytest if the tests turn out to need it.
    pub fn run<T>(
        &self,
        runtimes: &Runtimes,
        deadline: &Deadline,
        run: impl Fn(Launch) -> Result<T>,
    ) -> Result<T> {
        let functions = runtimes.lab.functions().join(",");
        let under = |runner: &str| {
            let words =
                [runtimes.lab.materials().module, &functions, self.answer, runner].into_iter();
            let words = Vec::from_iter(words.chain(self.files.iter().map(String::as_str)));
            let mut launch = runtimes.python()?.launch("suite.py", self.folder, &words);
            (launch.policy.is_toolchain, launch.deadline) = (true, deadline.clone());
            run(launch)
        };
        match under(if self.needs_pytest { "pytest" } else { "unittest" }) {
            Err(error) if error.is::<NeedsPytest>() => under("pytest"),
            done => done,
        }
    }
}
