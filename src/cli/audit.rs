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
use crate::jobs::audit::verdict::Addition;
use crate::jobs::audit::{Auditing, Project, outcomes};
use crate::report::matrix::{markdown, stryker};
use crate::report::{self, html};

const USUAL_ACCEPT_LIST: &str = "samekey-accept.toml";

#[derive(Args)]
pub struct Arguments {
    /// A Rust crate or workspace, or a Python file or folder
    #[arg(value_name = "PATH", default_value = ".")]
    root: PathBuf,
    /// Add the tests for the gaps to the project. Nothing that is there is changed
    #[arg(long)]
    write: bool,
    /// Read this mutants.out, and do not run cargo mutants
    #[arg(long, value_name = "DIR", conflicts_with = "passed_on")]
    from: Option<PathBuf>,
    /// Known equivalents, with reasons [default: samekey-accept.toml in the project's root]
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
    /// The Python to run the code with [default: the one that samekey was installed into, or else python3]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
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
    /// The gaps' tests, as one file
    Tests,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let root = &arguments.root;
    let project = Project::at(root)?;
    let folder = if let Project::Python(layout) = &project { &layout.root } else { root };
    let accept_list = arguments
        .accept
        .clone()
        .or(Some(folder.join(USUAL_ACCEPT_LIST)).filter(|usual| usual.exists()));
    let accepted = accept_list
        .map(|path| AcceptList::read(&files::read_text(&path)?).with_context(|| files::name(&path)))
        .transpose()?
        .unwrap_or_default();
    arguments.from.iter().try_for_each(|folder| outcomes::check_age(folder, root))?;
    arguments.output.prepare(project.files().iter().map(PathBuf::as_path))?;

    let bar = ProgressBar::no_length();
    let auditing = Auditing {
        path: root,
        python: arguments.python.as_deref(),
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
    let audit = auditing.run(&project);
    bar.finish_and_clear();
    let audit = audit?;
    for Addition { file, text, .. } in audit.additions.iter().filter(|_| arguments.write) {
        files::append(file, text)?;
    }
    arguments.output.emit(|format| match format {
        Format::Text => audit.text(arguments.write),
        Format::Json => report::json(&audit),
        Format::Html => html::matrix::page(&audit.matrix()),
        Format::Stryker => stryker::report(&audit.matrix()),
        Format::Markdown => markdown::summary(&audit.matrix()),
        Format::Tests => audit.tests(),
    })?;
    Ok(arguments.gate.verdict(audit.percent()))
}
