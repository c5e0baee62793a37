//! One submission's grade: its parts, their total, and whether that is final.

use serde::{Deserialize, Serialize};

use crate::engine::finding::Finding;
use crate::engine::marks::{Cap, MarkScheme, StepGrade};
use crate::engine::materials::Language;
use crate::engine::points::Points;
use crate::engine::sandbox::Guard;
use crate::engine::submission::{Answer, WrittenAnswer};
use crate::jobs::checks::CheckGrade;
use crate::jobs::grade_tests::marks::TestsGrade;

pub(super) const OUT_OF_TIME: &str = "the time for grading ran out";
pub(super) const TESTS_NOT_RUN: &str = "the grader could not run the tests";

#[derive(Clone, Serialize, Deserialize)]
pub struct Grade {
    pub status: Status,
    /// Why it was not graded.
    pub cause: Option<String>,
    /// Why the score may not be the student's, and so is in no import file.
    #[serde(default)]
    pub held: Option<String>,
    /// Set for a lab that is a folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lab: Option<LabVersion>,
    pub file: Option<String>,
    pub language: Option<Language>,
    pub score: Points,
    pub max_score: Points,
    /// Set if a law that must pass did not.
    pub cap: Option<Cap>,
    pub steps: Vec<StepGrade>,
    /// If the rubric gives points for them.
    pub tests: Option<TestsGrade>,
    /// The course's own.
    #[serde(default)]
    pub checks: Vec<CheckGrade>,
    pub notes: Vec<String>,
    pub guards_off: Vec<Guard>,
    pub written_answers: Vec<WrittenAnswer>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LabVersion {
    pub name: String,
    pub version: String,
    /// The cases were a handout's, so the score is no mark.
    pub practice: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Someone on the roster handed nothing in.
    Missing,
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
            Status::Missing => "missing",
        }
    }

    /// Whether the score says anything of the student's work.
    pub fn is_a_mark(self) -> bool {
        !matches!(self, Status::Refused | Status::Error | Status::Missing)
    }
}

impl Grade {
    pub fn of(steps: Vec<StepGrade>) -> Grade {
        Grade {
            status: Status::Graded,
            cause: None,
            held: None,
            lab: None,
            file: None,
            language: None,
            score: steps.iter().map(|step| step.score).sum(),
            max_score: steps.iter().map(|step| step.max_score).sum(),
            cap: None,
            steps,
            tests: None,
            checks: Vec::new(),
            notes: Vec::new(),
            guards_off: Vec::new(),
            written_answers: Vec::new(),
        }
    }

    /// Adds up the steps, the tests and the checks, and applies the cap. The tests are worth
    /// `for_tests` even if they were not run.
    pub fn totalled(self, for_tests: Points, scheme: &MarkScheme) -> Grade {
        let steps = self.steps.iter().map(|step| (step.score, step.max_score));
        let checks = self.checks.iter().map(|check| (check.score, check.max_score));
        let tests = (self.tests.iter().map(|tests| tests.score).sum(), for_tests);
        let parts = steps.chain(checks).chain([tests]);
        let earned: Points = parts.clone().map(|(score, _)| score).sum();
        let max_score = parts.map(|(_, max_score)| max_score).sum();
        let cap = scheme.cap(&self.steps, max_score);
        let score = cap.as_ref().map_or(earned, |cap| earned.min(cap.score));
        Grade { score, max_score, cap, ..self }.held_if_incomplete()
    }

    /// The file that was graded.
    pub fn answer(&self) -> Option<Answer> {
        Some(Answer { file: self.file.clone()?, language: self.language? })
    }

    pub(super) fn with_note(mut self, note: &str) -> Grade {
        self.notes.push(note.to_owned());
        self
    }

    /// The first cause is the one that is told.
    pub(super) fn held_for(self, cause: Option<String>) -> Grade {
        Grade { held: self.held.or(cause), ..self }
    }

    pub fn held_if_incomplete(self) -> Grade {
        let cause = self.unmarked_part();
        self.held_for(cause)
    }

    /// Whether its score may go into a gradebook.
    pub fn is_final(&self) -> bool {
        self.status.is_a_mark() && self.held.is_none()
    }

    pub fn is_perfect(&self) -> bool {
        self.score >= self.max_score
    }

    /// Why some part of it has no sure score, if one has none.
    pub(super) fn unmarked_part(&self) -> Option<String> {
        if self.status == Status::Error {
            return Some(self.cause.iter().flat_map(|cause| cause.lines()).take(1).collect());
        }
        if self.tests.as_ref().is_some_and(|tests| tests.mutants.is_empty()) {
            return Some(TESTS_NOT_RUN.to_owned());
        }
        let is_untried = self.steps.iter().flat_map(|step| &step.laws).any(|law| law.out_of_time);
        let is_cut_short = |tests: &TestsGrade| tests.out_of_time && tests.score < tests.max_score;
        if is_untried || self.tests.as_ref().is_some_and(is_cut_short) {
            return Some(OUT_OF_TIME.to_owned());
        }
        let check = self.checks.iter().find(|check| check.is_unmarked)?;
        Some(format!(
            "the check {} could not be run: {}",
            check.name,
            check.cause.as_deref().unwrap_or(OUT_OF_TIME)
        ))
    }

    pub fn percent(&self) -> f64 {
        self.score.percent_of(self.max_score)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.steps.iter().flat_map(|step| &step.findings)
    }
}
