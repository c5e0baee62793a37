//! `samekey grade`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::Verdict;
use super::grading::{Marking, Running, Work};
use super::options::Gate;
use super::output::{Output, write_file};
use crate::grade::Grader;
use crate::grade::marks::{Grade, Status};
use crate::report;
use crate::submission::{Language, Submission};

#[derive(Args)]
pub struct Arguments {
    /// A .py, .ipynb or .rs file, or a folder or zip that holds one
    #[arg(required_unless_present = "command")]
    path: Option<PathBuf>,
    /// Save each witness there as LAW.json
    #[arg(long, value_name = "DIR")]
    save_witnesses: Option<PathBuf>,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    output: Output<Format>,
    #[command(flatten)]
    marking: Marking,
    #[command(flatten)]
    running: Running,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
    Gradescope,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    arguments
        .output
        .prepare(arguments.path.iter().chain(&arguments.marking.rubric).map(PathBuf::as_path))?;
    let grader =
        arguments.marking.grader(arguments.marking.rubric()?, &arguments.running, Work::Answer)?;
    let grade = grade(&grader, arguments.path.as_deref())?;
    for fault in grade.findings() {
        if let Some(folder) = &arguments.save_witnesses {
            write_file(
                &folder.join(format!("{}.json", fault.evidence.law)),
                fault.evidence.witness.json(),
            )?;
        }
    }
    let feedback = grader.rubric.feedback;
    arguments.output.emit(|format| match format {
        Format::Text => report::grade::text(&grade, feedback),
        Format::Json => report::json(&grade),
        Format::Junit => report::grade::junit(&grade, feedback),
        Format::Gradescope => report::gradescope::results(&grade, feedback),
    })?;
    Ok(arguments.gate.verdict(grade.percent()))
}

fn grade(grader: &Grader, path: Option<&Path>) -> Result<Grade> {
    let Some(path) = path else {
        let command = grader.workshop.command.as_ref().context("give a path or --command")?;
        return grader.examine(&command.launch(None)?, Language::Other, Path::new(""));
    };
    path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    match Submission::open(path) {
        Ok(submission) => grader.grade(&submission, path),
        Err(cause) => Ok(Grade::ungraded(&grader.rubric, Status::Refused, format!("{cause:#}"))),
    }
}
