//! `samekey grade-class`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};

use super::grading::{Marking, Running};
use super::marks_folder::MarksFolder;
use super::options::Gate;
use super::output::Output;
use super::{Verdict, interrupt};
use crate::course::roster::{self, Student};
use crate::engine::deadline::is_interrupted;
use crate::engine::submission::Submission;
use crate::engine::submission::tree::Tree;
use crate::jobs::grade::{Grade, Grader, Status};
use crate::report::class::{Class, Row};
use crate::report::{self, html};

#[derive(Args)]
pub struct Arguments {
    /// A folder or zip from Canvas, Moodle or Gradescope, or with a file or folder for each student
    path: PathBuf,
    /// Keep every report, and a feedback file for each student, in this folder; earlier students stay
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

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    interrupt::listen()?;
    arguments.output.prepare(
        [&arguments.path].into_iter().chain(&arguments.marking.rubric).map(PathBuf::as_path),
    )?;
    let rubric = arguments.marking.rubric()?;
    let grader = arguments.marking.grader(&rubric, &arguments.running, false)?;
    let tree = Tree::open(&arguments.path)?;
    let stamp = rubric.stamp(&arguments.marking.private_mutants(rubric.tests.points > 0.0)?);
    let open = |out: &PathBuf| {
        ensure_outside(out, &arguments.path)?;
        MarksFolder::open(out, &rubric, &stamp)
    };
    let mut folder = arguments.out.as_ref().map(open).transpose()?;
    let students =
        roster::students(&tree, &folder.as_ref().map_or_else(Vec::new, MarksFolder::ids));
    ensure!(!students.is_empty(), "{} holds no submission", arguments.path.display());
    folder.iter().try_for_each(|folder| folder.check_rubric(&students))?;

    let jobs = arguments
        .jobs
        .map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from);
    let row = |student: &Student| {
        Row::new(student, grade(&grader, &tree, student, &arguments.path), &stamp)
    };
    let rows = in_parallel(&students, jobs, row, |row| {
        folder.iter_mut().try_for_each(|folder| folder.update(row))
    })?;
    folder.map(MarksFolder::finish).transpose()?;
    ensure!(
        !is_interrupted(),
        "interrupted after {} of {} submissions",
        rows.len(),
        students.len()
    );
    let class = Class { title: rubric.title.clone(), submissions: rows };
    let render = |format| match format {
        Format::Text => class.text(),
        Format::Json => report::json(&class),
        Format::Csv => class.gradebook(),
        Format::Canvas => class.canvas(),
        Format::Html => html::class::page(&class),
    };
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

fn ensure_outside(out: &Path, class: &Path) -> Result<()> {
    let existing =
        std::path::absolute(out)?.ancestors().find_map(|folder| folder.canonicalize().ok());
    let is_inside = existing.unwrap_or_default().starts_with(class.canonicalize()?);
    ensure!(
        !is_inside,
        "--out lies inside the class, where the next run would take it for a student"
    );
    Ok(())
}

fn grade(grader: &Grader, tree: &Tree, student: &Student, class: &Path) -> Grade {
    let ungraded = |status, error: anyhow::Error| grader.ungraded(status, format!("{error:#}"));
    match Submission::read(tree, &student.entries) {
        Ok(submission) => grader
            .grade(&submission, class, None)
            .unwrap_or_else(|error| ungraded(Status::Error, error)),
        Err(error) => ungraded(Status::Refused, error),
    }
}

/// On threads of its own: each waits on a worker, and a worker ends with the thread that started it.
/// After an interruption, it gives only the rows that were finished before.
fn in_parallel(
    students: &[Student],
    jobs: usize,
    row: impl Fn(&Student) -> Row + Sync,
    mut on_row: impl FnMut(&Row) -> Result<()>,
) -> Result<Vec<Row>> {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} graded, {eta} left")
        .expect("a valid template");
    let (progress, next) =
        (ProgressBar::new(students.len() as u64).with_style(style), AtomicUsize::new(0));
    let work = |finished: mpsc::Sender<Row>| {
        let taken = std::iter::from_fn(|| students.get(next.fetch_add(1, Ordering::Relaxed)));
        let mut rows = taken.map(&row).take_while(|_| !is_interrupted());
        let _ = rows.try_for_each(|row| finished.send(row).ok());
    };
    let rows = thread::scope(|scope| {
        let (finished, rows) = mpsc::channel();
        for finished in vec![finished; jobs] {
            scope.spawn(|| work(finished));
        }
        let rows = rows.into_iter().inspect(|_| progress.inc(1));
        rows.map(|row| on_row(&row).map(|()| row)).collect::<Result<Vec<_>>>()
    });
    progress.finish_and_clear();
    let mut rows = rows?;
    rows.sort_by(|left, right| left.id.cmp(&right.id));
    Ok(rows)
}
