//! How to start a confined process.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::pipes::Pipes;
use crate::engine::deadline::Deadline;
use crate::engine::failure::Death;
use crate::engine::materials::Materials;
use crate::engine::sandbox::{Confined, Policy};

#[derive(Clone)]
pub struct Launch {
    /// The lab whose cases or tests it is to run.
    pub lab: &'static Materials,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: Vec<(&'static str, OsString)>,
    /// Where it starts, if not in its scratch folder.
    pub folder: Option<PathBuf>,
    pub policy: Policy,
    pub deadline: Deadline,
    /// Statements that hung or crashed as the answer was loaded. Every later process leaves them out.
    pub skipped: Arc<Mutex<Vec<Skipped>>>,
    /// A process that has run the command up to so many of its last arguments, and can fork the rest.
    #[cfg(target_os = "linux")]
    pub forker: Option<(Arc<crate::engine::sandbox::forker::Forker>, usize)>,
}

#[derive(Clone)]
pub struct Skipped {
    /// The file and line.
    pub at: String,
    pub death: Death,
}

impl Launch {
    pub fn new(
        lab: &'static Materials,
        program: PathBuf,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
        policy: Policy,
    ) -> Launch {
        let arguments = arguments.into_iter().map(Into::into).collect();
        let (environment, folder, deadline, skipped) = Default::default();
        Launch {
            lab,
            program,
            arguments,
            environment,
            folder,
            policy,
            deadline,
            skipped,
            #[cfg(target_os = "linux")]
            forker: None,
        }
    }

    /// For a change that only a new interpreter would see.
    pub fn unforked(self) -> Launch {
        Launch {
            #[cfg(target_os = "linux")]
            forker: None,
            ..self
        }
    }

    pub fn skipped(&self) -> Vec<Skipped> {
        self.skipped.lock().expect("nothing panics with the list").clone()
    }

    pub fn confined(&self) -> std::io::Result<Confined> {
        let mut confined = Confined::new(&self.program)?;
        confined.command.args(&self.arguments).envs(self.environment.clone());
        confined.command.env("SAMEKEY_LAB", self.lab.name);
        let places: Vec<_> = self.skipped().into_iter().map(|skipped| skipped.at).collect();
        confined.command.env("SAMEKEY_SKIP", serde_json::to_string(&places)?);
        self.folder.iter().for_each(|folder| _ = confined.command.current_dir(folder));
        Ok(confined)
    }

    pub fn open(&self) -> Result<Pipes> {
        #[cfg(target_os = "linux")]
        if let Some((forker, arguments)) = self.forker.as_ref().filter(|(forker, _)| forker.serves(&self.policy))
            // A Python without `ctypes` cannot fork workers, and starts each in the ordinary way.
            && let Ok((process, start)) = self.confined().and_then(|it| forker.fork(it, *arguments, &self.policy))
        {
            let pipes = Pipes::of(process, self.deadline.clone());
            pipes.send(start);
            return Ok(pipes);
        }
        let pipes = self
            .confined()
            .and_then(|confined| Pipes::open(confined, &self.policy, self.deadline.clone()));
        pipes.with_context(|| format!("cannot start {}", self.program.display()))
    }
}
