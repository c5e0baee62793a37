//! `samekey replay`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};

use super::output::Output;
use super::running::Running;
use super::{Verdict, lab};
use crate::course::rubric::{Limits, Rubric};
use crate::engine::lab::{AnyLab, find_mutant};
use crate::engine::materials::Materials;
use crate::engine::submission::Submission;
use crate::files;
use crate::jobs::probe;
use crate::jobs::replay::{self, Saved};
use crate::report;

#[derive(Args)]
pub struct Arguments {
    /// A witness, or a folder of them
    path: PathBuf,
    /// Run it on this mutant [default: on the reference]
    #[arg(long, value_name = "ID")]
    mutant: Option<String>,
    /// Run it on this answer to the lab
    #[arg(long, value_name = "PATH", conflicts_with = "mutant")]
    submission: Option<PathBuf>,
    /// The folder of the lab that the witnesses are of, unless that is built in
    #[arg(long, value_name = "DIR")]
    lab: Option<PathBuf>,
    #[command(flatten)]
    output: Output<Format>,
    #[command(flatten)]
    running: Running,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    arguments.output.prepare(
        [&arguments.path].into_iter().chain(&arguments.submission).map(PathBuf::as_path),
    )?;
    let files = files::json_files(&arguments.path)?;
    let labs = &lab::all_or(arguments.lab.as_ref(), &Rubric::default(), &arguments.running)?;
    let witnesses = files.into_iter().map(|file| read(labs, file)).collect::<Result<Vec<_>>>()?;
    let is_needed = |lab: &&dyn AnyLab| {
        let Materials { name, .. } = lab.materials();
        lab.materials().is_graded() && witnesses.iter().any(|saved| saved.lab.name() == *name)
    };
    let runtimes = labs
        .iter()
        .copied()
        .filter(is_needed)
        .map(|lab| arguments.running.runtimes(lab, Limits::default()));
    let runtimes = runtimes.collect::<Result<Vec<_>>>()?;
    let replay = match (&arguments.mutant, &arguments.submission, &arguments.running.command) {
        (Some(_), _, Some(_)) => bail!("give --mutant or --command, not both"),
        (Some(id), ..) => replay::on_mutant(&witnesses, find_mutant(labs, id)?)?,
        (None, None, None) => replay::on_reference(&witnesses),
        (None, path, _) => {
            let submission = path.as_deref().map(Submission::open).transpose()?;
            replay::on_answer(&witnesses, submission.as_ref(), &runtimes)?
        }
    };
    arguments.output.emit(|format| match format {
        Format::Text => replay.text(),
        Format::Json => report::json(&replay),
        Format::Junit => replay.junit(),
    })?;
    Ok(Verdict::held_if(replay.broken() == 0))
}

fn read(labs: &[&'static dyn AnyLab], file: PathBuf) -> Result<Saved> {
    let name = files::name(&file);
    let json = files::read_text(&file)?;
    ensure!(
        !probe::saved::is_witness(&json),
        "{name} is a witness against a service; give it to `samekey probe` with --replay"
    );
    Saved::read(labs, &name, &json).context(name)
}
