//! `samekey replay`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};

use super::Verdict;
use super::grading::Running;
use super::output::Output;
use crate::course::rubric::Limits;
use crate::engine::lab::find_mutant;
use crate::engine::submission::Submission;
use crate::files;
use crate::jobs::probe;
use crate::jobs::replay::{self, Saved};
use crate::labs::{self, LABS};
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
    let witnesses =
        files::json_files(&arguments.path)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let labs =
        labs::graded().filter(|lab| witnesses.iter().any(|saved| saved.lab.name() == lab.name()));
    let runtimes = labs.map(|lab| arguments.running.runtimes(lab, Limits::default()));
    let runtimes = runtimes.collect::<Result<Vec<_>>>()?;
    let replay = match (&arguments.mutant, &arguments.submission, &arguments.running.command) {
        (Some(_), _, Some(_)) => bail!("give --mutant or --command, not both"),
        (Some(id), ..) => replay::on_mutant(&witnesses, find_mutant(LABS, id)?)?,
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

fn read(file: PathBuf) -> Result<Saved> {
    let name = files::name(&file);
    let json = files::read_text(&file)?;
    ensure!(
        !probe::is_witness(&json),
        "{name} is a witness against a service; give it to `samekey probe` with --replay"
    );
    Saved::read(LABS, &name, &json).context(name)
}
