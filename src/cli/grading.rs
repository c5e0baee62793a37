//! The options of the commands that run and mark students' code.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::options::{self, SamplingOptions};
use super::output::warn;
use crate::course::own_check::OwnCheck;
use crate::course::rubric::{Limits, Rubric, Show, WORKER_MEMORY_MIB, most_steps};
use crate::engine::lab::AnyLab;
use crate::engine::points::Points;
use crate::engine::runtimes::Runtimes;
use crate::engine::sandbox::Policy;
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::engine::submission::tree::has_extension;
use crate::engine::worker::command::OwnCommand;
use crate::files;
use crate::jobs::checks::Checks;
use crate::jobs::grade::Grader;
use crate::jobs::grade_tests::{SuiteGrader, test_timeout};

#[derive(Args)]
#[command(next_help_heading = "Marking")]
pub struct Marking {
    /// A TOML file of weights, seed, limits, leniencies and what students see
    #[arg(long, value_name = "FILE")]
    pub rubric: Option<PathBuf>,
    /// Which lab is graded [default: requests]
    #[arg(long, value_parser = options::lab())]
    lab: Option<&'static dyn AnyLab>,
    /// Grade steps 1 to N only
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(most_steps())))]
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

#[derive(Args, Debug)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// The Python to run answers with [default: the one that samekey was installed into, or else python3]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// A worker for any other language; `{}` stands for the answer's file
    #[arg(long, value_name = "CMD")]
    pub command: Option<String>,
    #[command(flatten)]
    sandbox: SandboxOptions,
}

#[derive(Args, Debug)]
pub struct SandboxOptions {
    /// Let confined code read this too; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// Run code with all your own rights; deadlines still hold
    #[arg(long)]
    no_sandbox: bool,
}

impl Marking {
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
        Ok(Grader::new(runtimes, settings, rubric.scheme(), suites).with_checks(checks))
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

    pub fn rubric(&self) -> Result<Rubric> {
        let read = |path: &PathBuf| {
            let text = files::read_text(path)?;
            let mut rubric = Rubric::read(&text, self.lab).with_context(|| files::name(path))?;
            rubric.open_checks(path.parent().unwrap_or(path))?;
            anyhow::Ok(rubric)
        };
        let mut rubric = self.rubric.as_ref().map_or_else(|| Ok(Rubric::usual(self.lab)), read)?;
        rubric.feedback.show = self.show.unwrap_or(rubric.feedback.show);
        Sampling { seed: rubric.seed, cases: rubric.cases } = self.sampling.or(rubric.sampling());
        rubric.through = self.through.unwrap_or(rubric.through);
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

impl SandboxOptions {
    pub fn policy(&self, limits: Limits) -> Result<Policy> {
        let readable = self.allow_read.iter().map(|path| {
            path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
        });
        Ok(Policy {
            is_enforced: !self.no_sandbox,
            readable: readable.collect::<Result<_>>()?,
            memory_mib: limits.memory_mib.unwrap_or(WORKER_MEMORY_MIB),
            is_toolchain: false,
        })
    }
}

impl Running {
    pub fn runtimes(&self, lab: &'static dyn AnyLab, limits: Limits) -> Result<Runtimes> {
        let policy = self.sandbox.policy(limits)?;
        let command =
            self.command.as_ref().map(|line| OwnCommand::parse(line, &policy)).transpose()?;
        let runtimes = Runtimes::new(lab, policy, self.python.clone(), command);
        if self.python.is_some() {
            runtimes.python()?;
        }
        Ok(runtimes)
    }
}
