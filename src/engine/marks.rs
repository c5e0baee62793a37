//! How the marks for each step follow from the results of its laws.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::case::Leniency;
use super::finding::Finding;
use super::grading::results::{LawResult, Results, StepResult};
use super::materials::Language;
use super::points::Points;
use super::stored::{self, Name};

/// What a course gives marks for.
#[derive(Clone, Default)]
pub struct MarkScheme {
    /// For each step that is graded, in order.
    pub points: Vec<Points>,
    /// Whether a leniency with no ruling counts.
    pub is_strict: bool,
    pub rulings: BTreeMap<&'static str, Ruling>,
    /// By law, where the course differs from the lab.
    pub prices: BTreeMap<&'static str, Price>,
    /// If one of these laws does not hold, the total is at most `cap_percent` of the maximum.
    pub must_pass: Vec<&'static str>,
    pub cap_percent: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub kind: Option<LawKind>,
    /// How many laws of its kind it counts as.
    pub weight: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LawKind {
    Core,
    Detail,
}

impl LawKind {
    /// How much of what a step has left is still left once such a law is broken.
    fn kept(self) -> f64 {
        if self == LawKind::Core { 0.5 } else { 0.85 }
    }
}

/// What becomes of an answer that relies on a leniency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Ignore,
    Note,
    Count,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StepGrade {
    pub step: u8,
    #[serde(deserialize_with = "stored::name")]
    pub function: Name,
    pub score: Points,
    pub max_score: Points,
    pub blocked_by: Option<u8>,
    pub findings: Vec<Finding>,
    /// Leniencies that were taken, and cost nothing.
    pub notes: Vec<Finding>,
    pub laws: Vec<LawGrade>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LawGrade {
    #[serde(deserialize_with = "stored::name")]
    pub law: Name,
    pub status: LawStatus,
    /// Some stored marks have none.
    pub kind: Option<LawKind>,
    /// The costs in a step add up to what the step lost.
    #[serde(default)]
    pub cost: Points,
    /// Why a law that was not reached was not.
    #[serde(default)]
    pub out_of_time: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LawStatus {
    Held,
    Broken,
    /// An earlier step's fault, or the language, left no case to try. It costs nothing.
    Excused,
    /// This step's own fault, or the time limit, left no case to try.
    NotReached,
}

/// A limit on the total, because laws that must pass did not.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cap {
    pub laws: Vec<String>,
    pub score: Points,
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

    pub fn cap(&self, steps: &[StepGrade], max_score: Points) -> Option<Cap> {
        // An answer that was not run has no laws at all.
        let has_passed = |name: &str| {
            steps.iter().flat_map(|step| &step.laws).any(|law| law.law == name && !law.is_lost())
        };
        let failed = self.must_pass.iter().filter(|name| !has_passed(name));
        let laws: Vec<_> = failed.map(|name| (*name).to_owned()).collect();
        (!laws.is_empty()).then(|| Cap { laws, score: max_score.scaled(self.cap_percent / 100.0) })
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
        let mut counted = Vec::new();
        for law in &step.laws {
            match law.leniency.map_or(Ruling::Count, |leniency| self.ruling(leniency, language)) {
                Ruling::Ignore => {}
                Ruling::Note => grade.notes.extend(Finding::of_law(law, language)),
                Ruling::Count => counted.push(law),
            }
        }
        let law_grade = |law: &&LawResult| LawGrade {
            law: law.name,
            status: status(law, step, earns_nothing),
            kind: Some(self.kind(law)),
            cost: Points::default(),
            out_of_time: law.is_out_of_time,
        };
        grade.laws = counted.iter().map(law_grade).collect();
        let shares = self.priced_shares(&counted, &grade.laws, points);
        grade.score = points;
        for (index, left) in shares {
            (grade.laws[index].cost, grade.score) = (grade.score - left, left);
        }
        for (law, LawGrade { cost, .. }) in counted.iter().zip(&grade.laws) {
            let is_free = *cost == Points::default();
            let has_paid = |other: &&LawGrade| {
                is_free
                    && other.status == LawStatus::Broken
                    && other.cost > *cost
                    && law.also_breaks.contains(&other.law)
            };
            let charged_to = grade.laws.iter().find(has_paid).map(|other| other.law.to_owned());
            let finding = Finding::of_law(law, language);
            grade.findings.extend(finding.map(|finding| Finding {
                cost: *cost,
                charged_to,
                ..finding
            }));
        }
        grade
    }

    fn kind(&self, law: &LawResult) -> LawKind {
        let own = if law.is_core { LawKind::Core } else { LawKind::Detail };
        self.prices.get(law.name).and_then(|price| price.kind).unwrap_or(own)
    }

    /// Each law that is charged for, by its index, with what the step has left after it.
    fn priced_shares(
        &self,
        laws: &[&LawResult],
        grades: &[LawGrade],
        points: Points,
    ) -> Vec<(usize, Points)> {
        let kept = |index: usize| {
            let law = laws[index];
            // What the step's own fault hides is not a second fault, so it costs as a detail.
            let is_hidden = !law.is_broken() && !law.is_out_of_time;
            let kind = if is_hidden { LawKind::Detail } else { self.kind(law) };
            let weight = self.prices.get(law.name).and_then(|price| price.weight).unwrap_or(1.0);
            let forfeits = law.forfeits && law.is_broken() && !self.prices.contains_key(law.name);
            if index == 0 || forfeits { 0.0 } else { kind.kept().powf(weight) }
        };
        let mut lost: Vec<_> = (0..laws.len()).filter(|index| grades[*index].is_lost()).collect();
        lost.sort_by_key(|index| laws[*index].is_incidental);
        lost.sort_by(|left, right| kept(*left).total_cmp(&kept(*right)));
        let (mut charged, mut share) = (Vec::<(usize, Points)>::new(), 1.0);
        for index in lost {
            let is_paid_for = |(other, _): &(usize, Points)| {
                laws[*other].is_broken() && laws[index].also_breaks.contains(&laws[*other].name)
            };
            if !charged.iter().any(is_paid_for) {
                share *= kept(index);
                charged.push((index, points.scaled(share)));
            }
        }
        charged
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
        None if earns_nothing || law.is_out_of_time => LawStatus::NotReached,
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

impl LawGrade {
    pub fn is_lost(&self) -> bool {
        matches!(self.status, LawStatus::Broken | LawStatus::NotReached)
    }
}
