//! Grades a student's own tests by the mutants that they kill.

mod discretion;
pub mod marks;
pub mod mutants;
mod own_answer;
pub mod python;
pub mod runs;
mod work;

use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::engine::deadline::Deadline;
use crate::engine::grading::{self, Checker};
use crate::engine::materials::Language;
use crate::engine::mutant::{Alternative, edited};
use crate::engine::points::Points;
use crate::engine::runtimes::Runtimes;
use crate::engine::submission::suite::{Suite, SuiteKind};
use crate::engine::submission::{Answer, Submission};
use crate::engine::worker::suite::python::PythonRunner;
use crate::engine::worker::suite::rust::{self, RustRunner, Tried};
use crate::engine::worker::suite::{Outcome, Variant};
use discretion::Discretion;
use marks::{Hint, MutantGrade, MutantStatus, Remark, TestsGrade};
use mutants::SuiteMutant;
use python::PythonSuite;
use runs::{Pool, SuiteRuns};
use work::Work;

/// A test may take as long as this many cases.
const CASES_A_TEST: u32 = 5;
/// A test's timeout is also capped at the submission's time limit divided by this.
const TIME_LIMIT_DIVISOR: u32 = 9;
const MOST_RUNNERS: usize = 4;

pub struct SuiteSettings {
    /// With none, each mutant is worth a point.
    pub points: Option<Points>,
    pub sets: Vec<&'static str>,
    pub hint: Hint,
    /// How an answer is graded.
    pub answers: grading::Settings,
}

pub struct SuiteGrader {
    pub settings: SuiteSettings,
    mutants: Vec<SuiteMutant>,
    /// Finds the faults of mutants that exist only in Python. It uses default settings, not the course's.
    checker: Box<dyn Checker>,
}

impl SuiteGrader {
    /// Also gives a warning for each of the `private` answers that no law finds wrong.
    pub fn new(
        runtimes: &Runtimes,
        settings: SuiteSettings,
        private: &Submission,
    ) -> Result<(SuiteGrader, Vec<String>)> {
        let lab = runtimes.lab;
        ensure!(lab.materials().grades_suites, "tests of the {} lab cannot be graded", lab.name());
        for set in &settings.sets {
            let is_own = lab.sets().iter().any(|(name, _)| name == set);
            ensure!(is_own, "the {} lab has no set of mutants named {set}", lab.name());
        }
        let checker = lab.checker(grading::Settings::default());
        let mut mutants = mutants::of_sets(lab, &settings.sets);
        let warnings = mutants::add_private(&mut mutants, private, runtimes, &*checker)?;
        mutants.retain(|mutant| mutant.step.is_none_or(|step| step <= settings.answers.through));
        ensure!(!mutants.is_empty(), "there are no mutants to run the tests on");
        Ok((SuiteGrader { settings, mutants, checker }, warnings))
    }

    /// Does the work that all Rust suites share, so that none is timed for it.
    pub fn get_ready(&self, runtimes: &Runtimes, submission: &Submission) -> Result<()> {
        match submission.suite(runtimes.lab).as_ref().map(Suite::language) {
            Some(Language::Rust) => runtimes.suite_builder().map(drop),
            _ => Ok(()),
        }
    }

    /// The grade for a suite that the grader could not run.
    pub fn unmarked(&self, runtimes: &Runtimes, cause: String) -> TestsGrade {
        let max_score = self.settings.points.unwrap_or_default();
        TestsGrade { cause: Some(cause), max_score, ..TestsGrade::empty(runtimes.lab) }
    }

    /// `graded` is the student's answer, if it has been chosen already.
    pub fn grade(
        &self,
        runtimes: &Runtimes,
        submission: &Submission,
        graded: Option<Answer>,
        origin: &Path,
        deadline: &Deadline,
    ) -> Result<TestsGrade> {
        let lab = runtimes.lab;
        let mut suite = submission.suite(lab);
        let language = suite.as_ref().map_or(Language::Python, Suite::language);
        if let Some(Suite { answers, .. }) = &mut suite {
            answers.splice(..0, graded);
            answers.retain(|answer| answer.language == language);
        }
        let mutants: Vec<&SuiteMutant> = self
            .mutants
            .iter()
            .filter(|mutant| language == Language::Python || mutant.has_rust_form)
            .collect();
        ensure!(!mutants.is_empty(), "private mutants are in Python, and these tests are in Rust");
        let others: Vec<_> = lab
            .alternatives()
            .into_iter()
            .filter(|answer| language == Language::Python || answer.rust.is_some())
            .collect();
        let timeout = test_timeout(self.settings.answers);
        let find_skipped =
            |suite| python::skipped_statements(runtimes, submission, suite, timeout, deadline);
        let skipped = &suite.as_ref().map(find_skipped).transpose()?.unwrap_or_default();
        let work = suite.as_ref().map(|suite| Work {
            runtimes,
            submission,
            suite,
            skipped,
            timeout,
            deadline,
        });
        let discretion = lab.materials().folder.map(|_| Discretion::new(submission));
        let runs =
            work.map(|work| self.run(work, &mutants, &others, discretion.as_ref())).transpose()?;

        // A private mutant is worded unlike our reference, so a test that depends on wording or names would
        // kill it unfairly. The runs on restyled right answers show which tests those are.
        let restyled = runs
            .iter()
            .flat_map(|runs| others.iter().zip(&runs.others))
            .filter(|(answer, _)| answer.id.starts_with("other-"));
        let on_restyled: Vec<&runs::Run> = restyled.map(|(_, run)| run).collect();
        let mut grades: Vec<_> = mutants
            .iter()
            .enumerate()
            .map(|(index, mutant)| MutantGrade::of(mutant, index, runs.as_ref(), &on_restyled))
            .collect();
        let (hint, counted) =
            (self.settings.hint, Vec::from_iter(runs.iter().flat_map(SuiteRuns::counted).cloned()));
        for (grade, mutant) in grades.iter_mut().zip(&mutants) {
            if hint == Hint::Test
                && grade.status != MutantStatus::Killed
                && !counted.is_empty()
                && !deadline.has_passed()
            {
                grade.hint = mutant.hint(runtimes, &*self.checker, language);
            }
        }
        // This comes last, so that it takes no time from what earns points.
        let fail_on_own_answer = match (work, &runs) {
            (Some(work), Some(runs)) if !counted.is_empty() => own_answer::failures(work, runs),
            _ => Vec::new(),
        };
        let all_tests = runs.as_ref().map_or(&[][..], |runs| &runs.first.tests);
        let max_score = self.settings.points.unwrap_or(Points::from(grades.len() as f64));
        let worksheet = lab.sets()[0].0;
        let mut grade = TestsGrade {
            cause: counted.is_empty().then(|| why_none_counts(runs.as_ref())),
            score: max_score.share(
                grades.iter().filter(|grade| grade.status == MutantStatus::Killed).count(),
                grades.len(),
            ),
            max_score,
            tests: counted,
            fail_on_own_answer,
            load_error: runs.as_ref().and_then(|runs| runs.first.load_error()),
            set_aside: runs.iter().flat_map(set_aside).collect(),
            notes: runs.iter().flat_map(|runs| too_strict(runs, &others)).collect(),
            predictions: grades
                .iter()
                .filter_map(|grade| grade.prediction(worksheet, all_tests))
                .collect(),
            mutants: grades,
            lab,
            guards_off: runtimes.policy.guards_off(origin),
            out_of_time: runs.is_some_and(|runs| runs.is_cut_short),
            feedback: None,
            hint,
        };
        discretion.iter().for_each(|discretion| discretion.rename(&mut grade));
        Ok(grade)
    }

    fn run(
        &self,
        Work { runtimes, submission, suite, skipped, timeout, deadline }: Work,
        mutants: &[&SuiteMutant],
        others: &[Alternative<()>],
        discretion: Option<&Discretion>,
    ) -> Result<SuiteRuns> {
        let materials = runtimes.lab.materials();
        let reword = &|run: &mut runs::Run| discretion.iter().for_each(|it| it.reword(run));
        let reference =
            &Variant { id: String::new(), python: materials.python_reference.to_owned() };
        let mutants: Vec<_> = mutants.iter().map(|mutant| &mutant.variant).collect();
        let others: Vec<_> = others
            .iter()
            .map(|answer| Variant {
                id: answer.id.to_owned(),
                python: edited(materials.python_reference, answer.python),
            })
            .collect();
        let size = if self.settings.answers.is_parallel {
            thread::available_parallelism().map_or(1, usize::from).min(MOST_RUNNERS)
        } else {
            1
        };
        let unpacked = submission.without_answer(runtimes.lab, suite).unpack()?;
        let (folder, files) = (&unpacked.files(), &suite.files);
        match &suite.kind {
            &SuiteKind::Python { needs_pytest, .. } => {
                let answer = suite.answers.first().map_or("", |answer| &answer.file);
                PythonSuite { folder, files, answer, needs_pytest, skipped }.run(
                    runtimes,
                    deadline,
                    |launch| {
                        Pool::with(
                            size,
                            reference,
                            reword,
                            || PythonRunner::new(&launch, timeout),
                            |pool| SuiteRuns::collect(pool, &mutants, &others),
                        )
                    },
                )
            }
            SuiteKind::Rust { library } => {
                let built = &rust::build(
                    runtimes.suite_builder()?,
                    folder,
                    Tried::Variants(library.as_deref()),
                    files,
                    &unpacked.products(),
                    deadline,
                )?;
                Pool::with(
                    size,
                    reference,
                    reword,
                    || RustRunner { built, timeout, listed: None },
                    |pool| SuiteRuns::collect(pool, &mutants, &others),
                )
            }
        }
    }
}

/// How long one test may run.
pub fn test_timeout(grading::Settings { timeout, time_limit, .. }: grading::Settings) -> Duration {
    let longest = time_limit.map_or(Duration::MAX, |limit| timeout.max(limit / TIME_LIMIT_DIVISOR));
    longest.min(CASES_A_TEST * timeout)
}

fn why_none_counts(runs: Option<&SuiteRuns>) -> String {
    match runs.map(|runs| &runs.first) {
        Some(run) if !run.tests.is_empty() => "no test passes on a correct answer".to_owned(),
        Some(run) if !run.unloaded.is_empty() => "the tests do not load".to_owned(),
        Some(runs::Run { stop: Some((_, why)), .. }) => format!("the tests do not load: {why}"),
        _ => "there are no tests".to_owned(),
    }
}

fn set_aside(runs: &SuiteRuns) -> impl Iterator<Item = Remark> {
    let files = runs
        .first
        .unloaded
        .iter()
        .map(|(file, why)| (file, format!("it does not load with a correct answer: {why}")));
    let tests = runs.set_aside.iter().map(|(test, reason)| (test, reason.clone()));
    files.chain(tests).map(|(test, reason)| Remark { test: test.clone(), reason })
}

fn too_strict(runs: &SuiteRuns, others: &[Alternative<()>]) -> Vec<Remark> {
    let mut notes = Vec::new();
    for test in runs.counted() {
        let rejected =
            others.iter().zip(&runs.others).filter(|(_, run)| run.of(test).0 == Outcome::Failed);
        notes.extend(rejected.map(|(answer, _)| Remark {
            test: test.clone(),
            reason: format!("it rejects a right answer, one that {}", answer.summary),
        }));
    }
    notes
}
