//! `samekey replay`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};

use super::grading::Running;
use super::output::Output;
use super::{Verdict, input};
use crate::course::rubric::Limits;
use crate::engine::lab::find_mutant;
use crate::engine::submission::Submission;
use crate::jobs::replay::{self, Saved};
use crate::labs::LABS;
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
    let witnesses = files(&arguments.path)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let mut labs: Vec<_> = LABS.to_vec();
    labs.retain(|lab| witnesses.iter().any(|saved| saved.lab.name() == lab.name()));
    let runtimes = labs.into_iter().map(|lab| arguments.running.runtimes(lab, Limits::default()));
    let runtimes = runtimes.collect::<Result<Vec<_>>>()?;
    let replay = match (&arguments.mutant, &arguments.submission, &runtimes[0].command) {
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

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries =
        fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read {}", path.display()))?;
    files.retain(|file| {
        file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    });
    files.sort();
    ensure!(!files.is_empty(), "{} holds no .json file", path.display());
    Ok(files)
}

fn read(file: PathBuf) -> Result<Saved> {
    let name = input::name(&file);
    Saved::read(LABS, &name, &input::read_text(&file)?).context(name)
}
