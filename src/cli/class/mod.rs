//! The commands that mark a whole class, and what they share: their options, and their output.

pub mod grade;
pub mod merge;
mod progress;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::Verdict;
use super::options::Gate;
use super::output::{Output, tell, warn};
use crate::course::Notice;
use crate::course::class::Class;
use crate::course::files::{CourseFiles, Given};
use crate::course::store::{MarksFolder, Report};
use crate::report::class::folder;
use crate::report::class::imports::Imports;
use crate::report::terminal::inert;
use crate::report::{self, html};

#[derive(Args)]
pub struct Reporting {
    /// Who is enrolled: a Canvas gradebook, a Moodle grading worksheet or a Gradescope roster
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Who works together in Canvas: the CSV file that it exports for a group set
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// Points to add or take off: a CSV file of id,points,reason
    #[arg(long, value_name = "FILE")]
    adjust: Option<PathBuf>,
    /// Convert the marks in canvas.csv or moodle.csv to the roster's maximum for the assignment [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    scale: Option<bool>,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    output: Output<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    Canvas,
    Moodle,
    Html,
}

impl Reporting {
    fn prepare<'a>(&'a self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let inputs = inputs.into_iter().chain(&self.roster).chain(&self.groups).chain(&self.adjust);
        self.output.prepare(inputs.map(PathBuf::as_path))
    }

    fn given(&self) -> Given<'_> {
        let [roster, groups, adjust] =
            [&self.roster, &self.groups, &self.adjust].map(Option::as_deref);
        Given { roster, groups, adjust, scale: self.scale }
    }

    fn emit(&self, class: &Class, files: &CourseFiles) -> Result<Verdict> {
        let imports = Imports::of(class, files);
        let [canvas, moodle] = [
            (
                Format::Canvas,
                imports.canvas(),
                "these submissions have no Canvas ids; give Canvas's gradebook as --roster",
            ),
            (Format::Moodle, imports.moodle(), "give Moodle's grading worksheet as --roster"),
        ]
        .map(|(format, text, advice)| match self.output.wants(|wanted| wanted == format) {
            true => text.context(advice),
            false => Ok(String::new()),
        });
        let (canvas, moodle) = (canvas?, moodle?);
        self.output.emit(|format| match format {
            Format::Text => class.text(),
            Format::Json => report::json(class),
            Format::Csv => class.gradebook(),
            Format::Canvas => canvas.clone(),
            Format::Moodle => moodle.clone(),
            Format::Html => html::class::page(class),
        })?;
        let is_gated = self.gate.fail_under.is_some();
        anyhow::ensure!(
            !is_gated || class.held_notice().is_empty(),
            "--fail-under cannot be judged while marks are held"
        );
        let lowest = class.submissions.iter().map(|row| row.grade.percent()).fold(100.0, f64::min);
        Ok(self.gate.fail_under.map_or(Verdict::AllHeld, |_| self.gate.verdict(lowest)))
    }
}

fn open_folder(path: &Path, digest: &str) -> Result<MarksFolder> {
    MarksFolder::open(path, digest, |class, files| {
        let page: Report = ("report.html".to_owned(), Some(html::class::page(class).into()));
        Ok([folder::reports(class, files)?, vec![page]].concat())
    })
}

fn announce(notices: impl IntoIterator<Item = Notice>) {
    for notice in notices {
        match notice {
            Notice::News(text) => tell(&inert(&text)),
            Notice::Warning(text) => warn(&text),
        }
    }
}

fn warn_about(class: &Class, files: &CourseFiles) {
    announce(folder::warnings(class, files).into_iter().map(Notice::Warning));
}
