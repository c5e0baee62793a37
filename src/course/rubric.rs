//! How a course marks the lab. `docs/instructors.md` describes the file.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::engine::grading::Settings;
use crate::engine::lab::AnyLab;
use crate::engine::marks::{MarkScheme, Ruling};
use crate::engine::points::Points;
use crate::engine::strategy::Sampling;
use crate::jobs::grade_tests::SuiteSettings;
use crate::jobs::grade_tests::marks::Hint;
use crate::labs::LABS;

const VERSION: u32 = 1;
const USUAL_POINTS: f64 = 10.0;

/// A type for the names that the registry has, so that any other is an error with a line number.
macro_rules! known_name {
    ($name:ident, $of_lab:expr) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        pub struct $name(pub &'static str);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                static KNOWN: LazyLock<Vec<&str>> =
                    LazyLock::new(|| LABS.iter().flat_map($of_lab).collect());
                let name = String::deserialize(input)?;
                let known = KNOWN.iter().find(|known| **known == name).map(|known| $name(known));
                known.ok_or_else(|| de::Error::unknown_variant(&name, &KNOWN))
            }
        }
    };
}
known_name!(LabName, |lab| [lab.name()]);
known_name!(SetName, |lab| lab.sets().into_iter().map(|(name, _)| name));
known_name!(LeniencyName, |lab| lab.materials().leniencies.iter().map(|leniency| leniency.name));

/// How many steps the longest lab has.
pub fn most_steps() -> u8 {
    LABS.iter().map(|lab| lab.steps().len() as u8).max().unwrap_or(0)
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rubric {
    version: u32,
    pub title: String,
    lab: LabName,
    pub seed: u64,
    pub cases: u32,
    pub through: u8,
    pub strict: bool,
    points: BTreeMap<String, f64>,
    pub leniencies: BTreeMap<LeniencyName, Ruling>,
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
    pub sets: Vec<SetName>,
    pub hint: Option<Hint>,
}

impl Tests {
    /// Where marks hang on the tests, the answer is not handed over unasked.
    pub fn hint(&self) -> Hint {
        self.hint.unwrap_or(if self.points > 0.0 { Hint::Step } else { Hint::Test })
    }
}

impl Default for Tests {
    fn default() -> Self {
        Tests { points: 0.0, sets: vec![SetName(LABS[0].sets()[0].0)], hint: None }
    }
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
            lab: LabName(LABS[0].name()),
            seed: Settings::default().sampling.seed,
            cases: Settings::default().sampling.cases,
            through: most_steps(),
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
        Limits { seconds: Settings::default().timeout.as_secs_f64(), memory_mib: None }
    }
}

impl Rubric {
    /// `lab`, if given, takes the place of the file's own.
    pub fn read(text: &str, lab: Option<&'static dyn AnyLab>) -> Result<Rubric> {
        let version = text.parse::<toml::Table>()?.get("version").and_then(toml::Value::as_integer);
        if let Some(version) = version.filter(|version| *version != i64::from(VERSION)) {
            bail!(
                "this is a rubric of version {version}, and this samekey reads version {VERSION}"
            );
        }
        let mut rubric: Rubric = toml::from_str(text)?;
        rubric.lab = lab.map_or(rubric.lab, |lab| LabName(lab.name()));
        let functions = rubric.lab().functions();
        for (name, points) in &rubric.points {
            ensure!(
                functions.contains(&name.as_str()),
                "unknown key `{name}` in [points], expected one of {}",
                functions.join(", ")
            );
            ensure!((0.0..=10_000.0).contains(points), "points.{name} must be from 0 to 10000");
        }
        ensure!(
            (1..=Sampling::MOST_CASES).contains(&rubric.cases),
            "cases must be from 1 to {}",
            Sampling::MOST_CASES
        );
        ensure!(
            (1..=most_steps()).contains(&rubric.through),
            "through must be from 1 to {}",
            most_steps()
        );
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

    pub fn lab(&self) -> &'static dyn AnyLab {
        *LABS.iter().find(|lab| lab.name() == self.lab.0).expect("the name is a lab's")
    }

    pub fn sampling(&self) -> Sampling {
        Sampling { seed: self.seed, cases: self.cases }
    }

    pub fn settings(&self, is_parallel: bool) -> Settings {
        let timeout = Duration::from_secs_f64(self.limits.seconds);
        Settings { sampling: self.sampling(), through: self.through, timeout, is_parallel }
    }

    pub fn scheme(&self) -> MarkScheme {
        let functions = self.lab().functions().into_iter().take(self.through.into());
        let points =
            |function| Points::from(self.points.get(function).copied().unwrap_or(USUAL_POINTS));
        MarkScheme {
            points: functions.map(points).collect(),
            is_strict: self.strict,
            rulings: self.leniencies.iter().map(|(name, ruling)| (name.0, *ruling)).collect(),
        }
    }

    pub fn suite_settings(&self, is_parallel: bool) -> SuiteSettings {
        SuiteSettings {
            points: (self.tests.points > 0.0).then(|| self.tests.points.into()),
            sets: self.tests.sets.iter().map(|set| set.0).collect(),
            hint: self.tests.hint(),
            answers: self.settings(is_parallel),
        }
    }
}
