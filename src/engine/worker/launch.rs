//! How to start a confined process.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::pipes::Pipes;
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
}

impl Launch {
    pub fn new(
        lab: &'static Materials,
        program: PathBuf,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
        policy: Policy,
    ) -> Launch {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Launch { lab, program, arguments, environment: Vec::new(), folder: None, policy }
    }

    pub fn open(&self) -> Result<Pipes> {
        let open = || {
            let mut confined = Confined::new(&self.program)?;
            confined.command.args(&self.arguments).envs(self.environment.clone());
            confined.command.env("SAMEKEY_LAB", self.lab.name);
            self.folder.iter().for_each(|folder| _ = confined.command.current_dir(folder));
            Pipes::open(confined, &self.policy)
        };
        open().with_context(|| format!("cannot start {}", self.program.display()))
    }
}
