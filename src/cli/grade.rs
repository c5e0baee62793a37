//! `samekey grade`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};

use super::grading::Marking;
use super::options::Gate;
use super::output::Output;
use super::running::Running;
use super::{Verdict, interrupt};
use crate::engine::deadline::is_interrupted;
use crate::engine::submission::Submission;
use crate::files::{replace_file, write_file};
use crate::jobs::grade::{Grade, Grader, Progress, Status};
use crate::report;

#[derive(Args)]
pub struct Arguments {
    /// A .py, .ipynb or .rs file, or a folder, zip or tar file that holds one
    #[arg(required_unless_present = "command")]
    path: Option<PathBuf>,
    /// Save each witness there as LAW.json
    #[arg(long, value_name = "DIR")]
    save_witnesses: Option<PathBuf>,
    /// Keep the marks so far in this file, as Gradescope's results, in case samekey is stopped
    #[arg(long, value_name = "FILE")]
    interim: Option<PathBuf>,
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
    /// A test for each fault, in the answer's language
    Tests,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    interrupt::listen()?;
    arguments
        .output
        .prepare(arguments.path.iter().chain(&arguments.marking.rubric).map(PathBuf::as_path))?;
    let practice = arguments.marking.practice(arguments.path.as_deref());
    let rubric = arguments.marking.rubric(&arguments.running, practice.as_deref())?;
    let grader = arguments.marking.grader(&rubric, &arguments.running, true)?;
    let feedback = rubric.feedback;
    let save = |so_far: &Grade| {
        for path in arguments.interim.iter().filter(|_| !is_interrupted()) {
            // The final report does not depend on it.
            let _ = replace_file(path, report::gradescope::results(so_far, feedback));
        }
    };
    let progress = arguments.interim.as_ref().map(|_| &save as Progress);
    let grade = grade(&grader, arguments.path.as_deref(), progress);
    let grade = interrupt::check().and(grade)?;
    for finding in grade.findings() {
        if let Some(folder) = &arguments.save_witnesses {
            write_file(
                &folder.join(format!("{}.json", finding.evidence.law)),
                finding.evidence.witness.json(),
            )?;
        }
    }
    arguments.output.emit(|format| match format {
        Format::Text => report::grade::text(&grade, feedback),
        Format::Json => report::json(&grade),
        Format::Junit => report::grade::junit(&grade, feedback),
        Format::Tests => report::grade::tests(&grade, feedback),
        Format::Gradescope => report::gradescope::results(&grade, feedback),
    })?;
    match &grade.held {
        Some(cause) => bail!("there is no final mark, because {cause}"),
        None => Ok(arguments.gate.verdict(grade.percent())),
    }
}

fn grade(grader: &Grader, path: Option<&Path>, progress: Option<Progress>) -> Result<Grade> {
    let Some(path) = path else {
        let command = grader.runtimes.command.as_ref().context("give a path or --command")?;
        return grader.grade_command(command.launch(grader.runtimes.lab.materials(), None)?);
    };
    path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    match Submission::open(path) {
        Ok(submission) => grader.grade(&submission, path, progress),
        Err(cause) => Ok(grader.ungraded(Status::Refused, format!("{cause:#}"))),
    }
}
