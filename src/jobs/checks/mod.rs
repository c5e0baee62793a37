//! An instructor's own tests, run on each answer for points.

pub mod own_mutants;

use std::collections::BTreeMap;
use std::slice;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use self::own_mutants::OwnMutants;
use super::grade_tests::marks::Remark;
use super::grade_tests::python::PythonSuite;
use super::grade_tests::runs::Run;
use crate::engine::deadline::Deadline;
use crate::engine::materials::Language;
use crate::engine::points::Points;
use crate::engine::runtimes::Runtimes;
use crate::engine::submission::suite::SuiteKind;
use crate::engine::submission::{Answer, Submission};
use crate::engine::worker::Skipped;
use crate::engine::worker::suite::python::PythonRunner;
use crate::engine::worker::suite::{Outcome, Variant};

/// A unittest or pytest file.
#[derive(Clone)]
pub struct Check {
    pub name: String,
    pub points: Points,
    pub file: String,
    /// With the modules beside it that it imports.
    pub files: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CheckGrade {
    pub name: String,
    pub score: Points,
    pub max_score: Points,
    pub passed: usize,
    pub failed: Vec<Remark>,
    /// Why no test was run.
    pub cause: Option<String>,
    /// The score is not the answer's doing, so a person must look.
    pub is_unmarked: bool,
}

#[derive(Default)]
pub struct Checks {
    /// Each with the tests that a correct answer skips. Any other test that is skipped has failed.
    all: Vec<(Check, Vec<String>)>,
    own_mutants: Option<OwnMutants>,
    /// For one test.
    timeout: Duration,
}

/// What a check is run on.
pub struct Checked<'a> {
    pub submission: &'a Submission,
    pub answer: &'a Answer,
    /// The statements that hung or crashed as it was loaded.
    pub skipped: &'a [Skipped],
    pub deadline: &'a Deadline,
}

impl Checks {
    /// Tries each on a correct answer, and gives a warning for each test that fails there.
    pub fn new(
        runtimes: &Runtimes,
        all: &[Check],
        timeout: Duration,
    ) -> Result<(Checks, Vec<String>)> {
        let lab = runtimes.lab.materials();
        let answer = &Answer { file: lab.python_file(), language: Language::Python };
        let submission = &Submission::of([(lab.python_file(), lab.python_reference.into())].into());
        let correct = Checked { submission, answer, skipped: &[], deadline: &Deadline::default() };
        let (mut checks, mut warnings) = (Checks { timeout, ..Checks::default() }, Vec::new());
        for check @ Check { file, .. } in all {
            ensure!(
                runtimes.command.is_none(),
                "[[checks]] run on Python answers, so leave out --command"
            );
            let run = checks.run(runtimes, check, &correct).with_context(|| file.clone())?;
            // It may ask for a function that the course has added to the lab.
            let wants_more = |why: &str| why.contains("ImportError: cannot import name");
            match why_unloaded(&run) {
                Some(why) if wants_more(&why) => {
                    warnings.push(format!("{file} does not load with the reference: {why}"));
                }
                Some(why) => bail!("{file} cannot be run: {why}"),
                None => {}
            }
            let (skipped, others): (Vec<_>, Vec<_>) =
                run.tests.iter().cloned().partition(|test| run.of(test).0 == Outcome::Skipped);
            ensure!(skipped.is_empty() || !others.is_empty(), "every test in {file} is skipped");
            let failed = others.iter().filter(|test| run.of(test).0 != Outcome::Passed);
            warnings.extend(
                failed.map(|test| format!("{test} fails on the reference: {}", run.of(test).1)),
            );
            checks.all.push((check.clone(), skipped));
        }
        Ok((checks, warnings))
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.own_mutants.is_none()
    }

    /// Adds a part that is worth so many points, if that is more than none.
    pub fn with_own_mutants(self, points: f64) -> Checks {
        Checks { own_mutants: (points > 0.0).then(|| OwnMutants::new(points.into())), ..self }
    }

    /// For an answer that was not run.
    pub fn unearned(&self) -> Vec<CheckGrade> {
        let cause = "the answer was not run";
        self.all
            .iter()
            .map(|(check, _)| unearned(check, cause))
            .chain(self.own_mutants.iter().map(|it| it.unearned(cause)))
            .collect()
    }

    pub fn grade(&self, runtimes: &Runtimes, checked: &Checked) -> Result<Vec<CheckGrade>> {
        let grade = |(check, uncounted): &(Check, Vec<String>)| {
            if checked.answer.language != Language::Python {
                let cause = "it is in Python, and the answer is not";
                return Ok(CheckGrade { is_unmarked: true, ..unearned(check, cause) });
            }
            let run = self.run(runtimes, check, checked)?;
            let counted = run.tests.iter().filter(|test| !uncounted.contains(test));
            let (passed, failed): (Vec<_>, Vec<_>) =
                counted.partition(|test| run.of(test).0 == Outcome::Passed);
            let remark = |test: &&String| {
                let reason = match run.of(test) {
                    (Outcome::NotRun, _) => "too many tests before it hang or crash".to_owned(),
                    (Outcome::Skipped, why) => format!("it was skipped {why:.300}"),
                    (_, why) => format!("{why:.300}"),
                };
                Remark { test: (*test).clone(), reason }
            };
            Ok(CheckGrade {
                name: check.name.clone(),
                score: check.points.share(passed.len(), passed.len() + failed.len()),
                max_score: check.points,
                passed: passed.len(),
                failed: failed.iter().map(remark).collect(),
                cause: why_unloaded(&run),
                is_unmarked: run.is_cut_short(),
            })
        };
        self.all
            .iter()
            .map(grade)
            .chain(self.own_mutants.iter().map(|it| it.grade(runtimes, checked)))
            .collect()
    }

    /// The check and the answer lie in separate folders, so that no file of a student's takes the
    /// place of one of the course's.
    fn run(&self, runtimes: &Runtimes, check: &Check, checked: &Checked) -> Result<Run> {
        let tests = Submission::of(check.files.clone());
        let needs_pytest = tests.suite(runtimes.lab).is_some_and(|suite| {
            matches!(suite.kind, SuiteKind::Python { needs_pytest: true, .. })
        });
        let (tests, answer) = (tests.unpack()?, checked.submission.unpack()?);
        let variant = Variant::of_answer(&answer.files(), &checked.answer.file, checked.skipped)?;
        let suite = PythonSuite {
            skipped: &[],
            folder: &tests.files(),
            files: slice::from_ref(&check.file),
            answer: "",
            needs_pytest,
        };
        suite.run(runtimes, checked.deadline, |mut launch| {
            launch.policy = launch.policy.reading([answer.files()]);
            Run::make(&mut PythonRunner::new(&launch, self.timeout), &variant, &variant, &[])
        })
    }
}

impl CheckGrade {
    pub fn unearned(name: &str, max_score: Points, cause: &str) -> CheckGrade {
        let (score, passed, failed, is_unmarked) = Default::default();
        CheckGrade {
            name: name.to_owned(),
            score,
            max_score,
            passed,
            failed,
            cause: Some(cause.to_owned()),
            is_unmarked,
        }
    }
}

fn unearned(check: &Check, cause: &str) -> CheckGrade {
    CheckGrade::unearned(&check.name, check.points, cause)
}

fn why_unloaded(run: &Run) -> Option<String> {
    let why = run.unloaded.values().next().or(run.stop.as_ref().map(|(_, why)| why));
    run.tests.is_empty().then(|| why.map_or("it has no tests", String::as_str).to_owned())
}
