//! A grade, and how it follows from what an exam recorded.

use serde::Serialize;

use super::examine::{Exam, Tally};
use super::points::Points;
use super::rubric::{Rubric, Ruling};
use super::tests::marks::TestsGrade;
use crate::case::Outcome;
use crate::hunt::Finding;
use crate::hunt::evidence::Evidence;
use crate::law::{Step, place};
use crate::sandbox::Guard;
use crate::script::{self, Python, Rust};
use crate::submission::{Language, WrittenAnswer};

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

#[derive(Clone, Serialize)]
pub struct StepGrade {
    pub step: u8,
    pub function: &'static str,
    pub score: Points,
    pub max_score: Points,
    pub blocked_by: Option<u8>,
    /// That step's function.
    #[serde(skip)]
    pub blocker: Option<&'static str>,
    pub findings: Vec<Fault>,
    /// Leniencies that were taken, and cost nothing.
    pub notes: Vec<Fault>,
    pub laws: Vec<LawGrade>,
}

#[derive(Clone, Serialize)]
pub struct Fault {
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Where in the student's own source the error was raised.
    pub at: Option<String>,
    /// The witness as a test in the student's language.
    pub test: Option<String>,
    pub repeats: bool,
    #[serde(skip)]
    pub finding: Box<Finding>,
}

#[derive(Clone, Serialize)]
pub struct LawGrade {
    pub law: &'static str,
    pub status: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Held,
    Broken,
    /// An earlier step's fault, or the language, left no case to try. It costs nothing.
    Excused,
    /// This step's own fault left no case to try. It earns nothing.
    NotReached,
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

    pub fn ungraded(rubric: &Rubric, status: Status, cause: String) -> Grade {
        let steps = rubric.steps().map(|step| StepGrade::empty(step, rubric));
        let grade = Grade { status, cause: Some(cause), ..Grade::of(steps.collect()) };
        Grade {
            max_score: [grade.max_score, Points::from(rubric.tests.points)].into_iter().sum(),
            ..grade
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

    pub fn findings(&self) -> impl Iterator<Item = &Fault> {
        self.steps.iter().flat_map(|step| &step.findings)
    }
}

impl StepGrade {
    fn empty(step: &Step, rubric: &Rubric) -> StepGrade {
        StepGrade {
            step: place(step.number),
            function: step.function,
            score: Points::default(),
            max_score: rubric.points(step),
            blocked_by: None,
            blocker: None,
            findings: Vec::new(),
            notes: Vec::new(),
            laws: Vec::new(),
        }
    }

    pub fn of(exam: &Exam, rubric: &Rubric, language: Language) -> StepGrade {
        let mut grade = StepGrade {
            blocked_by: exam.blocked_by().map(place),
            ..StepGrade::empty(exam.step, rubric)
        };
        let earns_nothing = exam.has_failed() || grade.blocked_by.is_some();
        for tally in &exam.laws {
            let ruling = |leniency| rubric.ruling(leniency, language == Language::Python);
            let fault = tally
                .finding
                .as_ref()
                .map(|finding| Fault::of(finding, tally.law.name, tally.repeats, language));
            match tally.law.leniency.map_or(Ruling::Count, ruling) {
                Ruling::Ignore => {}
                Ruling::Note => grade.notes.extend(fault),
                Ruling::Count => {
                    grade.findings.extend(fault);
                    let status = standing(tally, exam, earns_nothing);
                    grade.laws.push(LawGrade { law: tally.law.name, status });
                }
            }
        }
        let earned = grade
            .laws
            .iter()
            .filter(|law| matches!(law.status, Standing::Held | Standing::Excused));
        grade.score = grade.max_score.share(earned.count(), grade.laws.len());
        grade
    }

    pub fn laws_that_are(&self, status: Standing) -> Vec<&LawGrade> {
        self.laws.iter().filter(|law| law.status == status).collect()
    }
}

fn standing(tally: &Tally, exam: &Exam, earns_nothing: bool) -> Standing {
    match tally.finding {
        Some(_) => Standing::Broken,
        None if earns_nothing => Standing::NotReached,
        None if tally.is_checked => Standing::Held,
        None if tally.hidden_by == Some(tally.law.step) && exam.has_fault() => Standing::NotReached,
        None => Standing::Excused,
    }
}

impl Fault {
    /// `name` is for its test.
    pub fn of(finding: &Finding, name: &str, repeats: bool, language: Language) -> Fault {
        let at = match &finding.trace[finding.flaw.index].outcome {
            Outcome::Raised(raised) => raised.at.as_deref(),
            _ => None,
        };
        let test = match language {
            Language::Python => Some(script::test(&Python, name, finding)),
            Language::Rust => Some(script::test(&Rust::of_starter(), name, finding)),
            Language::Other => None,
        };
        let at = at.map(|at| at.trim_start_matches("./").chars().take(200).collect());
        Fault {
            evidence: Evidence::of(finding),
            at,
            test,
            repeats,
            finding: Box::new(finding.clone()),
        }
    }
}
