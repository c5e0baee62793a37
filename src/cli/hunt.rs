//! `samekey hunt`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::options::{self, Gate, SamplingOptions};
use super::output::{Output, warn};
use super::running::RunningReference;
use super::{Verdict, lab};
use crate::engine::lab::{AnyLab, MutantInfo, all_mutants, find_mutant};
use crate::engine::materials::FromFolder;
use crate::engine::strategy::Sampling;
use crate::files::write_file;
use crate::jobs::hunt::hunt;
use crate::report::matrix::{markdown, stryker};
use crate::report::{self, html};

#[derive(Args)]
pub struct Arguments {
    #[arg(long, help = lab::help("all that are built in"))]
    lab: Option<PathBuf>,
    /// Hunt this set of mutants; may be repeated [default: all]
    #[arg(long, value_parser = options::set())]
    set: Vec<&'static str>,
    /// Hunt this mutant; may be repeated
    #[arg(long, value_name = "ID")]
    mutant: Vec<String>,
    /// Run every law on every mutant, as the html format always does
    #[arg(long)]
    matrix: bool,
    /// Save each witness there as ID.json
    #[arg(long, value_name = "DIR")]
    save_witnesses: Option<PathBuf>,
    #[command(flatten)]
    sampling: SamplingOptions,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    output: Output<Format>,
    #[command(flatten)]
    reference: RunningReference,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
    Html,
    Stryker,
    Markdown,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    arguments.output.prepare([])?;
    let labs = &lab::all_or(
        arguments.lab.as_ref(),
        &arguments.sampling.usual_rubric(),
        &arguments.reference.running(),
    )?;
    if arguments.lab.is_none() && Path::new(FromFolder::REFERENCE).is_file() {
        warn(
            "this hunts the built-in labs. To hunt the reference.py in this folder, add `--lab .`",
        );
    }
    let mutants = chosen(labs, arguments)?;
    let matrix =
        arguments.matrix || arguments.output.wants(|format| matches!(format, Format::Html));
    let hunt = hunt(labs, &mutants, arguments.sampling.or(Sampling::default()), matrix)?;
    let lists_all = !(arguments.set.is_empty() && arguments.mutant.is_empty());
    for row in &hunt.mutants {
        if let (Some(folder), Some(evidence)) = (&arguments.save_witnesses, &row.evidence) {
            write_file(&folder.join(format!("{}.json", row.id)), evidence.witness.json())?;
        }
    }
    arguments.output.emit(|format| match format {
        Format::Text => hunt.text(lists_all),
        Format::Json => report::json(&hunt),
        Format::Junit => hunt.junit(),
        Format::Html => html::matrix::page(&hunt.matrix()),
        Format::Stryker => stryker::report(&hunt.matrix()),
        Format::Markdown => markdown::summary(&hunt.matrix()),
    })?;
    let is_gated = arguments.gate.fail_under.is_some();
    Ok(if hunt.review.vouches() {
        arguments.gate.verdict(hunt.percent(is_gated))
    } else {
        Verdict::Findings
    })
}

fn chosen(
    labs: &[&'static dyn AnyLab],
    Arguments { set: sets, mutant: ids, .. }: &Arguments,
) -> Result<Vec<MutantInfo>> {
    ids.iter().try_for_each(|id| find_mutant(labs, id).map(drop))?;
    let mut mutants = all_mutants(labs);
    for set in sets {
        let is_built = mutants.iter().any(|mutant| mutant.set == *set);
        ensure!(
            is_built,
            "nothing was hunted, because this {} has no mutant of the set {set}",
            if labs.len() > 1 { "build" } else { "lab" }
        );
    }
    if !(sets.is_empty() && ids.is_empty()) {
        mutants.retain(|mutant| sets.contains(&mutant.set) || ids.iter().any(|id| id == mutant.id));
    }
    Ok(mutants)
}
