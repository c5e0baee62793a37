//! What it takes to run the answers to one lab. Each runtime is found or built once, and only if
//! an answer needs it.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};

use super::embedded::Files;
use super::lab::AnyLab;
use super::materials::{Language, RustCrates};
use super::sandbox::Policy;
use super::submission::{Answer, Unpacked};
use super::worker::Launch;
use super::worker::command::OwnCommand;
use super::worker::python::Python;
use super::worker::rust::{BuildFailure, RustBuilder};

pub struct Runtimes {
    pub lab: &'static dyn AnyLab,
    pub policy: Policy,
    pub command: Option<OwnCommand>,
    chosen_python: Option<PathBuf>,
    python: OnceLock<Result<Python>>,
    answers: OnceLock<Result<RustBuilder>>,
    suites: OnceLock<Result<RustBuilder>>,
}

impl Runtimes {
    pub fn new(
        lab: &'static dyn AnyLab,
        policy: Policy,
        chosen_python: Option<PathBuf>,
        command: Option<OwnCommand>,
    ) -> Runtimes {
        let (python, answers, suites) = Default::default();
        Runtimes { lab, policy, command, chosen_python, python, answers, suites }
    }

    pub fn python(&self) -> Result<&Python> {
        let find =
            || Python::find(self.lab.materials(), self.chosen_python.as_deref(), &self.policy);
        shared(self.python.get_or_init(find))
    }

    pub fn answer_builder(&self) -> Result<&RustBuilder> {
        shared(self.answers.get_or_init(|| self.builder(|crates| (crates.worker)())))
    }

    /// Apart from the other, so that no answer is ever built within reach of the reference.
    pub fn suite_builder(&self) -> Result<&RustBuilder> {
        shared(self.suites.get_or_init(|| self.builder(|crates| (crates.variants)())))
    }

    fn builder(&self, files: fn(RustCrates) -> Files) -> Result<RustBuilder> {
        let lab = self.lab.materials();
        let crates = lab.rust.with_context(|| format!("the {} lab is in Python only", lab.name))?;
        RustBuilder::prepare(lab, files(crates), &self.policy)
    }

    pub fn launch(
        &self,
        unpacked: &Unpacked,
        answer: &Answer,
    ) -> Result<Result<Launch, BuildFailure>> {
        let (folder, file) = (unpacked.files(), answer.file.as_str());
        match (&self.command, answer.language) {
            (Some(command), _) => {
                command.launch(self.lab.materials(), Some((&folder, file))).map(Ok)
            }
            (None, Language::Rust) => self.answer_builder()?.worker(
                &folder,
                file,
                &self.lab.functions(),
                &unpacked.products(),
            ),
            (None, _) => Ok(Ok(self.python()?.launch("worker.py", &folder, &[file]))),
        }
    }
}

fn shared<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}
