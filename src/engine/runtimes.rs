//! What it takes to run the answers to one lab. Each runtime is found or built once, and only if
//! an answer needs it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, anyhow};

use super::deadline::Deadline;
use super::embedded::Files;
use super::grading::results::StepResult;
use super::grading::{Checker, Runnable};
use super::lab::AnyLab;
use super::materials::{Language, RustCrates};
use super::rust_answer::{Program, RustAnswer};
use super::sandbox::Policy;
use super::source::functions::excerpt;
use super::submission::{Answer, Submission, Unpacked};
use super::worker::Launch;
use super::worker::command::OwnCommand;
use super::worker::python::{Python, REFERENCE};
use super::worker::rust::{BuildFailure, RustBuilder};

pub struct Runtimes {
    pub lab: &'static dyn AnyLab,
    pub policy: Policy,
    pub command: Option<OwnCommand>,
    pub chosen_python: Option<PathBuf>,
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

    /// Does the work that all submissions in this language share, so that none is timed for it.
    pub fn get_ready(&self, language: Language) -> Result<()> {
        match language {
            Language::Python => self.python().map(drop),
            Language::Rust => self.answer_builder().map(drop),
            Language::Other => Ok(()),
        }
    }

    /// Checks a Python answer that is only this text. The inner error says why it does not load.
    pub fn check_source(
        &self,
        checker: &dyn Checker,
        python: &str,
    ) -> Result<Result<Vec<StepResult>, String>> {
        let (mut submission, file) = (Submission::default(), self.lab.materials().python_file());
        submission.files.insert(file.clone(), python.into());
        let unpacked = submission.unpack()?;
        let launch = self.python()?.launch("worker.py", &unpacked.files(), &[&file]);
        match checker.check(&Runnable::alone(&launch, Language::Python)) {
            Ok(results) => Ok(Ok(results.steps)),
            Err(error) if error.is_the_answers_fault() => Ok(Err(error.to_string())),
            Err(error) => Err(error.into_error()),
        }
    }

    pub fn prepare<'a>(
        &'a self,
        submission: &'a Submission,
        answer: &'a Answer,
        deadline: &Deadline,
    ) -> Result<Result<Prepared<'a>, BuildFailure>> {
        let (lab, file) = (self.lab.materials(), answer.file.as_str());
        let (launch, notes, files) =
            match (&self.command, lab.rust.filter(|_| answer.language == Language::Rust)) {
                (None, Some(crates)) => {
                    let source = RustAnswer::new(self.answer_builder()?, submission, file);
                    match source.clone().worker(crates.main, deadline)? {
                        Ok(program) => {
                            let (launch, notes) = (program.launch.clone(), program.notes.clone());
                            let programs =
                                Mutex::new(BTreeMap::from([(Vec::new(), Some(program))]));
                            (launch, notes, Kept::Rust { source, crates, programs })
                        }
                        Err(failure) => return Ok(Err(failure)),
                    }
                }
                (command, _) => {
                    let unpacked = submission.unpack()?;
                    let launch = match command {
                        Some(command) => command.launch(lab, Some((&unpacked.files(), file)))?,
                        None => self.python()?.launch("worker.py", &unpacked.files(), &[file]),
                    };
                    (launch, Vec::new(), Kept::Script { _folder: unpacked })
                }
            };
        Ok(Ok(Prepared { launch: Launch { deadline: deadline.clone(), ..launch }, notes, files }))
    }
}

/// An answer that can be started, for as long as this lasts.
pub struct Prepared<'a> {
    pub launch: Launch,
    /// What had to be left out of it.
    pub notes: Vec<String>,
    files: Kept<'a>,
}

enum Kept<'a> {
    Script {
        _folder: Unpacked,
    },
    Rust {
        source: RustAnswer<'a>,
        crates: RustCrates,
        /// By the functions that are replaced in each. `None` is for one that does not build.
        programs: Mutex<BTreeMap<Vec<&'static str>, Option<Program>>>,
    },
}

impl Prepared<'_> {
    /// The answer with the reference's functions in place of these. It must be in Python or Rust.
    /// It gets no more of the reference than those need, so it cannot borrow the step that is checked.
    pub fn with_correct(&self, functions: &[&'static str]) -> Option<Launch> {
        let mut launch = self.launch.clone();
        let Kept::Rust { source, crates, programs } = &self.files else {
            launch.environment.push(("SAMEKEY_REPLACE", functions.join(",").into()));
            if !launch.lab.plays_reference {
                let needed = match launch.lab.folder {
                    Some(folder) => (folder.excerpt)(functions)?,
                    None => excerpt(launch.lab.python_reference, functions, Language::Python),
                };
                launch.environment.push((REFERENCE, needed.into()));
            }
            return Some(launch);
        };
        let deadline = launch.deadline;
        let build = || {
            let needed = excerpt(crates.reference, functions, Language::Rust);
            let correct = source.clone().with_correct(functions, &needed);
            let program = correct.worker(crates.main, &deadline).ok()?.ok()?;
            // If more has to be left out now, a caller relies on a signature of the student's own.
            (program.notes.len() <= self.notes.len()).then_some(program)
        };
        let mut programs = programs.lock().expect("building does not panic");
        let program = programs.entry(functions.to_vec()).or_insert_with(build).as_ref()?;
        Some(Launch { deadline, ..program.launch.clone() })
    }
}

fn shared<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}
