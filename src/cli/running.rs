//! The options that say how other people's code is run.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use crate::course::rubric::{Limits, WORKER_MEMORY_MIB};
use crate::engine::lab::AnyLab;
use crate::engine::runtimes::Runtimes;
use crate::engine::sandbox::Policy;
use crate::engine::worker::command::OwnCommand;

#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// The Python to run answers with [default: the one that samekey was installed into, or else python3]
    #[arg(long, value_name = "PATH")]
    pub python: Option<PathBuf>,
    /// A worker for any other language; `{}` stands for the answer's file
    #[arg(long, value_name = "CMD")]
    pub command: Option<String>,
    #[command(flatten)]
    pub sandbox: SandboxOptions,
}

#[derive(Args, Clone, Debug, Default)]
pub struct SandboxOptions {
    /// Let confined code read this too; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// Run code with all your own rights; deadlines still hold
    #[arg(long)]
    no_sandbox: bool,
}

/// The same for a command that runs no answers, and only a lab's reference.
#[derive(Args)]
#[command(next_help_heading = "Running a lab's reference")]
pub struct RunningReference {
    /// The Python to run it with [default: the one that samekey was installed into, or else python3]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    #[command(flatten)]
    sandbox: SandboxOptions,
}

impl RunningReference {
    pub fn running(&self) -> Running {
        Running { python: self.python.clone(), command: None, sandbox: self.sandbox.clone() }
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
