//! Runs a project's tests on mutants of its code, and explains each mutant that they miss.

pub mod accept;
mod law_tests;
mod options;
pub mod outcomes;
pub mod package;
mod reach;
mod rust;
mod starter;
pub mod verdict;
mod workspace;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::edit::Edit;
use crate::engine::counts::plural;
use crate::engine::deadline::Deadline;
use crate::engine::lab::AnyLab;
use crate::engine::runtimes::Runtimes;
use crate::engine::sandbox::{self, Guard, Policy};
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::engine::worker::python::Python;
use crate::files::{read_text, write_file};
use crate::labs::own::project::{self, Layout, Outcome};
use crate::labs::own::survivors::Effort;
use accept::AcceptList;
use options::Options;
use outcomes::{Mutation, Summary};
use package::{Package, Workspace, rust_files};
use starter::Auditor;
use verdict::{Addition, Audit, Row, Status, distinct_tests};

/// The lab whose Rust starters are audited by its laws.
static LAB: &dyn AnyLab = &crate::labs::requests::lab::LAB;
const ANSWER: &str = "src/lib.rs";
/// Hidden, and so not among a submission's files.
const SETTINGS: [&str; 2] = [".cargo/mutants.toml", ".cargo/config.toml"];

pub enum Project {
    Rust(Workspace),
    Python(Layout),
}

impl Project {
    pub fn at(path: &Path) -> Result<Project> {
        ensure!(path.exists(), "cannot find {}", path.display());
        match path.join("Cargo.toml").is_file() {
            true => Workspace::at(path).map(Project::Rust),
            false => Layout::find(path).map(Project::Python),
        }
    }

    /// Its code and its tests.
    pub fn files(&self) -> Vec<PathBuf> {
        match self {
            Project::Rust(Workspace { root, .. }) => {
                rust_files(root).iter().map(|file| root.join(file)).collect()
            }
            Project::Python(layout) => layout
                .modules
                .keys()
                .chain(layout.tests.keys())
                .map(|file| layout.root.join(file))
                .collect(),
        }
    }
}

pub struct Auditing<'a> {
    pub path: &'a Path,
    /// A `mutants.out` to read, instead of running `cargo mutants`.
    pub from: Option<&'a Path>,
    /// For `cargo mutants`.
    pub arguments: &'a [String],
    pub python: Option<&'a Path>,
    pub accepted: AcceptList,
    pub sampling: Sampling,
    pub policy: Policy,
    /// Is told how many mutants there are, each time that one is done.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

impl Auditing<'_> {
    pub fn run(&self, project: &Project) -> Result<Audit> {
        let mut audit = match project {
            Project::Python(layout) => self.of_python(layout)?,
            Project::Rust(workspace) => self.of_rust(workspace)?,
        };
        ensure!(
            audit.mutants.is_empty() || audit.viable() > 0 || self.is_for_a_diff(),
            "none of the mutants builds, so nothing was audited"
        );
        audit.mutants = audit.mutants.into_iter().map(|row| self.unless_accepted(row)).collect();
        let names = self.accepted.accept.iter().map(|entry| entry.mutant.as_str());
        let is_unused = |name: &&str| {
            !self.is_for_a_diff()
                && !audit.that_are(Status::Accepted).any(|row| row.name.ends_with(name))
        };
        let notes = Vec::from_iter(
            names
                .filter(is_unused)
                .map(|name| format!("The accept-list's {name:?} quiets nothing.")),
        );
        audit.notes.splice(..0, notes);
        audit.notes.extend(sandbox::note_on(&self.guards_off()));
        Ok(audit)
    }

    fn is_for_a_diff(&self) -> bool {
        Options::new(self.arguments, self.path).is_for_a_diff()
    }

    /// The code may read its own project.
    fn guards_off(&self) -> Vec<Guard> {
        self.policy.guards_off(Path::new("/"))
    }

    fn ensure_guarded(&self) -> Result<()> {
        ensure!(
            !self.policy.is_enforced || !self.guards_off().contains(&Guard::Files),
            "the sandbox needs Linux 5.13 or later. Without it, a generated call could delete your files; to take that risk, pass --no-sandbox"
        );
        Ok(())
    }

    fn effort(&self) -> Effort {
        Effort {
            seed: self.sampling.seed,
            share: f64::from(self.sampling.cases) / f64::from(Sampling::default().cases),
        }
    }

    fn audit(&self, mutants: Vec<Row>, additions: Vec<Addition>) -> Audit {
        Audit { seed: self.sampling.seed, cases: 0, mutants, notes: Vec::new(), additions }
    }

    fn of_python(&self, layout: &Layout) -> Result<Audit> {
        ensure!(
            self.from.is_none() && self.arguments.is_empty(),
            "--from, and arguments after `--`, are only for a Rust crate"
        );
        self.ensure_guarded()?;
        let python = &Python::find(project::materials(), self.python, &self.policy)?;
        let (effort, deadline) = (self.effort(), Deadline::default());
        let audited = project::Auditing {
            layout,
            python,
            effort,
            deadline,
            sets_aside_failures: false,
            progress: self.progress,
        }
        .run()?;
        ensure!(
            !audited.mutants.is_empty(),
            "{} has no code to mutate, so nothing was audited",
            self.path.display()
        );
        let rows = audited.mutants.into_par_iter().map(|(mutant, outcome, explanation)| {
            let text = &audited.texts[&mutant.file];
            let status = match outcome {
                Outcome::Timeout => Status::Timeout,
                Outcome::Unviable => Status::Unviable,
                _ => Status::Caught,
            };
            let row = Row::new(
                &mutant.name,
                Edit::between(&mutant.file, text, &mutant.edit.applied(text)),
                status,
            );
            explanation.into_iter().fold(row, Row::explained)
        });
        let beside = layout.root.join(&layout.host);
        let addition = |tests| {
            Addition::of_tests(
                &beside.with_file_name(""),
                "test_gaps.py",
                format!("\"\"\"{}\"\"\"\n\n{tests}", rust::HEADING),
            )
        };
        Ok(self.audit(rows.collect(), audited.tests.map(addition).into_iter().collect()))
    }

    fn of_rust(&self, workspace: &Workspace) -> Result<Audit> {
        let (scratch, mut options, folder) = (
            tempfile::tempdir()?,
            Options::new(self.arguments, &workspace.root),
            self.path.canonicalize()?,
        );
        if let Some(starter) = workspace.package_of(&folder).filter(|it| it.is_starter()) {
            return self.of_starter(starter, &options);
        }
        let with_laws = Vec::from_iter(workspace.packages.iter().filter(|it| it.runs_laws()));
        if !with_laws.is_empty() && with_laws.len() < workspace.packages.len() {
            // `--test-workspace` would leave the other crates out of the baseline, and a test that
            // always fails there would then seem to catch every mutant.
            options.add_unless("--cargo-arg=--workspace", &["test-workspace", "test-package"]);
        }
        let (copy, out) = (scratch.path().join("workspace"), scratch.path().join("mutants.out"));
        workspace::copy(&workspace.root, &copy)?;
        if self.from.is_none() {
            outcomes::run(
                &copy.join(folder.strip_prefix(workspace.root.canonicalize()?)?),
                scratch.path(),
                &options.arguments,
            )?;
        }
        let mutations = self.read(self.from.unwrap_or(&out), |file| {
            fs::read_to_string(workspace.root.join(file)).unwrap_or_default()
        })?;
        let unplaced = "It is in no library or program that samekey can call, such as a build script or a macro.";
        let mut rows = self.rows(&mutations, &|it, name| {
            law_tests::explain(it, name)
                .unwrap_or_else(|| Row::of(it, Status::NeverReached, unplaced))
        });
        let open = mutations
            .iter()
            .zip(&mut rows)
            .filter(|(_, row)| row.status == Status::NeverReached)
            .collect();
        let explaining = rust::Explaining {
            auditing: self,
            workspace,
            options: &options,
            copy: &copy,
            products: &scratch.path().join("target"),
        };
        let additions = explaining.explain(open);
        let mut audit = self.audit(rows, additions);
        let (by_laws, open) = (audit.that_are(Status::CaughtByLaws).count(), audit.open());
        audit.notes.extend((!with_laws.is_empty() && self.from.is_none() && by_laws + open > 0).then(|| match mutations.iter().any(law_tests::have_run) {
            true => format!("The crate's other tests miss {}. With the laws, {open} are missed.", plural(by_laws + open, "mutant")),
            false => "No law was run. See that `cargo test` runs the laws, with the arguments that you gave.".to_owned(),
        }));
        Ok(audit)
    }

    /// A diff may change no code, and then `cargo mutants` leaves no results.
    fn read(&self, folder: &Path, source: impl Fn(&str) -> String) -> Result<Vec<Mutation>> {
        if self.is_for_a_diff() && !folder.join("outcomes.json").exists() {
            Ok(Vec::new())
        } else {
            outcomes::read(folder, source)
        }
    }

    /// Cargo runs in a copy, so that it writes nothing among a student's files.
    fn of_starter(&self, package: &Package, options: &Options) -> Result<Audit> {
        let sources = Submission::open(self.path)?;
        let copy = sources.unpack()?;
        if self.from.is_none() {
            for name in SETTINGS.into_iter().filter(|name| self.path.join(name).is_file()) {
                write_file(&copy.files().join(name), read_text(&self.path.join(name))?)?;
            }
            outcomes::run(&copy.files(), &copy.products(), &options.arguments)?;
        }
        let mutations = self
            .read(self.from.unwrap_or(&copy.products().join("mutants.out")), |file| {
                sources.text(file)
            })?;
        let runtimes = Runtimes::new(LAB, self.policy.clone(), None, None);
        let auditor = Auditor::new(runtimes.answer_builder()?, &sources, self.sampling)?;
        let rows = self.rows(&mutations, &|mutation, name| auditor.explain(mutation, name));
        let libraries = package.targets.iter().filter(|target| target.library().is_some());
        let additions = libraries
            .flat_map(|target| rust::placed(package, target, &distinct_tests(&rows)))
            .collect();
        Ok(Audit { cases: auditor.cases(), ..self.audit(rows, additions) })
    }

    /// `explain` is given each missed mutant, and a name for its test.
    fn rows(
        &self,
        mutations: &[Mutation],
        explain: &(dyn Fn(&Mutation, &str) -> Row + Sync),
    ) -> Vec<Row> {
        let row = |(index, mutation): (usize, &Mutation)| match mutation.summary {
            Summary::CaughtMutant => Row::of(mutation, Status::Caught, ""),
            Summary::Timeout => Row::of(mutation, Status::Timeout, ""),
            Summary::Unviable => Row::of(mutation, Status::Unviable, ""),
            Summary::BuildTimeout => Row::of(
                mutation,
                Status::CouldNotRun,
                "The compiler did not finish with it. If it only needs longer, add `-- --build-timeout SECONDS`.",
            ),
            _ => explain(
                mutation,
                &format!("gap_{}_at_line_{}", index + 1, mutation.span.start.line),
            ),
        };
        let rows = mutations.par_iter().with_max_len(1).enumerate().map(row);
        rows.inspect(|_| (self.progress)(mutations.len())).collect()
    }

    fn unless_accepted(&self, row: Row) -> Row {
        match self.accepted.accept.iter().find(|entry| entry.covers(&row.name)) {
            Some(_) if row.test.is_some() => {
                let reason =
                    format!("{} It is on the accept-list, but is no equivalent.", row.reason);
                row.because(reason.trim_start())
            }
            Some(entry) if row.status.is_open() => {
                Row { status: Status::Accepted, ..row }.because(&entry.reason)
            }
            _ => row,
        }
    }
}
