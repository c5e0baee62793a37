//! `samekey audit`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::grading::SandboxOptions;
use super::options::{Gate, SamplingOptions};
use super::output::{Output, write_file};
use super::{Verdict, input};
use crate::course::rubric::Limits;
use crate::engine::runtimes::Runtimes;
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::jobs::audit::accept::AcceptList;
use crate::jobs::audit::law_tests::{self, Exposure, Said};
use crate::jobs::audit::outcomes::{self, Mutation, Summary};
use crate::jobs::audit::package::{Package, rust_files};
use crate::jobs::audit::{Auditor, Explanation, LAB, workspace};
use crate::report::audit::{Audit, Row, Status};
use crate::report::matrix::{markdown, stryker};
use crate::report::{self, html};

const USUAL_ACCEPT_LIST: &str = "samekey-accept.toml";
/// Hidden, and so not among a submission's files.
const SETTINGS: [&str; 2] = [".cargo/mutants.toml", ".cargo/config.toml"];

#[derive(Args)]
pub struct Arguments {
    /// A crate whose tests call `layer_laws!` or `laws!`, or one made by `samekey new --lang rust`
    #[arg(value_name = "CRATE", default_value = ".")]
    root: PathBuf,
    /// Read this mutants.out, and do not run cargo mutants
    #[arg(long, value_name = "DIR", conflicts_with = "passed_on")]
    from: Option<PathBuf>,
    /// Known equivalents, with reasons [default: samekey-accept.toml in the crate]
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
    /// Arguments for cargo mutants
    #[arg(last = true, value_name = "ARGS")]
    passed_on: Vec<String>,
    #[command(flatten)]
    sampling: SamplingOptions,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    output: Output<Format>,
    #[command(flatten)]
    sandbox: SandboxOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
    Stryker,
    Markdown,
    /// The gaps' tests, as one Rust file
    Tests,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let root = &arguments.root;
    let package = Package::at(root)?;
    let accept_list = arguments
        .accept
        .clone()
        .or(Some(root.join(USUAL_ACCEPT_LIST)).filter(|usual| usual.exists()));
    let accepted = accept_list
        .map(|path| AcceptList::read(&input::read_text(&path)?).with_context(|| input::name(&path)))
        .transpose()?
        .unwrap_or_default();
    arguments.from.iter().try_for_each(|folder| outcomes::check_age(folder, root))?;
    let inputs: Vec<_> = rust_files(root).iter().map(|file| root.join(file)).collect();
    arguments.output.prepare(inputs.iter().map(PathBuf::as_path))?;

    let mut audit = match package {
        Package::Starter => of_starter(arguments, &accepted)?,
        Package::WithLaws { workspace } => of_crate_with_laws(arguments, &workspace, &accepted)?,
    };

    let is_used = |name: &&str| {
        audit.mutants.iter().any(|row| row.status == Status::Accepted && row.name.ends_with(name))
    };
    let unused =
        accepted.accept.iter().map(|entry| entry.mutant.as_str()).filter(|name| !is_used(name));
    let notes: Vec<_> =
        unused.map(|name| format!("The accept-list's {name:?} quiets nothing.")).collect();
    audit.notes.splice(..0, notes);
    ensure!(audit.viable() > 0, "none of the mutants builds, so nothing was audited");
    arguments.output.emit(|format| match format {
        Format::Text => audit.text(),
        Format::Json => report::json(&audit),
        Format::Html => html::matrix::page(&audit.matrix()),
        Format::Stryker => stryker::report(&audit.matrix()),
        Format::Markdown => markdown::summary(&audit.matrix()),
        Format::Tests => audit.tests(),
    })?;
    Ok(arguments.gate.verdict(audit.percent()))
}

fn of_starter(arguments: &Arguments, accepted: &AcceptList) -> Result<Audit> {
    let (root, sampling) = (&arguments.root, arguments.sampling.or(Sampling::default()));
    let sources = Submission::open(root)?;
    let runtimes = Runtimes::new(LAB, arguments.sandbox.policy(Limits::default())?, None, None);
    let mutations = starter_mutations(arguments, &sources)?;
    let auditor = Auditor::new(runtimes.answer_builder()?, &sources, sampling)?;
    let explain = |mutation: &Mutation, name: &str| {
        let (cases, row) =
            (auditor.cases(), |status, reason: &str| Row::of(mutation, status, reason));
        match auditor.explain(mutation, name) {
            Explanation::Gap { evidence, test, is_pinned } => {
                let pinned =
                    "The test pins what the code gives now, which is not what the reference gives.";
                Row {
                    evidence: Some(*evidence),
                    test: Some(test),
                    ..row(Status::Gap, if is_pinned { pinned } else { "" })
                }
            }
            Explanation::NoDifference => {
                row(Status::NoDifference, &format!("Reached, with no difference in {cases} cases."))
            }
            Explanation::NeverReached => {
                row(Status::NeverReached, &format!("None of {cases} cases reached it."))
            }
            Explanation::CouldNotRun(cause) => row(Status::CouldNotRun, &cause),
        }
    };
    Ok(Audit {
        seed: sampling.seed,
        cases: auditor.cases(),
        mutants: rows(&mutations, accepted, explain),
        notes: Vec::from_iter(report::guards(&runtimes.policy.guards_off(root))),
    })
}

/// Cargo runs in a copy, so that it writes nothing among a student's files.
fn starter_mutations(arguments: &Arguments, sources: &Submission) -> Result<Vec<Mutation>> {
    let (root, source) = (&arguments.root, |file: &str| sources.text(file).to_string());
    if let Some(folder) = &arguments.from {
        return outcomes::read(folder, source);
    }
    let copy = sources.unpack()?;
    for name in SETTINGS.into_iter().filter(|name| root.join(name).is_file()) {
        write_file(&copy.files().join(name), input::read_text(&root.join(name))?)?;
    }
    outcomes::run(&copy.files(), &copy.products(), &arguments.passed_on)?;
    outcomes::read(&copy.products().join("mutants.out"), source)
}

fn of_crate_with_laws(
    arguments: &Arguments,
    workspace: &Path,
    accepted: &AcceptList,
) -> Result<Audit> {
    let scratch = tempfile::tempdir()?;
    if arguments.from.is_none() {
        let copy = scratch.path().join("workspace");
        workspace::copy(workspace, &copy)?;
        let member =
            arguments.root.canonicalize()?.strip_prefix(workspace.canonicalize()?)?.to_owned();
        outcomes::run(&copy.join(member), scratch.path(), &arguments.passed_on)?;
    }
    let folder = arguments.from.clone().unwrap_or(scratch.path().join("mutants.out"));
    let mutations = outcomes::read(&folder, |file| {
        fs::read_to_string(workspace.join(file)).unwrap_or_default()
    })?;
    let explain = |mutation: &Mutation, name: &str| match law_tests::said(mutation, name) {
        Said::Broken(exposure) => {
            let Exposure { evidence, test } = *exposure;
            Row {
                evidence: Some(evidence),
                test: Some(test),
                ..Row::of(mutation, Status::CaughtByLaws, "")
            }
        }
        Said::Nothing if arguments.from.is_none() => Row::of(
            mutation,
            Status::CouldNotRun,
            "No law was run on it. See that `cargo test` runs the laws, with the arguments that you gave.",
        ),
        Said::Nothing => Row::of(mutation, Status::NoDifference, "No test fails on it."),
        Said::Held => Row::of(mutation, Status::NoDifference, "No law is broken by it."),
    };
    let mutants = rows(&mutations, accepted, explain);
    let count = |is_counted: fn(Status) -> bool| {
        mutants.iter().filter(|row| is_counted(row.status)).count()
    };
    let (by_laws, open) = (count(|status| status == Status::CaughtByLaws), count(Status::is_open));
    let note = format!(
        "The crate's other tests miss {}. With the laws, {open} are missed.",
        report::plural(by_laws + open, "mutant")
    );
    let notes = Vec::from_iter(arguments.from.is_none().then_some(note));
    Ok(Audit { seed: Sampling::default().seed, cases: 0, mutants, notes })
}

/// `explain` is given each missed mutant, and a name for its test.
fn rows(
    mutations: &[Mutation],
    accepted: &AcceptList,
    explain: impl Fn(&Mutation, &str) -> Row + Sync,
) -> Vec<Row> {
    let row = |(index, mutation): (usize, &Mutation)| {
        let mut row = match mutation.summary {
            Summary::CaughtMutant => return Row::of(mutation, Status::Caught, ""),
            Summary::Timeout => return Row::of(mutation, Status::Timeout, ""),
            Summary::Unviable => return Row::of(mutation, Status::Unviable, ""),
            _ => explain(
                mutation,
                &format!("gap_{}_at_line_{}", index + 1, mutation.span.start.line),
            ),
        };
        match accepted.accept.iter().find(|entry| entry.covers(&mutation.name)) {
            Some(_) if row.test.is_some() => {
                let reason =
                    format!("{} It is on the accept-list, but is no equivalent.", row.reason);
                row.reason = reason.trim_start().to_owned();
                row
            }
            Some(entry) => Row::of(mutation, Status::Accepted, &entry.reason),
            None => row,
        }
    };
    let progress = ProgressBar::new(mutations.len() as u64);
    let rows = mutations.par_iter().with_max_len(1).enumerate().map(row);
    let rows = rows.inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();
    rows
}
