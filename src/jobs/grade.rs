//! Grades a submission: finds the answer, starts a worker, checks the laws and gives marks.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::grade_tests::SuiteGrader;
use super::grade_tests::marks::TestsGrade;
use crate::engine::grading::{Checker, Settings};
use crate::engine::marks::{self, Finding, MarkScheme, StepGrade};
use crate::engine::materials::Language;
use crate::engine::points::Points;
use crate::engine::runtimes::Runtimes;
use crate::engine::sandbox::Guard;
use crate::engine::submission::{Submission, WrittenAnswer};
use crate::engine::worker::Launch;
use crate::engine::worker::rust::BuildFailure;

pub struct Grader {
    pub runtimes: Runtimes,
    scheme: MarkScheme,
    checker: Box<dyn Checker>,
    /// Set if a student's own tests earn points too.
    suites: Option<SuiteGrader>,
}

#[derive(Clone, Serialize)]
pub struct Grade {
    pub status: Status,
    /// Why it was not graded.
    pub cause: Option<String>,
    pub file: Option<String>,
    pub language: Option<Language>,
    pub score: Points,
    pub max_score: Points,
    pub steps: Vec<StepGrade>,
    /// If the rubric gives points for them.
    pub tests: Option<TestsGrade>,
    pub notes: Vec<String>,
    pub guards_off: Vec<Guard>,
    pub written_answers: Vec<WrittenAnswer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Graded,
    LoadFailed,
    BuildFailed,
    NoAnswer,
    /// The upload was not opened.
    Refused,
    /// Through no fault of the student's.
    Error,
}

impl Grader {
    pub fn new(
        runtimes: Runtimes,
        settings: Settings,
        scheme: MarkScheme,
        suites: Option<SuiteGrader>,
    ) -> Grader {
        Grader { checker: runtimes.lab.checker(settings), runtimes, scheme, suites }
    }

    /// `origin` is where this submission lies among the others. An error is not the student's.
    pub fn grade(&self, submission: &Submission, origin: &Path) -> Result<Grade> {
        let unpacked = submission.unpack()?;
        let (mut grades, mut scores) = (Vec::new(), Vec::new());
        for answer in submission.answers(self.runtimes.lab, self.runtimes.command.is_some()) {
            let grade = match self.runtimes.launch(&unpacked, &answer)? {
                Ok(launch) => self.grade_answer(&launch, answer.language, origin)?,
                Err(BuildFailure(errors)) => self.ungraded(Status::BuildFailed, errors),
            };
            scores.push(format!("{} ({})", answer.file, grade.score));
            grades.push(Grade {
                file: Some(answer.file),
                language: Some(answer.language),
                ..grade
            });
        }
        let best = grades
            .into_iter()
            .rev()
            .max_by_key(|grade| (grade.score, grade.status == Status::Graded));
        let mut grade = best.unwrap_or_else(|| match submission.damage.clone() {
            Some(damage) => self.ungraded(Status::Refused, damage),
            None => self.ungraded(Status::NoAnswer, submission.why_no_answer()),
        });
        if scores.len() > 1 {
            grade.notes.push(format!(
                "More than one file could be the answer, and the best counts: {}.",
                scores.join(", ")
            ));
        }
        grade.written_answers = submission.written_answers();
        Ok(match &self.suites {
            Some(suites) => grade.with_tests(suites.grade(&self.runtimes, submission, origin)?),
            None => grade,
        })
    }

    pub fn grade_answer(
        &self,
        launch: &Launch,
        language: Language,
        origin: &Path,
    ) -> Result<Grade> {
        let grade = match self.checker.check(launch, language) {
            Ok(results) => Grade {
                notes: marks::notes(&results),
                ..Grade::of(self.scheme.mark(&results.steps, language))
            },
            Err(error) if error.is_the_answers_fault() => {
                self.ungraded(Status::LoadFailed, error.to_string())
            }
            Err(error) => return Err(error.into_error()),
        };
        Ok(Grade {
            language: Some(language),
            guards_off: launch.policy.guards_off(origin),
            ..grade
        })
    }

    pub fn ungraded(&self, status: Status, cause: String) -> Grade {
        let steps = self.runtimes.lab.steps().into_iter().zip(&self.scheme.points);
        let steps =
            steps.map(|(step, points)| StepGrade::empty(step.number, step.function, *points));
        let grade = Grade { status, cause: Some(cause), ..Grade::of(steps.collect()) };
        let for_tests = self.suites.iter().filter_map(|suites| suites.settings.points);
        Grade { max_score: for_tests.chain([grade.max_score]).sum(), ..grade }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Graded => "graded",
            Status::LoadFailed => "load-failed",
            Status::BuildFailed => "build-failed",
            Status::NoAnswer => "no-answer",
            Status::Refused => "refused",
            Status::Error => "error",
        }
    }

    /// Whether the score says anything of the student's work.
    pub fn is_a_mark(self) -> bool {
        !matches!(self, Status::Refused | Status::Error)
    }
}

impl Grade {
    pub fn of(steps: Vec<StepGrade>) -> Grade {
        Grade {
            status: Status::Graded,
            cause: None,
            file: None,
            language: None,
            score: steps.iter().map(|step| step.score).sum(),
            max_score: steps.iter().map(|step| step.max_score).sum(),
            steps,
            tests: None,
            notes: Vec::new(),
            guards_off: Vec::new(),
            written_answers: Vec::new(),
        }
    }

    pub fn with_tests(self, tests: TestsGrade) -> Grade {
        let score = self.steps.iter().map(|step| step.score).chain([tests.score]).sum();
        let max_score = self.steps.iter().map(|step| step.max_score).chain([tests.max_score]).sum();
        Grade { score, max_score, tests: Some(tests), ..self }
    }

    pub fn percent(&self) -> f64 {
        self.score.percent_of(self.max_score)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.steps.iter().flat_map(|step| &step.findings)
    }
}
