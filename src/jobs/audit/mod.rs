//! Runs `cargo mutants` on a crate, and explains each mutant that its tests missed.

pub mod accept;
mod law_tests;
pub mod outcomes;
pub mod package;
mod reach;
mod starter;
pub mod verdict;
mod workspace;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::engine::counts::plural;
use crate::engine::lab::AnyLab;
use crate::engine::runtimes::Runtimes;
use crate::engine::sandbox::{self, Policy};
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::files::{read_text, write_file};
use accept::AcceptList;
use outcomes::{Mutation, Summary};
use package::Package;
use starter::Auditor;
use verdict::{Audit, Row, Status};

/// The lab whose Rust starters can be audited.
static LAB: &dyn AnyLab = &crate::labs::requests::lab::LAB;
const ANSWER: &str = "src/lib.rs";
/// Hidden, and so not among a submission's files.
const SETTINGS: [&str; 2] = [".cargo/mutants.toml", ".cargo/config.toml"];

pub struct Auditing<'a> {
    pub root: &'a Path,
    /// A `mutants.out` to read, instead of running `cargo mutants`.
    pub from: Option<&'a Path>,
    /// For `cargo mutants`.
    pub arguments: &'a [String],
    pub accepted: AcceptList,
    pub sampling: Sampling,
    pub policy: Policy,
    /// Is told how many mutants there are, each time that one is done.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

impl Auditing<'_> {
    pub fn run(&self, package: &Package) -> Result<Audit> {
        let mut audit = match package {
            Package::Starter => self.of_starter()?,
            Package::WithLaws { workspace } => self.of_crate_with_laws(workspace)?,
        };
        ensure!(audit.viable() > 0, "none of the mutants builds, so nothing was audited");
        let names = self.accepted.accept.iter().map(|entry| entry.mutant.as_str());
        let is_unused =
            |name: &&str| !audit.that_are(Status::Accepted).any(|row| row.name.ends_with(name));
        let note = |name| format!("The accept-list's {name:?} quiets nothing.");
        let notes: Vec<_> = names.filter(is_unused).map(note).collect();
        audit.notes.splice(..0, notes);
        Ok(audit)
    }

    fn of_starter(&self) -> Result<Audit> {
        let sources = Submission::open(self.root)?;
        let runtimes = Runtimes::new(LAB, self.policy.clone(), None, None);
        let mutations = self.starter_mutations(&sources)?;
        let auditor = Auditor::new(runtimes.answer_builder()?, &sources, self.sampling)?;
        Ok(Audit {
            seed: self.sampling.seed,
            cases: auditor.cases(),
            mutants: self.rows(&mutations, &|mutation, name| auditor.explain(mutation, name)),
            notes: Vec::from_iter(sandbox::note_on(&self.policy.guards_off(self.root))),
        })
    }

    /// Cargo runs in a copy, so that it writes nothing among a student's files.
    fn starter_mutations(&self, sources: &Submission) -> Result<Vec<Mutation>> {
        let source = |file: &str| sources.text(file);
        if let Some(folder) = self.from {
            return outcomes::read(folder, source);
        }
        let copy = sources.unpack()?;
        for name in SETTINGS.into_iter().filter(|name| self.root.join(name).is_file()) {
            write_file(&copy.files().join(name), read_text(&self.root.join(name))?)?;
        }
        outcomes::run(&copy.files(), &copy.products(), self.arguments)?;
        outcomes::read(&copy.products().join("mutants.out"), source)
    }

    fn of_crate_with_laws(&self, workspace: &Path) -> Result<Audit> {
        let (scratch, is_own_run) = (tempfile::tempdir()?, self.from.is_none());
        if is_own_run {
            let copy = scratch.path().join("workspace");
            workspace::copy(workspace, &copy)?;
            let root = self.root.canonicalize()?;
            let member = root.strip_prefix(workspace.canonicalize()?)?;
            outcomes::run(&copy.join(member), scratch.path(), self.arguments)?;
        }
        let source = |file: &str| fs::read_to_string(workspace.join(file)).unwrap_or_default();
        let mutations =
            outcomes::read(self.from.unwrap_or(&scratch.path().join("mutants.out")), source)?;
        let mutants =
            self.rows(&mutations, &|mutation, name| law_tests::explain(mutation, name, is_own_run));
        let mut audit =
            Audit { seed: Sampling::default().seed, cases: 0, mutants, notes: Vec::new() };
        let (by_laws, open) = (audit.that_are(Status::CaughtByLaws).count(), audit.open());
        let missed = plural(by_laws + open, "mutant");
        let note =
            format!("The crate's other tests miss {missed}. With the laws, {open} are missed.");
        audit.notes.extend(is_own_run.then_some(note));
        Ok(audit)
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
            _ => {
                let name = format!("gap_{}_at_line_{}", index + 1, mutation.span.start.line);
                self.unless_accepted(mutation, explain(mutation, &name))
            }
        };
        let rows = mutations.par_iter().with_max_len(1).enumerate().map(row);
        rows.inspect(|_| (self.progress)(mutations.len())).collect()
    }

    fn unless_accepted(&self, mutation: &Mutation, row: Row) -> Row {
        match self.accepted.accept.iter().find(|entry| entry.covers(&mutation.name)) {
            Some(_) if row.test.is_some() => {
                let reason =
                    format!("{} It is on the accept-list, but is no equivalent.", row.reason);
                Row { reason: reason.trim_start().to_owned(), ..row }
            }
            Some(entry) => Row::of(mutation, Status::Accepted, &entry.reason),
            None => row,
        }
    }
}
