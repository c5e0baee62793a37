//! The options of the commands that mark students' code.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::lab;
use super::options::SamplingOptions;
use super::output::warn;
use super::running::Running;
use crate::course::own_check::OwnCheck;
use crate::course::rubric::{Draft, Rubric, Show};
use crate::engine::points::Points;
use crate::engine::runtimes::Runtimes;
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::engine::submission::tree::has_extension;
use crate::files;
use crate::jobs::checks::Checks;
use crate::jobs::grade::Grader;
use crate::jobs::grade_tests::{SuiteGrader, test_timeout};
use crate::labs::own::{self, Practice};

#[derive(Args, Default)]
#[command(next_help_heading = "Marking")]
pub struct Marking {
    /// A TOML file of weights, seed, limits, leniencies and what students see
    #[arg(long, value_name = "FILE")]
    pub rubric: Option<PathBuf>,
    #[arg(long, help = lab::help("requests"))]
    pub lab: Option<PathBuf>,
    /// Grade steps 1 to N only
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    through: Option<u8>,
    /// Take marks off for leniencies too
    #[arg(long)]
    strict: bool,
    /// How much to tell a student of each fault [default: witness]
    #[arg(long, value_enum)]
    show: Option<Show>,
    /// Also run students' tests on each broken Python answer in this folder
    #[arg(long, value_name = "DIR")]
    mutants: Option<PathBuf>,
    #[command(flatten)]
    sampling: SamplingOptions,
}

impl Marking {
    /// With only these two options given.
    pub fn of(rubric: Option<PathBuf>, lab: Option<PathBuf>) -> Marking {
        Marking { rubric, lab, ..Marking::default() }
    }

    /// With `is_parallel`, one submission may use several processes at a time.
    pub fn grader(&self, rubric: &Rubric, running: &Running, is_parallel: bool) -> Result<Grader> {
        let runtimes = running.runtimes(rubric.lab(), rubric.limits)?;
        let suites = match rubric.tests.points > 0.0 {
            true => Some(self.suite_grader(rubric, &runtimes, is_parallel)?),
            false => self.private_mutants(false).map(|_| None)?,
        };
        let (settings, checks) = (
            rubric.settings(is_parallel),
            Vec::from_iter(rubric.checks.iter().map(OwnCheck::check)),
        );
        let (checks, warnings) = Checks::new(&runtimes, &checks, test_timeout(settings))?;
        warnings.iter().for_each(|warning| warn(warning));
        Ok(Grader::new(runtimes, settings, rubric.scheme(), suites)
            .with_checks(checks.with_own_mutants(rubric.tests.own_points)))
    }

    pub fn suite_grader(
        &self,
        rubric: &Rubric,
        runtimes: &Runtimes,
        is_parallel: bool,
    ) -> Result<SuiteGrader> {
        ensure!(
            runtimes.command.is_none(),
            "only tests in Python or Rust can be graded, so leave out --command"
        );
        let settings = rubric.suite_settings(is_parallel);
        let (grader, warnings) =
            SuiteGrader::new(runtimes, settings, &self.private_mutants(true)?)?;
        warnings.iter().for_each(|warning| warn(warning));
        Ok(grader)
    }

    pub fn private_mutants(&self, runs_tests: bool) -> Result<Submission> {
        let Some(folder) = &self.mutants else { return Ok(Submission::default()) };
        ensure!(runs_tests, "--mutants needs a rubric that gives points in [tests]");
        let private = Submission::open(folder)?;
        ensure!(
            private.files.keys().any(|file| has_extension(file, "py")),
            "{} holds no .py file",
            folder.display()
        );
        Ok(private)
    }

    /// The practice cases that come with this work, if nothing else says which lab it is for.
    pub fn practice(&self, work: Option<&Path>) -> Option<PathBuf> {
        work.filter(|_| self.rubric.is_none() && self.lab.is_none()).and_then(Practice::find)
    }

    /// Also opens its lab, or else the `practice` cases.
    pub fn rubric(&self, running: &Running, practice: Option<&Path>) -> Result<Rubric> {
        let text = self.rubric.as_deref().map_or(Ok(String::new()), files::read_text)?;
        let name = || self.rubric.as_deref().map(files::name).unwrap_or_default();
        let mut draft = Draft::parse(&text).with_context(name)?;
        let (own, folder) = (
            &mut draft.rubric,
            self.rubric.as_deref().and_then(Path::parent).unwrap_or(Path::new("")),
        );
        Sampling { seed: own.seed, cases: own.cases } = self.sampling.or(own.sampling());
        let lab = match (practice, &self.lab) {
            (Some(file), _) => own::open_practice(file)?,
            (_, Some(named)) => lab::open(named, Path::new(""), own, running)?,
            _ => lab::open(Path::new(&own.lab_name), folder, own, running).with_context(name)?,
        };
        lab::ensure_fit(lab)?;
        let mut rubric = draft.for_lab(lab).with_context(name)?;
        rubric.open_checks(folder)?;
        rubric.feedback.show = self.show.unwrap_or(rubric.feedback.show);
        rubric.through = self.through.unwrap_or(rubric.through);
        ensure!(
            rubric.through <= rubric.most_through(),
            "--through must be from 1 to {}",
            lab.steps().len()
        );
        if self.strict {
            rubric.strict = true;
            rubric.leniencies.clear();
        }
        ensure!(
            rubric.runs_tests()
                || rubric.scheme().points.iter().any(|points| *points > Points::default()),
            "the rubric gives no points to the steps that are graded"
        );
        Ok(rubric)
    }
}
