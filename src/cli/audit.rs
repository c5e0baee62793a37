//! `samekey audit`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use indicatif::ProgressBar;

use super::Verdict;
use super::options::{Gate, SamplingOptions};
use super::output::Output;
use super::running::SandboxOptions;
use crate::course::rubric::Limits;
use crate::engine::strategy::Sampling;
use crate::files;
use crate::jobs::audit::accept::AcceptList;
use crate::jobs::audit::package::{Package, rust_files};
use crate::jobs::audit::{Auditing, outcomes};
use crate::report::matrix::{markdown, stryker};
use crate::report::{self, html};

const USUAL_ACCEPT_LIST: &str = "samekey-accept.toml";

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
        .map(|path| AcceptList::read(&files::read_text(&path)?).with_context(|| files::name(&path)))
        .transpose()?
        .unwrap_or_default();
    arguments.from.iter().try_for_each(|folder| outcomes::check_age(folder, root))?;
    let inputs: Vec<_> = rust_files(root).iter().map(|file| root.join(file)).collect();
    arguments.output.prepare(inputs.iter().map(PathBuf::as_path))?;

    let bar = ProgressBar::no_length();
    let auditing = Auditing {
        root,
        from: arguments.from.as_deref(),
        arguments: &arguments.passed_on,
        accepted,
        sampling: arguments.sampling.or(Sampling::default()),
        policy: arguments.sandbox.policy(Limits::default())?,
        progress: &|all| {
            bar.set_length(all as u64);
            bar.inc(1);
        },
    };
    let audit = auditing.run(&package);
    bar.finish_and_clear();
    let audit = audit?;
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
