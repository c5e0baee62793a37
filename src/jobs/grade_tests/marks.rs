//! A suite's grade, and how it follows from its runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::mutants::SuiteMutant;
use super::runs::{Run, SuiteRuns};
use crate::engine::finding::Finding;
use crate::engine::lab::AnyLab;
use crate::engine::points::Points;
use crate::engine::sandbox::Guard;
use crate::engine::stored::{self, Name};
use crate::engine::worker::suite::Outcome;

#[derive(Clone, Serialize, Deserialize)]
pub struct TestsGrade {
    /// Why no test could be run.
    pub cause: Option<String>,
    pub score: Points,
    pub max_score: Points,
    /// The tests that count.
    pub tests: Vec<String>,
    pub set_aside: Vec<Remark>,
    /// Tests that count, and do not pass on the student's own answer.
    #[serde(default)]
    pub fail_on_own_answer: Vec<Remark>,
    /// Set if some of the tests do not load with a correct answer.
    #[serde(default)]
    pub load_error: Option<String>,
    /// Tests that count, and reject a right answer.
    pub notes: Vec<Remark>,
    pub mutants: Vec<MutantGrade>,
    pub predictions: Vec<Prediction>,
    pub guards_off: Vec<Guard>,
    /// The time ran out, and only the kills seen by then count.
    #[serde(default)]
    pub out_of_time: bool,
    /// What the student is told. It is stored because `hint` and `lab`, which it is made from, are not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feedback: Option<String>,
    #[serde(skip)]
    pub hint: Hint,
    #[serde(skip, default = "any_lab")]
    pub lab: &'static dyn AnyLab,
}

fn any_lab() -> &'static dyn AnyLab {
    crate::labs::LABS[0]
}

/// How much a student is told of a mutant that survived.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Hint {
    #[default]
    Count,
    Step,
    Name,
    Fragment,
    Test,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Remark {
    pub test: String,
    pub reason: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MutantGrade {
    pub id: String,
    #[serde(deserialize_with = "stored::name")]
    pub set: Name,
    pub step: Option<u8>,
    pub status: MutantStatus,
    pub killed_by: Vec<String>,
    /// Tests that hung, crashed or were flaky on this mutant, and so did not kill it.
    pub inconclusive: BTreeMap<String, MutantStatus>,
    /// What the first hang or crash was.
    pub cause: Option<String>,
    #[serde(skip)]
    pub summary: String,
    #[serde(skip)]
    pub source: String,
    /// A counterexample for a mutant that survived, if the rubric allows hints.
    pub hint: Option<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MutantStatus {
    Killed,
    Hung,
    Crashed,
    Flaky,
    Survived,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Prediction {
    pub mutant: String,
    pub test: String,
    pub held: bool,
}

impl MutantStatus {
    pub fn name(self) -> &'static str {
        ["killed", "hung", "crashed", "flaky", "survived"][self as usize]
    }
}

impl MutantGrade {
    /// `index` is the mutant's place in `runs`.
    pub fn of(
        mutant: &SuiteMutant,
        index: usize,
        runs: Option<&SuiteRuns>,
        restyled: &[&Run],
    ) -> MutantGrade {
        let statuses = runs.into_iter().flat_map(|runs| {
            let status = move |test: &str| match runs.outcome(index, test) {
                _ if mutant.set.is_none()
                    && restyled.iter().any(|run| run.of(test).0 != Outcome::Passed) =>
                {
                    MutantStatus::Survived
                }
                Some(Outcome::Failed) => MutantStatus::Killed,
                Some(Outcome::Passed | Outcome::Skipped | Outcome::NotRun | Outcome::OutOfTime) => {
                    MutantStatus::Survived
                }
                Some(Outcome::Hung) => MutantStatus::Hung,
                Some(Outcome::Crashed) => MutantStatus::Crashed,
                None => MutantStatus::Flaky,
            };
            runs.counted().into_iter().map(move |test| (test.clone(), status(test)))
        });
        let (kills, inconclusive): (Vec<_>, Vec<_>) = statuses
            .filter(|(_, status)| *status != MutantStatus::Survived)
            .partition(|(_, status)| *status == MutantStatus::Killed);
        let stopped = inconclusive.iter().find(|(_, status)| *status != MutantStatus::Flaky);
        MutantGrade {
            cause: runs.zip(stopped).map(|(runs, (test, _))| {
                runs.on_mutants[index][0].of(test).1.chars().take(300).collect()
            }),
            id: mutant.variant.id.clone(),
            set: mutant.set.unwrap_or("private"),
            step: mutant.step,
            status: kills
                .iter()
                .chain(&inconclusive)
                .map(|(_, status)| *status)
                .min()
                .unwrap_or(MutantStatus::Survived),
            killed_by: kills.into_iter().map(|(test, _)| test).collect(),
            inconclusive: inconclusive.into_iter().collect(),
            summary: mutant.summary.clone(),
            source: mutant.variant.python.clone(),
            hint: None,
        }
    }

    /// A test that is named after a worksheet mutant predicts what reveals it.
    pub fn prediction(&self, worksheet: &str, tests: &[String]) -> Option<Prediction> {
        let name = self.id.replace('-', "_");
        let named = tests
            .iter()
            .filter(|test| test.rsplit("::").next().is_some_and(|own| own.contains(&name)));
        let test = named
            .rev()
            .max_by_key(|test| self.killed_by.contains(test))
            .filter(|_| self.set == worksheet)?;
        Some(Prediction {
            mutant: self.id.clone(),
            test: test.clone(),
            held: self.killed_by.contains(test),
        })
    }
}

impl TestsGrade {
    /// With no test, no mutant and no points.
    pub fn empty(lab: &'static dyn AnyLab) -> TestsGrade {
        let (cause, score, max_score, tests, set_aside, fail_on_own_answer, load_error) =
            Default::default();
        let (notes, mutants, predictions, guards_off, out_of_time, feedback, hint) =
            Default::default();
        TestsGrade {
            cause,
            score,
            max_score,
            tests,
            set_aside,
            fail_on_own_answer,
            load_error,
            notes,
            mutants,
            predictions,
            guards_off,
            out_of_time,
            feedback,
            hint,
            lab,
        }
    }

    pub fn survivors(&self) -> impl Iterator<Item = &MutantGrade> {
        self.mutants.iter().filter(|mutant| mutant.status != MutantStatus::Killed)
    }

    pub fn killed(&self) -> usize {
        self.mutants.len() - self.survivors().count()
    }
}
