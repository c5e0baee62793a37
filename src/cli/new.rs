//! `samekey new`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::grading::Marking;
use super::options::Lang;
use super::running::RunningReference;
use super::{Verdict, lab, output};
use crate::files::write_file;
use crate::labs::LABS;
use crate::report::terminal::inert;

#[derive(Args)]
pub struct Arguments {
    /// The folder to put it in
    dir: PathBuf,
    /// The language of the answer
    #[arg(long, value_enum, default_value = "python")]
    lang: Lang,
    #[arg(long, help = lab::help("requests"))]
    lab: Option<PathBuf>,
    /// Take the lab, and the names that it forbids, from this rubric
    #[arg(long, value_name = "FILE")]
    rubric: Option<PathBuf>,
    #[command(flatten)]
    reference: RunningReference,
}

pub fn run(Arguments { dir, lang, lab, rubric, reference }: &Arguments) -> Result<Verdict> {
    let lab = Marking::of(rubric.clone(), lab.clone()).rubric(&reference.running(), None)?.lab();
    let (name, files) = (lab.name(), lab.starter((*lang).into())?);
    // A handout says which lab it is for.
    let is_known = name == LABS[0].name() || lab.materials().folder.is_some();
    let option = if is_known { String::new() } else { format!(" --lab {name}") };
    for (name, _) in &files {
        let path = dir.join(name);
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists already, so nothing was written; delete it, or name another folder",
            path.display()
        );
    }
    files.iter().try_for_each(|(name, text)| write_file(&dir.join(name), text))?;
    let dir = inert(&dir.display().to_string());
    output::print(&format!(
        "The starter is in {dir}. Read its README.md, write step 1, and run `samekey grade . --through 1{option}` there.\n"
    ))?;
    Ok(Verdict::AllHeld)
}
