//! `samekey new`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::options::{self, Lang};
use super::{Verdict, output};
use crate::engine::lab::AnyLab;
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
    /// Which lab it is for
    #[arg(long, value_parser = options::lab(), default_value = LABS[0].name())]
    lab: &'static dyn AnyLab,
}

pub fn run(Arguments { dir, lang, lab }: &Arguments) -> Result<Verdict> {
    let (name, files) = (lab.name(), (lab.materials().starter)((*lang).into()));
    let files = files.with_context(|| format!("the {name}'s starter is in Python only"))?;
    let option = if name == LABS[0].name() { String::new() } else { format!(" --lab {name}") };
    for (name, _) in &files {
        let path = dir.join(name);
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists already, so nothing was written",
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
