//! How the marks for each step follow from the results of its laws.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::case::Leniency;
use super::evidence::Evidence;
use super::grading::results::{LawResult, Results, StepResult};
use super::materials::Language;
use super::points::Points;

/// What a course gives marks for.
#[derive(Clone)]
pub struct MarkScheme {
    /// For each step that is graded, in order.
    pub points: Vec<Points>,
    /// Whether a leniency with no ruling counts.
    pub is_strict: bool,
    pub rulings: BTreeMap<&'static str, Ruling>,
}

/// What becomes of an answer that relies on a leniency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Ignore,
    Note,
    Count,
}

#[derive(Clone, Serialize)]
pub struct StepGrade {
    pub step: u8,
    pub function: &'static str,
    pub score: Points,
    pub max_score: Points,
    pub blocked_by: Option<u8>,
    pub findings: Vec<Finding>,
    /// Leniencies that were taken, and cost nothing.
    pub notes: Vec<Finding>,
    pub laws: Vec<LawGrade>,
}

/// A broken law, as a student is told of it.
#[derive(Clone, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Where in the student's own source the error was raised.
    pub at: Option<String>,
    /// The counterexample as a test in the student's language.
    pub test: Option<String>,
    pub repeats: bool,
}

#[derive(Clone, Serialize)]
pub struct LawGrade {
    pub law: &'static str,
    pub status: LawStatus,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LawStatus {
    Held,
    Broken,
    /// An earlier step's fault, or the language, left no case to try. It costs nothing.
    Excused,
    /// This step's own fault left no case to try. It earns nothing.
    NotReached,
}

impl MarkScheme {
    pub fn ruling(&self, leniency: Leniency, language: Language) -> Ruling {
        let counts = self.is_strict || (language == Language::Python && !leniency.covers_python);
        let usual = if counts { Ruling::Count } else { Ruling::Note };
        self.rulings.get(leniency.name).copied().unwrap_or(usual)
    }

    pub fn mark(&self, steps: &[StepResult], language: Language) -> Vec<StepGrade> {
        let mark = |(step, points): (&StepResult, &Points)| {
            // A step that is itself blocked is not the one to mend.
            let root = |first: u8| blocker(&steps[usize::from(first) - 1], steps).unwrap_or(first);
            self.mark_step(step, *points, blocker(step, steps).map(root), language)
        };
        steps.iter().zip(&self.points).map(mark).collect()
    }

    fn mark_step(
        &self,
        step: &StepResult,
        points: Points,
        blocked_by: Option<u8>,
        language: Language,
    ) -> StepGrade {
        let mut grade =
            StepGrade { blocked_by, ..StepGrade::empty(step.number, step.function, points) };
        let earns_nothing = step.is_unfinished() || blocked_by.is_some();
        for law in &step.laws {
            let finding = law.evidence.as_ref().map(|evidence| Finding {
                repeats: !law.is_flaky,
                ..Finding::of(evidence, law.name, language)
            });
            match law.leniency.map_or(Ruling::Count, |leniency| self.ruling(leniency, language)) {
                Ruling::Ignore => {}
                Ruling::Note => grade.notes.extend(finding),
                Ruling::Count => {
                    grade.findings.extend(finding);
                    grade
                        .laws
                        .push(LawGrade { law: law.name, status: status(law, step, earns_nothing) });
                }
            }
        }
        let earned = grade
            .laws
            .iter()
            .filter(|law| matches!(law.status, LawStatus::Held | LawStatus::Excused));
        grade.score = points.share(earned.count(), grade.laws.len());
        grade
    }
}

/// The step that keeps this one from showing anything: it hides the simplest law, or it is
/// unfinished and hides an essential one.
fn blocker(step: &StepResult, steps: &[StepResult]) -> Option<u8> {
    let unseen = step.laws.iter().filter(|law| law.is_essential && law.is_unseen());
    let is_unfinished =
        |number: &u8| steps.iter().any(|other| other.number == *number && other.is_unfinished());
    step.blocked_by().or(unseen.filter_map(|law| law.hidden_by).find(is_unfinished))
}

fn status(law: &LawResult, step: &StepResult, earns_nothing: bool) -> LawStatus {
    match law.evidence {
        Some(_) => LawStatus::Broken,
        None if earns_nothing => LawStatus::NotReached,
        None if law.is_checked => LawStatus::Held,
        None if law.hidden_by == Some(step.number) && step.has_fault() => LawStatus::NotReached,
        None => LawStatus::Excused,
    }
}

/// What a student is told besides the marks.
pub fn notes(results: &Results) -> Vec<String> {
    let from_worker = results.notes.iter().take(10).map(|note| format!("{note:.200}"));
    let of_step = |&StepResult { function, is_missing, was_too_slow, .. }| {
        let missing = is_missing.then(|| format!("There is no function named {function}."));
        let slow = || format!("{function} is so slow that some of its cases were left out.");
        missing.into_iter().chain(was_too_slow.then(slow))
    };
    from_worker.chain(results.steps.iter().flat_map(of_step)).collect()
}

impl StepGrade {
    pub fn empty(step: u8, function: &'static str, max_score: Points) -> StepGrade {
        StepGrade {
            step,
            function,
            score: Points::default(),
            max_score,
            blocked_by: None,
            findings: Vec::new(),
            notes: Vec::new(),
            laws: Vec::new(),
        }
    }

    pub fn laws_that_are(&self, status: LawStatus) -> Vec<&LawGrade> {
        self.laws.iter().filter(|law| law.status == status).collect()
    }
}

impl Finding {
    /// `name` is for its test.
    pub fn of(evidence: &Evidence, name: &str, language: Language) -> Finding {
        Finding {
            at: evidence
                .raised_at
                .as_ref()
                .map(|at| format!("{:.200}", at.trim_start_matches("./"))),
            test: language.test_style().and_then(|style| evidence.test(style, name)),
            evidence: evidence.clone(),
            repeats: true,
        }
    }
}
