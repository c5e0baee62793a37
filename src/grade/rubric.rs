//! How a course marks the lab. `docs/instructors.md` describes the file.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::points::Points;
use crate::hunt::Draw;
use crate::law::review::Leniency;
use crate::law::{Lesson, Step};
use crate::mutations::Set;

const VERSION: u32 = 1;
const USUAL_POINTS: f64 = 10.0;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rubric {
    version: u32,
    pub title: String,
    pub lab: Lesson,
    pub seed: u64,
    pub cases: u32,
    pub through: u8,
    pub strict: bool,
    points: BTreeMap<String, f64>,
    pub leniencies: BTreeMap<Leniency, Ruling>,
    pub limits: Limits,
    pub feedback: Feedback,
    pub tests: Tests,
}

/// How a student's own tests are marked.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    /// With none, `grade` leaves the tests alone, and `grade-tests` gives a point for each mutant.
    pub points: f64,
    pub sets: Vec<Set>,
    pub hint: Option<Hint>,
}

/// How much a student is told of a mutant that survived.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Hint {
    Count,
    Step,
    Fragment,
    Test,
}

impl Tests {
    /// Where marks hang on the tests, the answer is not handed over unasked.
    pub fn hint(&self) -> Hint {
        self.hint.unwrap_or(if self.points > 0.0 { Hint::Step } else { Hint::Test })
    }
}

impl Default for Tests {
    fn default() -> Self {
        Tests { points: 0.0, sets: vec![Set::Worksheet], hint: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Ignore,
    Note,
    Count,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub seconds: f64,
    pub memory_mib: Option<u64>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Feedback {
    pub show: Show,
    pub visibility: Visibility,
}

/// How much a student is told of a lost mark.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Show {
    Score,
    Law,
    #[default]
    Witness,
}

/// When Gradescope shows a step's result.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    #[default]
    Visible,
    Hidden,
    AfterDueDate,
    AfterPublished,
}

impl Default for Rubric {
    fn default() -> Self {
        Rubric {
            version: VERSION,
            title: "Idempotency lab".to_owned(),
            lab: Lesson::default(),
            seed: Draw::default().seed,
            cases: 96,
            through: 8,
            strict: false,
            points: BTreeMap::new(),
            leniencies: BTreeMap::new(),
            limits: Limits::default(),
            feedback: Feedback::default(),
            tests: Tests::default(),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Limits { seconds: 2.0, memory_mib: None }
    }
}

impl Rubric {
    /// `lab`, if given, takes the place of the file's own.
    pub fn read(text: &str, lab: Option<Lesson>) -> Result<Rubric> {
        let version = text.parse::<toml::Table>()?.get("version").and_then(toml::Value::as_integer);
        if let Some(version) = version.filter(|version| *version != i64::from(VERSION)) {
            bail!(
                "this is a rubric of version {version}, and this samekey reads version {VERSION}"
            );
        }
        let mut rubric: Rubric = toml::from_str(text)?;
        rubric.lab = lab.unwrap_or(rubric.lab);
        let functions: Vec<_> = rubric.lab.steps().iter().map(|step| step.function).collect();
        for (name, points) in &rubric.points {
            ensure!(
                functions.contains(&name.as_str()),
                "unknown key `{name}` in [points], expected one of {}",
                functions.join(", ")
            );
            ensure!((0.0..=10_000.0).contains(points), "points.{name} must be from 0 to 10000");
        }
        ensure!(
            (1..=Draw::MOST_CASES).contains(&rubric.cases),
            "cases must be from 1 to {}",
            Draw::MOST_CASES
        );
        ensure!((1..=8).contains(&rubric.through), "through must be from 1 to 8");
        ensure!(
            (0.1..=600.0).contains(&rubric.limits.seconds),
            "limits.seconds must be from 0.1 to 600"
        );
        ensure!(
            rubric.limits.memory_mib.is_none_or(|mib| (64..=1 << 20).contains(&mib)),
            "limits.memory_mib must be from 64 to 1048576"
        );
        ensure!(
            (0.0..=10_000.0).contains(&rubric.tests.points),
            "tests.points must be from 0 to 10000"
        );
        Ok(rubric)
    }

    pub fn draw(&self) -> Draw {
        Draw { seed: self.seed, cases: self.cases }
    }

    pub fn steps(&self) -> impl Iterator<Item = &'static Step> + use<> {
        self.lab.steps().iter().copied().take(self.through.into())
    }

    pub fn points(&self, step: &Step) -> Points {
        Points::from(self.points.get(step.function).copied().unwrap_or(USUAL_POINTS))
    }

    pub fn ruling(&self, leniency: Leniency, is_python: bool) -> Ruling {
        // Python spells floats as Python does, unless the answer goes out of its way.
        let counts = self.strict || (is_python && leniency == Leniency::FloatSpelling);
        self.leniencies.get(&leniency).copied().unwrap_or(if counts {
            Ruling::Count
        } else {
            Ruling::Note
        })
    }
}
