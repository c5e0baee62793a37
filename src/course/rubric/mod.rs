//! How a course marks the lab. `docs/rubric.md` describes the file.

mod draft;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize, de};
use sha2::{Digest, Sha256};

use super::lateness::LatePolicy;
use super::own_check::OwnCheck;
use crate::engine::grading::Settings;
use crate::engine::lab::AnyLab;
use crate::engine::marks::{MarkScheme, Price, Ruling};
use crate::engine::materials::Language;
use crate::engine::points::Points;
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::jobs::grade_tests::SuiteSettings;
use crate::jobs::grade_tests::marks::Hint;
use crate::labs::{self, LABS, own};
pub use draft::Draft;

const VERSION: u32 = 2;
/// A platform needs some of its time to start the grader and to collect the results.
const PLATFORM_MARGIN_SECONDS: f64 = 30.0;
const USUAL_PLATFORM_SECONDS: f64 = 600.0;
const USUAL_POINTS: f64 = 10.0;
pub const WORKER_MEMORY_MIB: u64 = 1_024;

/// A type for the names that the registry has, so that any other is an error with a line number.
macro_rules! known_name {
    ($name:ident, $of_lab:expr, $of_folders:expr) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        pub struct $name(pub &'static str);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                static KNOWN: LazyLock<Vec<&str>> =
                    LazyLock::new(|| labs::graded().flat_map($of_lab).chain($of_folders).collect());
                let name = String::deserialize(input)?;
                let known = KNOWN.iter().find(|known| **known == name).map(|known| $name(known));
                known.ok_or_else(|| de::Error::unknown_variant(&name, &KNOWN))
            }
        }
    };
}
known_name!(
    SetName,
    |lab| lab.sets().into_iter().map(|(name, _)| name),
    own::SETS.map(|(name, _)| name)
);
known_name!(
    LeniencyName,
    |lab| lab.materials().leniencies.iter().map(|leniency| leniency.name),
    [own::SHARING.name]
);

/// How many steps the longest built-in lab has.
pub fn most_steps() -> u8 {
    labs::graded().map(|lab| lab.steps().len() as u8).max().unwrap_or(0)
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rubric {
    version: u32,
    pub title: String,
    /// A built-in lab's name, or the path of a folder.
    #[serde(rename = "lab")]
    pub lab_name: String,
    #[serde(skip)]
    lab: &'static dyn AnyLab,
    pub seed: u64,
    pub cases: u32,
    pub through: u8,
    pub strict: bool,
    points: BTreeMap<String, f64>,
    pub leniencies: BTreeMap<LeniencyName, Ruling>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    laws: BTreeMap<String, Price>,
    must_pass: Option<MustPass>,
    /// By step, the names that an answer may not use.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub forbid: BTreeMap<String, BTreeSet<String>>,
    pub limits: Limits,
    pub feedback: Feedback,
    pub tests: Tests,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late: Option<LatePolicy>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<OwnCheck>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MustPass {
    laws: Vec<String>,
    cap_percent: f64,
}

/// How a student's own tests are marked.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    /// With none, `grade` leaves the tests alone, and `grade-tests` gives a point for each mutant.
    pub points: f64,
    /// For the mutants of the student's own answer.
    #[serde(skip_serializing_if = "is_zero")]
    pub own_points: f64,
    pub sets: Vec<SetName>,
    pub hint: Option<Hint>,
}

fn is_zero(points: &f64) -> bool {
    *points == 0.0
}

impl Tests {
    /// Where marks hang on the tests, the answer is not handed over unasked.
    pub fn hint(&self) -> Hint {
        self.hint.unwrap_or(if self.points > 0.0 { Hint::Step } else { Hint::Test })
    }
}

impl Default for Tests {
    fn default() -> Self {
        Tests { points: 0.0, own_points: 0.0, sets: vec![SetName(LABS[0].sets()[0].0)], hint: None }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub seconds: f64,
    pub memory_mib: Option<u64>,
    /// For one submission.
    pub total_seconds: Option<f64>,
    /// After this, the platform ends the autograder.
    pub platform_seconds: Option<f64>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Feedback {
    pub show: Show,
    pub visibility: Visibility,
}

/// How much a student is told of a lost mark.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Show {
    /// The points for each step
    Score,
    /// Also the rule that was broken, and why it matters
    Law,
    /// Also a hint, but not the input
    Hint,
    /// Also the input that shows the fault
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
            lab_name: LABS[0].name().to_owned(),
            lab: LABS[0],
            forbid: BTreeMap::new(),
            seed: Settings::default().sampling.seed,
            cases: Settings::default().sampling.cases,
            through: most_steps(),
            strict: false,
            points: BTreeMap::new(),
            leniencies: BTreeMap::new(),
            laws: BTreeMap::new(),
            must_pass: None,
            limits: Limits::default(),
            feedback: Feedback::default(),
            tests: Tests::default(),
            late: None,
            checks: Vec::new(),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            seconds: Settings::default().timeout.as_secs_f64(),
            memory_mib: None,
            total_seconds: None,
            platform_seconds: None,
        }
    }
}

impl Limits {
    /// How long the grader may run on a platform.
    pub fn on_platform(&self) -> f64 {
        self.platform_seconds.unwrap_or(USUAL_PLATFORM_SECONDS) - PLATFORM_MARGIN_SECONDS
    }
}

impl Rubric {
    /// Reads each check, with the modules that it imports. A solution that lies beside it is left out.
    pub fn open_checks(&mut self, folder: &Path) -> Result<()> {
        let answer = self.lab().materials().python_file();
        for check in &mut self.checks {
            check.files = Submission::open(&folder.join(&check.file))?.files;
            check.files.remove(&answer);
        }
        Ok(())
    }

    /// Whether anything but the steps earns points.
    pub fn runs_tests(&self) -> bool {
        self.tests.points > 0.0 || self.tests.own_points > 0.0 || !self.checks.is_empty()
    }

    /// Two rubrics have one digest if they give the same marks. `private` is the course's own mutants.
    pub fn digest(&self, private: &Submission) -> String {
        let mut marking = self.clone();
        (marking.title, marking.feedback, marking.tests.hint) = Default::default();
        marking.limits.platform_seconds = None;
        marking.seed = 0;
        // A folder is known by what it holds, not by its path.
        marking.lab_name =
            self.lab.materials().folder.map_or(self.lab.name(), |it| it.version).to_owned();
        marking.through = self.scheme().points.len() as u8;
        marking.points.retain(|_, points| *points != USUAL_POINTS);
        // A default that is written out changes nothing.
        marking.limits.total_seconds =
            self.settings(false).time_limit.map(|limit| limit.as_secs_f64());
        marking.limits.memory_mib = self.limits.memory_mib.filter(|mib| *mib != WORKER_MEMORY_MIB);
        let usual = MarkScheme { rulings: BTreeMap::new(), ..self.scheme() };
        for leniency in self.lab().materials().leniencies {
            let name = LeniencyName(leniency.name);
            let is_usual =
                |language| self.leniencies.get(&name) == Some(&usual.ruling(*leniency, language));
            if is_usual(Language::Python) && is_usual(Language::Other) {
                marking.leniencies.remove(&name);
            }
        }
        // A check is known by what it holds, not by its path.
        marking.checks.iter_mut().for_each(|own| own.file = own.check().file);
        let mut settings =
            serde_json::to_vec(&(marking, &private.files)).expect("a rubric is JSON");
        for OwnCheck { files, .. } in &self.checks {
            serde_json::to_writer(&mut settings, files).expect("files are JSON");
        }
        hex::encode(&Sha256::digest(settings)[..6])
    }

    pub fn lab(&self) -> &'static dyn AnyLab {
        self.lab
    }

    pub fn sampling(&self) -> Sampling {
        Sampling { seed: self.seed, cases: self.cases }
    }

    pub fn settings(&self, is_parallel: bool) -> Settings {
        let timeout = Duration::from_secs_f64(self.limits.seconds);
        let usual = Settings::default().time_limit;
        let time_limit = self.limits.total_seconds.map(Duration::from_secs_f64).or(usual);
        Settings {
            time_limit,
            sampling: self.sampling(),
            through: self.through,
            timeout,
            is_parallel,
        }
    }

    pub fn scheme(&self) -> MarkScheme {
        let functions = self.lab().functions().into_iter().take(self.through.into());
        let points =
            |function| Points::from(self.points.get(function).copied().unwrap_or(USUAL_POINTS));
        let graded = self.lab().steps().into_iter().take(self.through.into());
        let laws: Vec<_> = graded.flat_map(|step| step.laws).collect();
        let is_required =
            |law: &&str| self.must_pass.iter().flat_map(|must| &must.laws).any(|name| name == law);
        MarkScheme {
            prices: laws.iter().filter_map(|law| Some((*law, *self.laws.get(*law)?))).collect(),
            must_pass: laws.iter().copied().filter(is_required).collect(),
            cap_percent: self.must_pass.as_ref().map_or(100.0, |must| must.cap_percent),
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
