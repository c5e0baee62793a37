//! `samekey new`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::{Verdict, output};
use crate::law::Lesson;
use crate::report::terminal::inert;
use crate::starter::{self, Lang};

#[derive(Args)]
pub struct Arguments {
    /// The folder to put it in
    dir: PathBuf,
    /// The language of the answer
    #[arg(long, value_enum, default_value = "python")]
    lang: Lang,
    /// Which lab it is for
    #[arg(long, value_enum, default_value = "requests")]
    lab: Lesson,
}

pub fn run(Arguments { dir, lang, lab }: &Arguments) -> Result<Verdict> {
    ensure!(
        *lab == Lesson::Requests || *lang == Lang::Python,
        "the loader's starter is in Python only"
    );
    let (files, option) = match lab {
        Lesson::Requests => (starter::files(*lang), ""),
        Lesson::Loader => (starter::loader_files(), " --lab loader"),
    };
    for (name, _) in &files {
        let path = dir.join(name);
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists already, so nothing was written",
            path.display()
        );
    }
    files.iter().try_for_each(|(name, text)| output::write_file(&dir.join(name), text))?;
    let dir = inert(&dir.display().to_string());
    output::print(&format!(
        "The starter is in {dir}. Read its README.md, then run `samekey grade .{option}` there.\n"
    ))?;
    Ok(Verdict::AllHeld)
}
