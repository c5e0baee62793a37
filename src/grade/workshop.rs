//! The runtimes that submissions need, each found or built once, and only if one does.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use crate::sandbox::Policy;
use crate::submission::{Answer, Language, Unpacked};
use crate::worker::Launch;
use crate::worker::command::OwnCommand;
use crate::worker::python::Python;
use crate::worker::rust::{BuildFailure, Scaffold, sources};

pub struct Workshop {
    pub policy: Policy,
    pub command: Option<OwnCommand>,
    chosen_python: Option<PathBuf>,
    python: OnceLock<Result<Python>>,
    scaffold: OnceLock<Result<Scaffold>>,
    variants: OnceLock<Result<Scaffold>>,
}

impl Workshop {
    pub fn new(
        policy: Policy,
        chosen_python: Option<PathBuf>,
        command: Option<OwnCommand>,
    ) -> Workshop {
        Workshop {
            policy,
            command,
            chosen_python,
            python: OnceLock::new(),
            scaffold: OnceLock::new(),
            variants: OnceLock::new(),
        }
    }

    pub fn python(&self) -> Result<&Python> {
        shared(
            self.python.get_or_init(|| Python::find(self.chosen_python.as_deref(), &self.policy)),
        )
    }

    pub fn scaffold(&self) -> Result<&Scaffold> {
        shared(self.scaffold.get_or_init(|| Scaffold::prepare(sources::WORKER, &self.policy)))
    }

    /// Apart from the other, so that no answer is ever built within reach of the reference.
    pub fn variants(&self) -> Result<&Scaffold> {
        shared(self.variants.get_or_init(|| Scaffold::prepare(sources::VARIANTS, &self.policy)))
    }

    pub fn launch(
        &self,
        unpacked: &Unpacked,
        answer: &Answer,
    ) -> Result<Result<Launch, BuildFailure>> {
        let (folder, file) = (unpacked.files(), answer.file.as_str());
        match (&self.command, answer.language) {
            (Some(command), _) => command.launch(Some((&folder, file))).map(Ok),
            (None, Language::Rust) => self.scaffold()?.worker(&folder, file, &unpacked.products()),
            (None, _) => Ok(Ok(self.python()?.launch("worker.py", &folder, &[file]))),
        }
    }
}

fn shared<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}
