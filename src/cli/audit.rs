//! `samekey audit`.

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
use crate::jobs::audit::outcomes::{self, Mutation, Summary};
use crate::jobs::audit::{ANSWER, Auditor, Explanation, LAB};
use crate::jobs::edit::Edit;
use crate::report::audit::{Audit, Row, Status};
use crate::report::matrix::{markdown, stryker};
use crate::report::{self, html};

const USUAL_ACCEPT_LIST: &str = "samekey-accept.toml";
/// Hidden, and so not among a submission's files.
const SETTINGS: [&str; 2] = [".cargo/mutants.toml", ".cargo/config.toml"];

#[derive(Args)]
pub struct Arguments {
    /// A crate made by `samekey new --lang rust`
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
    ensure!(
        root.join(ANSWER).is_file() && root.join("Cargo.toml").is_file(),
        "{} is no starter crate: it lacks Cargo.toml or {ANSWER}",
        root.display()
    );
    let sources = Submission::open(root)?;
    let accept_list = arguments
        .accept
        .clone()
        .or(Some(root.join(USUAL_ACCEPT_LIST)).filter(|usual| usual.exists()));
    let accepted = accept_list
        .map(|path| AcceptList::read(&input::read_text(&path)?).with_context(|| input::name(&path)))
        .transpose()?
        .unwrap_or_default();
    arguments.from.iter().try_for_each(|folder| outcomes::check_age(folder, root, &sources))?;
    let inputs: Vec<_> = sources
        .files
        .keys()
        .filter(|file| file.ends_with(".rs"))
        .map(|file| root.join(file))
        .collect();
    arguments.output.prepare(inputs.iter().map(PathBuf::as_path))?;

    let mutations = mutations(arguments, root, &sources)?;
    let policy = arguments.sandbox.policy(Limits::default())?;
    let runtimes = Runtimes::new(LAB, policy, None, None);
    let sampling = arguments.sampling.or(Sampling::default());
    let auditor = Auditor::new(runtimes.answer_builder()?, &sources, sampling)?;
    let progress = ProgressBar::new(mutations.len() as u64);
    let rows = mutations
        .par_iter()
        .with_max_len(1)
        .enumerate()
        .map(|(index, mutation)| row(&auditor, &sources, &accepted, index, mutation));
    let mutants: Vec<Row> = rows.inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();

    let is_used = |name: &&str| {
        mutants.iter().any(|row| row.status == Status::Accepted && row.name.ends_with(name))
    };
    let unused =
        accepted.accept.iter().map(|entry| entry.mutant.as_str()).filter(|name| !is_used(name));
    let notes = unused
        .map(|name| format!("The accept-list names {name:?}, but no such mutant needed accepting."))
        .chain(report::guards(&runtimes.policy.guards_off(root)))
        .collect();
    let audit = Audit { seed: sampling.seed, cases: auditor.cases(), mutants, notes };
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

/// Cargo runs in a copy, since even reading a manifest can write a lock file.
fn mutations(arguments: &Arguments, root: &Path, sources: &Submission) -> Result<Vec<Mutation>> {
    if let Some(folder) = &arguments.from {
        return outcomes::read(folder, sources);
    }
    let copy = sources.unpack()?;
    for name in SETTINGS.into_iter().filter(|name| root.join(name).is_file()) {
        write_file(&copy.files().join(name), input::read_text(&root.join(name))?)?;
    }
    outcomes::run(&copy.files(), &copy.products(), &arguments.passed_on)?;
    outcomes::read(&copy.products().join("mutants.out"), sources)
}

fn row(
    auditor: &Auditor,
    sources: &Submission,
    accepted: &AcceptList,
    index: usize,
    mutation: &Mutation,
) -> Row {
    let edit = Edit::between(&mutation.file, &sources.text(&mutation.file), &mutation.mutated);
    let plain = |status, reason: &str| Row {
        name: mutation.name.clone(),
        status,
        reason: reason.to_owned(),
        evidence: None,
        test: None,
        edit: edit.clone(),
    };
    let name = format!("gap_{}_at_line_{}", index + 1, mutation.span.start.line);
    let acceptance = accepted.accept.iter().find(|entry| entry.covers(&mutation.name));
    match mutation.summary {
        Summary::CaughtMutant => plain(Status::Caught, ""),
        Summary::Timeout => plain(Status::Timeout, ""),
        Summary::Unviable => plain(Status::Unviable, ""),
        _ => match (auditor.explain(mutation, &name), acceptance) {
            (Explanation::Gap { evidence, test, is_pinned }, _) => {
                let pinned = is_pinned.then_some(
                    "The test pins what the code gives now, which is not what the reference gives.",
                );
                let refuted = acceptance.map(|_| "It is on the accept-list, but is no equivalent.");
                let reason = pinned.into_iter().chain(refuted).collect::<Vec<_>>().join(" ");
                Row { evidence: Some(*evidence), test: Some(test), ..plain(Status::Gap, &reason) }
            }
            (_, Some(entry)) => plain(Status::Accepted, &entry.reason),
            (Explanation::NoDifference, _) => plain(
                Status::NoDifference,
                &format!("Reached, with no difference in {} cases.", auditor.cases()),
            ),
            (Explanation::NeverReached, _) => plain(
                Status::NeverReached,
                &format!("None of {} cases reached it.", auditor.cases()),
            ),
            (Explanation::CouldNotRun(cause), _) => plain(Status::CouldNotRun, &cause),
        },
    }
}
