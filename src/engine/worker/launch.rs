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
        Launch { lab, program, arguments, environment, folder, policy, deadline, skipped }
    }

    pub fn skipped(&self) -> Vec<Skipped> {
        self.skipped.lock().expect("nothing panics with the list").clone()
    }

    pub fn open(&self) -> Result<Pipes> {
        let open = || {
            let mut confined = Confined::new(&self.program)?;
            confined.command.args(&self.arguments).envs(self.environment.clone());
            confined.command.env("SAMEKEY_LAB", self.lab.name);
            let places: Vec<_> = self.skipped().into_iter().map(|skipped| skipped.at).collect();
            confined.command.env("SAMEKEY_SKIP", serde_json::to_string(&places)?);
            self.folder.iter().for_each(|folder| _ = confined.command.current_dir(folder));
            Pipes::open(confined, &self.policy, self.deadline.clone())
        };
        open().with_context(|| format!("cannot start {}", self.program.display()))
    }
}
