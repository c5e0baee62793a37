//! Grades a student's own tests by the mutants that they kill.

pub mod marks;
pub mod mutants;
pub(super) mod trial;

use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Grader;
use super::points::Points;
use super::rubric::Hint;
use crate::mutations::{Fragment, lenient};
use crate::sandbox::Policy;
use crate::submission::tests::Tests;
use crate::submission::{Language, Submission};
use crate::worker::suite::python::{NeedsPytest, PythonRunner};
use crate::worker::suite::rust::{self, RustRunner};
use crate::worker::suite::{Outcome, Variant};
use marks::{Fate, MutantGrade, Remark, TestsGrade};
use mutants::Target;
use trial::{Pool, Trial};

/// A test may take as long as this many cases.
const CASES_A_TEST: f64 = 5.0;
const MOST_RUNNERS: usize = 4;

impl Grader {
    /// [`Grader::choose_mutants`] comes first.
    pub fn grade_tests(&self, submission: &Submission, origin: &Path) -> Result<TestsGrade> {
        let tests = submission.tests();
        let language = if matches!(tests, Some(Tests::Rust { .. })) {
            Language::Rust
        } else {
            Language::Python
        };
        let targets: Vec<&Target> = self
            .mutants
            .iter()
            .filter(|target| language == Language::Python || target.mutant.is_some())
            .collect();
        ensure!(!targets.is_empty(), "private mutants are in Python, and these tests are in Rust");
        let others: Vec<_> = lenient::ANSWERS
            .iter()
            .filter(|answer| language == Language::Python || answer.rust.is_some())
            .collect();
        let trial =
            tests.map(|tests| self.try_tests(submission, &tests, &targets, &others)).transpose()?;

        // A test that hangs on wording or names would tell any answer by another hand from ours.
        let restyled = trial
            .iter()
            .flat_map(|trial| others.iter().zip(&trial.others))
            .filter(|(answer, _)| answer.id.starts_with("other-"));
        let particular: Vec<&trial::Run> = restyled.map(|(_, run)| run).collect();
        let mut mutants: Vec<_> = targets
            .iter()
            .enumerate()
            .map(|(index, target)| MutantGrade::of(target, index, trial.as_ref(), &particular))
            .collect();
        let (hint, counted) = (
            self.rubric.tests.hint(),
            Vec::from_iter(trial.iter().flat_map(Trial::counted).cloned()),
        );
        for (mutant, target) in mutants.iter_mut().zip(&targets) {
            if hint == Hint::Test && mutant.status != Fate::Killed && !counted.is_empty() {
                mutant.hint = target.fault(self, language);
            }
        }
        let all_tests = trial.as_ref().map_or(&[][..], |trial| &trial.first.tests);
        let points = Some(self.rubric.tests.points).filter(|points| *points > 0.0);
        let max_score = Points::from(points.unwrap_or(mutants.len() as f64));
        Ok(TestsGrade {
            cause: counted.is_empty().then(|| why_none_counts(trial.as_ref())),
            score: max_score.share(
                mutants.iter().filter(|mutant| mutant.status == Fate::Killed).count(),
                mutants.len(),
            ),
            max_score,
            tests: counted,
            set_aside: trial.iter().flat_map(set_aside).collect(),
            notes: trial.iter().flat_map(|trial| too_strict(trial, &others)).collect(),
            predictions: mutants.iter().filter_map(|mutant| mutant.prediction(all_tests)).collect(),
            mutants,
            guards_off: self.workshop.policy.guards_off(origin),
            hint,
        })
    }

    fn try_tests(
        &self,
        submission: &Submission,
        tests: &Tests,
        targets: &[&Target],
        others: &[&lenient::Lenient],
    ) -> Result<Trial> {
        let mutants: Vec<_> = targets.iter().map(|target| &target.variant).collect();
        let others: Vec<_> = others
            .iter()
            .map(|answer| Variant {
                id: answer.id.to_owned(),
                python: Fragment::source(answer.python),
            })
            .collect();
        let patience = Duration::from_secs_f64(CASES_A_TEST * self.rubric.limits.seconds);
        let size = if self.is_alone {
            thread::available_parallelism().map_or(1, usize::from).min(MOST_RUNNERS)
        } else {
            1
        };
        let unpacked = submission.without_answer().unpack()?;
        match tests {
            Tests::Python { files, needs_pytest } => {
                let under = |runner: &str| {
                    let words: Vec<_> =
                        [runner].into_iter().chain(files.iter().map(String::as_str)).collect();
                    let mut launch =
                        self.workshop.python()?.launch("suite.py", &unpacked.files(), &words);
                    launch.policy = Policy { is_toolchain: true, ..launch.policy };
                    Pool::with(
                        size,
                        || PythonRunner::new(&launch, patience),
                        |pool| Trial::hold(pool, &mutants, &others),
                    )
                };
                match under(if *needs_pytest { "pytest" } else { "unittest" }) {
                    Err(error) if error.is::<NeedsPytest>() => under("pytest"),
                    trial => trial,
                }
            }
            Tests::Rust { library, files } => {
                let built = &rust::build(
                    self.workshop.variants()?,
                    &unpacked.files(),
                    library.as_deref(),
                    files,
                    &unpacked.products(),
                )?;
                Pool::with(
                    size,
                    || RustRunner { built, patience, listed: None },
                    |pool| Trial::hold(pool, &mutants, &others),
                )
            }
        }
    }
}

fn why_none_counts(trial: Option<&Trial>) -> String {
    match trial.map(|trial| &trial.first) {
        Some(run) if !run.tests.is_empty() => "no test passes on the reference".to_owned(),
        Some(run) if !run.unloaded.is_empty() => "the tests do not load".to_owned(),
        Some(trial::Run { stop: Some((_, why)), .. }) => format!("the tests do not load: {why}"),
        _ => "there are no tests".to_owned(),
    }
}

fn set_aside(trial: &Trial) -> impl Iterator<Item = Remark> {
    let files = trial
        .first
        .unloaded
        .iter()
        .map(|(file, why)| (file, format!("it does not load with the reference: {why}")));
    let tests = trial.set_aside.iter().map(|(test, reason)| (test, reason.clone()));
    files.chain(tests).map(|(test, reason)| Remark { test: test.clone(), reason })
}

fn too_strict(trial: &Trial, others: &[&lenient::Lenient]) -> Vec<Remark> {
    let mut notes = Vec::new();
    for test in trial.counted() {
        let rejected =
            others.iter().zip(&trial.others).filter(|(_, run)| run.of(test).0 == Outcome::Failed);
        notes.extend(rejected.map(|(answer, _)| Remark {
            test: test.clone(),
            reason: format!("it rejects a right answer, one that {}", answer.summary),
        }));
    }
    notes
}
