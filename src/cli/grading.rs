//! The options of the commands that run and mark students' code.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::input;
use super::options::DrawOptions;
use super::output::tell;
use crate::grade::Grader;
use crate::grade::points::Points;
use crate::grade::rubric::{Limits, Rubric};
use crate::grade::workshop::Workshop;
use crate::hunt::Draw;
use crate::law::Lesson;
use crate::report::terminal::inert;
use crate::sandbox::Policy;
use crate::submission::Submission;
use crate::submission::tree::has_extension;
use crate::worker::command::OwnCommand;

const WORKER_MEMORY_MIB: u64 = 1_024;

#[derive(Args)]
#[command(next_help_heading = "Marking")]
pub struct Marking {
    /// A TOML file of weights, seed, limits, leniencies and what students see
    #[arg(long, value_name = "FILE")]
    pub rubric: Option<PathBuf>,
    /// Which lab is graded [default: requests]
    #[arg(long, value_enum)]
    lab: Option<Lesson>,
    /// Grade steps 1 to N only
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    through: Option<u8>,
    /// Take marks off for leniencies too
    #[arg(long)]
    strict: bool,
    /// Also run students' tests on each broken Python answer in this folder
    #[arg(long, value_name = "DIR")]
    mutants: Option<PathBuf>,
    #[command(flatten)]
    draw: DrawOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// The Python to run answers with [default: python3]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// A worker for any other language; `{}` stands for the answer's file
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    #[command(flatten)]
    confining: Confining,
}

#[derive(Args)]
pub struct Confining {
    /// Let confined code read this too; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// Run code with all your own rights; deadlines still hold
    #[arg(long)]
    no_sandbox: bool,
}

/// What a grader is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Answer,
    Class,
    Tests,
}

impl Marking {
    pub fn grader(&self, rubric: Rubric, running: &Running, work: Work) -> Result<Grader> {
        let workshop = running.workshop(rubric.limits)?;
        let runs_tests = work == Work::Tests || rubric.tests.points > 0.0;
        ensure!(
            !runs_tests || workshop.command.is_none(),
            "only tests in Python or Rust can be graded, so leave out --command"
        );
        let private = self.private_mutants(runs_tests)?;
        let mut grader = Grader::new(rubric, workshop.into(), work != Work::Class);
        if runs_tests {
            grader
                .choose_mutants(&private)?
                .iter()
                .for_each(|warning| tell(&format!("warning: {}", inert(warning))));
        }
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
            Rubric::read(&input::read_text(path)?, self.lab).with_context(|| input::name(path))
        };
        let mut rubric = self.rubric.as_ref().map_or_else(|| Rubric::read("", self.lab), read)?;
        Draw { seed: rubric.seed, cases: rubric.cases } = self.draw.or(rubric.draw());
        rubric.through = self.through.unwrap_or(rubric.through);
        if self.strict {
            rubric.strict = true;
            rubric.leniencies.clear();
        }
        ensure!(
            rubric.tests.points > 0.0
                || rubric.steps().any(|step| rubric.points(step) > Points::default()),
            "the rubric gives no points to the steps that are graded"
        );
        Ok(rubric)
    }
}

impl Confining {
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
    pub fn workshop(&self, limits: Limits) -> Result<Workshop> {
        let policy = self.confining.policy(limits)?;
        let command =
            self.command.as_ref().map(|line| OwnCommand::parse(line, &policy)).transpose()?;
        let workshop = Workshop::new(policy, self.python.clone(), command);
        if self.python.is_some() {
            workshop.python()?;
        }
        Ok(workshop)
    }
}
