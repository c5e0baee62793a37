//! `samekey merge-class`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{Reporting, announce, open_folder, warn_about};
use crate::cli::Verdict;
use crate::course::files::CourseFiles;
use crate::course::store::merge::Merged;

#[derive(Args)]
pub struct Arguments {
    /// The --out folder of each `grade-class --shard`
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// Keep every report, and a feedback file for each student, in this folder; earlier students stay
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(Arguments { shards, out, reporting }: &Arguments) -> Result<Verdict> {
    reporting.prepare([])?;
    let Merged { course, digest, graded } = Merged::of(shards)?;
    let mut folder = open_folder(out, &digest)?;
    folder.begin(&graded.keys().collect())?;
    let folders = Vec::from_iter([out].into_iter().chain(shards).map(PathBuf::as_path));
    let kept = folder.graded.iter().filter(|(id, _)| !graded.contains_key(*id));
    let everyone = Vec::from_iter(kept.chain(&graded).map(|(_, graded)| graded));
    let files = CourseFiles::read(course, &reporting.given(), &folders, &everyone)?;
    graded.into_values().for_each(|graded| folder.update(graded));
    let (class, notices) = folder.finish(&files, false)?;
    announce(notices);
    warn_about(&class, &files);
    reporting.emit(&class, &files)
}
