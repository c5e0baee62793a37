//! `samekey grade-class`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};

use super::Verdict;
use super::grading::{Marking, Running};
use super::options::Gate;
use super::output::{Output, tell, write_file};
use crate::course::roster::{self, Student};
use crate::engine::submission::Submission;
use crate::engine::submission::tree::Tree;
use crate::jobs::grade::{Grade, Grader, Status};
use crate::report::class::{Class, Row};
use crate::report::terminal::{inert, uncoloured};
use crate::report::{self, html};

#[derive(Args)]
pub struct Arguments {
    /// A folder or zip from Canvas, Moodle or Gradescope, or with a file or folder for each student
    path: PathBuf,
    /// Write every report, and a feedback file for each student, into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many submissions to grade at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    jobs: Option<u16>,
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
    Csv,
    Canvas,
    Html,
}

const FILES: [(&str, Format); 4] = [
    ("gradebook.csv", Format::Csv),
    ("canvas.csv", Format::Canvas),
    ("results.json", Format::Json),
    ("report.html", Format::Html),
];
const FEEDBACK: &str = "feedback";

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    arguments.output.prepare(
        [&arguments.path].into_iter().chain(&arguments.marking.rubric).map(PathBuf::as_path),
    )?;
    let rubric = arguments.marking.rubric()?;
    let grader = arguments.marking.grader(&rubric, &arguments.running, false)?;
    let tree = Tree::open(&arguments.path)?;
    let students = roster::students(&tree);
    ensure!(!students.is_empty(), "{} holds no submission", arguments.path.display());
    arguments.out.iter().try_for_each(|out| prepare(out, &arguments.path))?;

    let jobs = arguments
        .jobs
        .map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from);
    let rows = in_parallel(&students, jobs, |student| {
        Row::new(student, grade(&grader, &tree, student, &arguments.path))
    });
    let class = Class { title: rubric.title.clone(), submissions: rows };
    let render = |format| match format {
        Format::Text => class.text(),
        Format::Json => report::json(&class),
        Format::Csv => class.gradebook(),
        Format::Canvas => class.canvas(),
        Format::Html => html::class::page(&class),
    };
    if let Some(out) = &arguments.out {
        FILES.iter().try_for_each(|(name, format)| write_file(&out.join(name), render(*format)))?;
        for (row, name) in class.submissions.iter().zip(class.feedback_names()) {
            let text = report::grade::text(&row.grade, rubric.feedback);
            write_file(&out.join(FEEDBACK).join(name), uncoloured(&text))?;
        }
        tell(&format!("The reports are in {}.", inert(&out.display().to_string())));
    }
    arguments.output.emit(render)?;
    if class.submissions.iter().all(|row| row.grade.status == Status::Error) {
        bail!(
            "nothing could be graded: {}",
            class.submissions[0].grade.cause.as_deref().unwrap_or_default()
        );
    }
    let lowest = class.submissions.iter().map(|row| row.grade.percent()).fold(100.0, f64::min);
    Ok(arguments.gate.fail_under.map_or(Verdict::AllHeld, |_| arguments.gate.verdict(lowest)))
}

/// Empties the reports of an earlier run, so that none outlives one that fails.
fn prepare(out: &Path, class: &Path) -> Result<()> {
    let existing =
        std::path::absolute(out)?.ancestors().find_map(|folder| folder.canonicalize().ok());
    let is_inside = existing.unwrap_or_default().starts_with(class.canonicalize()?);
    ensure!(
        !is_inside,
        "--out lies inside the class, where the next run would take it for a student"
    );
    FILES.iter().try_for_each(|(name, _)| write_file(&out.join(name), ""))?;
    for file in
        fs::read_dir(out.join(FEEDBACK)).into_iter().flatten().flatten().map(|entry| entry.path())
    {
        if fs::read_to_string(&file)
            .is_ok_and(|text| text.lines().last().is_some_and(|last| last.starts_with("Score: ")))
        {
            fs::remove_file(file)?;
        }
    }
    fs::create_dir_all(out.join(FEEDBACK))
        .with_context(|| format!("cannot write {}", out.display()))
}

fn grade(grader: &Grader, tree: &Tree, student: &Student, class: &Path) -> Grade {
    let ungraded = |status, error: anyhow::Error| grader.ungraded(status, format!("{error:#}"));
    match Submission::read(tree, &student.entries) {
        Ok(submission) => {
            grader.grade(&submission, class).unwrap_or_else(|error| ungraded(Status::Error, error))
        }
        Err(error) => ungraded(Status::Refused, error),
    }
}

/// On threads of its own: each waits on a worker, and a worker ends with the thread that started it.
fn in_parallel(
    students: &[Student],
    jobs: usize,
    row: impl Fn(&Student) -> Row + Sync,
) -> Vec<Row> {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} graded, {eta} left")
        .expect("a valid template");
    let (progress, next) =
        (ProgressBar::new(students.len() as u64).with_style(style), AtomicUsize::new(0));
    let work = || {
        let taken = std::iter::from_fn(|| students.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(&row).inspect(|_| progress.inc(1)).collect::<Vec<_>>()
    };
    let mut rows: Vec<Row> = thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().expect("grading does not panic"))
            .collect()
    });
    progress.finish_and_clear();
    rows.sort_by(|left, right| left.id.cmp(&right.id));
    rows
}
