//! A suite's grade, and how it follows from a trial.

use std::collections::BTreeMap;

use serde::Serialize;

use super::mutants::Target;
use super::trial::{Run, Trial};
use crate::grade::marks::Fault;
use crate::grade::points::Points;
use crate::grade::rubric::Hint;
use crate::mutations::Set;
use crate::sandbox::Guard;
use crate::worker::suite::Outcome;

#[derive(Clone, Serialize)]
pub struct TestsGrade {
    /// Why no test could be run.
    pub cause: Option<String>,
    pub score: Points,
    pub max_score: Points,
    /// The tests that count.
    pub tests: Vec<String>,
    pub set_aside: Vec<Remark>,
    /// Tests that count, and reject a right answer.
    pub notes: Vec<Remark>,
    pub mutants: Vec<MutantGrade>,
    pub predictions: Vec<Prediction>,
    pub guards_off: Vec<Guard>,
    #[serde(skip)]
    pub hint: Hint,
}

#[derive(Clone, Serialize)]
pub struct Remark {
    pub test: String,
    pub reason: String,
}

#[derive(Clone, Serialize)]
pub struct MutantGrade {
    pub id: String,
    pub set: &'static str,
    pub step: Option<u8>,
    pub status: Fate,
    pub killed_by: Vec<String>,
    /// Tests that did not pass on it, and did not kill it.
    pub inconclusive: BTreeMap<String, Fate>,
    /// What the first hang or crash was.
    pub cause: Option<String>,
    #[serde(skip)]
    pub summary: String,
    #[serde(skip)]
    pub source: String,
    /// For a survivor, if the rubric allows it.
    pub hint: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Killed,
    Hung,
    Crashed,
    Flaky,
    Survived,
}

#[derive(Clone, Serialize)]
pub struct Prediction {
    pub mutant: String,
    pub test: String,
    pub held: bool,
}

impl Fate {
    pub fn name(self) -> &'static str {
        ["killed", "hung", "crashed", "flaky", "survived"][self as usize]
    }
}

impl MutantGrade {
    /// `index` is the target's place in `trial`.
    pub fn of(
        target: &Target,
        index: usize,
        trial: Option<&Trial>,
        restyled: &[&Run],
    ) -> MutantGrade {
        let fates = trial.into_iter().flat_map(|trial| {
            let fate = move |test: &str| match trial.outcome(index, test) {
                _ if target.set.is_none()
                    && restyled.iter().any(|run| run.of(test).0 != Outcome::Passed) =>
                {
                    Fate::Survived
                }
                Some(Outcome::Failed) => Fate::Killed,
                Some(Outcome::Passed | Outcome::Skipped | Outcome::NotRun) => Fate::Survived,
                Some(Outcome::Hung) => Fate::Hung,
                Some(Outcome::Crashed) => Fate::Crashed,
                None => Fate::Flaky,
            };
            trial.counted().into_iter().map(move |test| (test.clone(), fate(test)))
        });
        let (kills, inconclusive): (Vec<_>, Vec<_>) = fates
            .filter(|(_, fate)| *fate != Fate::Survived)
            .partition(|(_, fate)| *fate == Fate::Killed);
        let stopped = inconclusive.iter().find(|(_, fate)| *fate != Fate::Flaky);
        MutantGrade {
            cause: trial.zip(stopped).map(|(trial, (test, _))| {
                trial.runs[index][0].of(test).1.chars().take(300).collect()
            }),
            id: target.variant.id.clone(),
            set: target.set.map_or("private", Set::name),
            step: target.step,
            status: kills
                .iter()
                .chain(&inconclusive)
                .map(|(_, fate)| *fate)
                .min()
                .unwrap_or(Fate::Survived),
            killed_by: kills.into_iter().map(|(test, _)| test).collect(),
            inconclusive: inconclusive.into_iter().collect(),
            summary: target.summary.clone(),
            source: target.variant.python.clone(),
            hint: None,
        }
    }

    /// A test that is named after a worksheet mutant predicts what reveals it.
    pub fn prediction(&self, tests: &[String]) -> Option<Prediction> {
        let name = self.id.replace('-', "_");
        let named = tests
            .iter()
            .filter(|test| test.rsplit("::").next().is_some_and(|own| own.contains(&name)));
        let test = named
            .rev()
            .max_by_key(|test| self.killed_by.contains(test))
            .filter(|_| self.set == Set::Worksheet.name())?;
        Some(Prediction {
            mutant: self.id.clone(),
            test: test.clone(),
            held: self.killed_by.contains(test),
        })
    }
}

impl TestsGrade {
    pub fn survivors(&self) -> impl Iterator<Item = &MutantGrade> {
        self.mutants.iter().filter(|mutant| mutant.status != Fate::Killed)
    }

    pub fn killed(&self) -> usize {
        self.mutants.len() - self.survivors().count()
    }
}
