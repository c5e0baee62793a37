//! `samekey grade-class`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::thread;

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::{Reporting, announce, open_folder, progress, warn_about};
use crate::cli::grading::Marking;
use crate::cli::output::tell;
use crate::cli::running::Running;
use crate::cli::{Verdict, interrupt};
use crate::course::class::Course;
use crate::course::export::{self, Student};
use crate::course::files::CourseFiles;
use crate::course::regrade::{ClassGrader, part_of, reusable};
use crate::course::shard::Shard;
use crate::course::store::ensure_outside;
use crate::engine::counts::plural;
use crate::engine::deadline::is_interrupted;
use crate::engine::submission::tree::Tree;
use crate::jobs::grade::Status;
use crate::report::terminal::uncoloured;

#[derive(Args)]
pub struct Arguments {
    /// A folder or zip from Canvas, Moodle or Gradescope, or with a file or folder for each student
    path: PathBuf,
    /// Keep every report, and a feedback file for each student, in this folder; earlier students stay
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also grade the submissions that have not changed since the last run into --out
    #[arg(long, requires = "out")]
    regrade_all: bool,
    /// Grade only part K of N, for `merge-class` to join
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// How many submissions to grade at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    jobs: Option<u16>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    marking: Marking,
    #[command(flatten)]
    running: Running,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let Arguments { path, out, shard, reporting, marking, running, .. } = arguments;
    interrupt::listen()?;
    reporting.prepare([path].into_iter().chain(&marking.rubric))?;
    let rubric = &marking.rubric(running, None)?;
    let (grader, tree) = (marking.grader(rubric, running, false)?, &Tree::open(path)?);
    grader.runtimes.policy.ensure_guarded(path)?;
    let private = marking.private_mutants(rubric.tests.points > 0.0)?;
    let grader = ClassGrader::new(grader, rubric, &private, &format!("{running:?}"), (tree, path))?;
    let open =
        |out: &PathBuf| ensure_outside(out, path).and_then(|()| open_folder(out, &grader.digest));
    let mut folder = out.as_ref().map(open).transpose()?;
    folder.iter().try_for_each(|folder| folder.check_rubric_is_given(marking.rubric.is_some()))?;
    let earlier = folder.as_ref().map(|folder| folder.graded.clone()).unwrap_or_default();

    let everyone = export::students(tree, &Vec::from_iter(earlier.keys().map(String::as_str)))?;
    ensure!(!everyone.is_empty(), "{} holds no submission", path.display());
    grader.ensure_right_lab(&everyone, earlier.values())?;
    let is_ours = |student: &&Student| shard.is_none_or(|shard| shard.holds(&student.upload.id));
    let students = Vec::from_iter(everyone.iter().filter(is_ours));
    let ids = BTreeSet::from_iter(students.iter().map(|student| &student.upload.id));
    folder
        .iter_mut()
        .try_for_each(|folder| folder.check_shard(*shard).and_then(|()| folder.begin(&ids)))?;
    let (title, late_policy) = (rubric.title.clone(), rubric.late.clone());
    let course = Course { title, late_policy, shard: *shard, ..Course::default() };
    let new = everyone.iter().filter(|student| !earlier.contains_key(&student.upload.id));
    let new = Vec::from_iter(new.map(|student| grader.pending(student)));
    let known = Vec::from_iter(earlier.values().chain(&new));
    let files = CourseFiles::read(course, &reporting.given(), out.as_deref().as_slice(), &known)?;

    let reusable =
        if arguments.regrade_all { BTreeMap::new() } else { reusable(earlier, &files.course) };
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let (mut graded, mut unchanged) = (Vec::new(), 0);
    let grade = |student: &Student| grader.grade(student, reusable.get(&student.upload.id));
    progress::in_parallel(
        &students,
        arguments.jobs.map_or_else(cores, usize::from),
        grade,
        |(mut new, is_kept)| {
            // A stored grade has none of the runs that this text is made from.
            for tests in new.grade.tests.iter_mut() {
                tests.feedback = Some(uncoloured(&tests.detail()));
            }
            unchanged += usize::from(is_kept);
            graded.push(new.clone());
            folder.iter_mut().try_for_each(|folder| folder.update_and_save(new.clone(), &files))
        },
    )?;
    let kept = if unchanged > 0 {
        format!(", and kept the marks of {unchanged} unchanged")
    } else {
        String::new()
    };
    tell(&format!("Graded {}{kept}.", plural(graded.len() - unchanged, "submission")));
    let whole = folder.map(|folder| folder.finish(&files, is_interrupted())).transpose()?;
    let (whole, notices) = whole.unzip();
    announce(notices.into_iter().flatten());
    ensure!(
        !is_interrupted(),
        "interrupted after {} of {} submissions",
        graded.len(),
        students.len()
    );

    let own = files.course.class(&graded);
    warn_about(whole.as_ref().unwrap_or(&own), &files);
    let class = match whole {
        Some(whole) => part_of(whole, own),
        None => own,
    };
    let verdict = reporting.emit(&class, &files)?;
    match graded.first().filter(|_| graded.iter().all(|it| it.grade.status == Status::Error)) {
        Some(first) => {
            bail!("nothing could be graded: {}", first.grade.cause.as_deref().unwrap_or_default())
        }
        None => Ok(verdict),
    }
}
