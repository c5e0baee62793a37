//! `samekey replay`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::output::Output;
use super::{Verdict, input};
use crate::case::Case;
use crate::contract::Reference;
use crate::hunt::witness::Witness;
use crate::law::Law;
use crate::mutations;
use crate::report;
use crate::report::replay::{Replay, Replayed};
use crate::subject::{InProcess, Subject};

#[derive(Args)]
pub struct Arguments {
    /// A witness, or a folder of them
    path: PathBuf,
    /// Run it on this mutant [default: on the reference]
    #[arg(long, value_name = "ID")]
    mutant: Option<String>,
    #[command(flatten)]
    output: Output<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let (name, mut subject): (_, Box<dyn Subject>) = match &arguments.mutant {
        Some(id) => {
            let mutant = mutations::find(id)?;
            (id.as_str(), Box::new(InProcess(|| mutant.lab())))
        }
        None => ("the reference", Box::new(InProcess(|| Reference))),
    };
    let witnesses = files(&arguments.path)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    arguments.output.prepare()?;
    let replayed = |(file, law, case): (String, _, Case)| {
        Replayed::of(file, law, &case, subject.observe(&case))
    };
    let replay = Replay {
        subject: name.to_owned(),
        witnesses: witnesses.into_iter().map(replayed).collect(),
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

fn read(file: PathBuf) -> Result<(String, &'static Law, Case)> {
    let name = input::name(&file);
    let (law, case) = Witness::read(&input::read_text(&file)?).context(name.clone())?;
    Ok((name, law, case))
}
