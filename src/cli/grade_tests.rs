//! `samekey grade-tests`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::grading::Marking;
use super::options::{self, Gate};
use super::output::Output;
use super::running::Running;
use super::{Verdict, interrupt};
use crate::course::rubric::SetName;
use crate::engine::deadline::Deadline;
use crate::engine::submission::Submission;
use crate::jobs::grade_tests::marks::{Hint, TestsGrade};
use crate::report::matrix::{markdown, stryker};
use crate::report::{self, html, junit};

#[derive(Args)]
pub struct Arguments {
    /// A Python file, notebook or folder with tests of the lab, or a Rust starter crate
    path: PathBuf,
    /// Run them on this set of mutants; may be repeated [default: worksheet]
    #[arg(long, value_parser = options::set())]
    set: Vec<&'static str>,
    /// How much to tell of a survivor [default: name in text and test in other formats, or step if the rubric gives points for tests]
    #[arg(long, value_enum)]
    hint: Option<Hint>,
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
    Html,
    Stryker,
    Markdown,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    interrupt::listen()?;
    arguments.output.prepare(
        [&arguments.path].into_iter().chain(&arguments.marking.rubric).map(PathBuf::as_path),
    )?;
    anyhow::ensure!(
        arguments.marking.practice(Some(&arguments.path)).is_none(),
        "a handout has no mutants to grade tests on; run the tests yourself, or give the lab's own folder as --lab"
    );
    let mut rubric = arguments.marking.rubric(&arguments.running, None)?;
    rubric.tests.hint = arguments.hint.or(rubric.tests.hint);
    if !arguments.set.is_empty() {
        rubric.tests.sets = arguments.set.iter().copied().map(SetName).collect();
    }
    let submission = Submission::open(&arguments.path)?;
    let runtimes = arguments.running.runtimes(rubric.lab(), rubric.limits)?;
    let grader = arguments.marking.suite_grader(&rubric, &runtimes, true)?;
    grader.get_ready(&runtimes, &submission)?;
    let deadline = Deadline::after(grader.settings.answers.time_limit);
    let grade = grader.grade(&runtimes, &submission, None, &arguments.path, &deadline)?;
    interrupt::check()?;
    // What a student reads first must not solve the worksheet.
    let unasked = TestsGrade {
        hint: rubric.tests.hint.unwrap_or(grade.hint.min(Hint::Name)),
        ..grade.clone()
    };
    arguments.output.emit(|format| match format {
        Format::Text => unasked.text(),
        Format::Json => report::json(&grade),
        Format::Junit => {
            junit::xml("samekey grade-tests", [grade.junit_entry("samekey.grade-tests")])
        }
        Format::Html => html::matrix::page(&grade.matrix()),
        Format::Stryker => stryker::report(&grade.matrix()),
        Format::Markdown => markdown::summary(&grade.matrix()),
    })?;
    anyhow::ensure!(
        !grade.out_of_time || grade.score == grade.max_score,
        "there is no final mark, because the time for grading ran out"
    );
    Ok(arguments.gate.verdict(grade.score.percent_of(grade.max_score)))
}
