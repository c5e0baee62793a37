//! `samekey grade`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::Verdict;
use super::grading::{Marking, Running};
use super::options::Gate;
use super::output::{Output, write_file};
use crate::engine::materials::Language;
use crate::engine::submission::Submission;
use crate::jobs::grade::{Grade, Grader, Status};
use crate::report;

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
    let rubric = arguments.marking.rubric()?;
    let grader = arguments.marking.grader(&rubric, &arguments.running, true)?;
    let grade = grade(&grader, arguments.path.as_deref())?;
    for finding in grade.findings() {
        if let Some(folder) = &arguments.save_witnesses {
            write_file(
                &folder.join(format!("{}.json", finding.evidence.law)),
                finding.evidence.witness.json(),
            )?;
        }
    }
    let feedback = rubric.feedback;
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
        let command = grader.runtimes.command.as_ref().context("give a path or --command")?;
        return grader.grade_answer(
            &command.launch(grader.runtimes.lab.materials(), None)?,
            Language::Other,
            Path::new(""),
        );
    };
    path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    match Submission::open(path) {
        Ok(submission) => grader.grade(&submission, path),
        Err(cause) => Ok(grader.ungraded(Status::Refused, format!("{cause:#}"))),
    }
}
