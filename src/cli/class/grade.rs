//! `samekey grade-class`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Result, bail, ensure};
use clap::Args;
use sha2::{Digest, Sha256};

use super::folder::MarksFolder;
use super::{Reporting, progress};
use crate::cli::grading::{Marking, Running};
use crate::cli::output::tell;
use crate::cli::{Verdict, interrupt};
use crate::course::class::{Class, Course, Graded, Origin};
use crate::course::export::{self, Student};
use crate::course::rubric::Rubric;
use crate::course::shard::Shard;
use crate::engine::deadline::is_interrupted;
use crate::engine::embedded;
use crate::engine::submission::Submission;
use crate::engine::submission::tree::Tree;
use crate::jobs::grade::{Grade, Grader, Status};
use crate::report::plural;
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

/// Grades one student after another in the same way.
struct ClassGrader<'a> {
    grader: Grader,
    rubric: &'a Rubric,
    stamp: &'a str,
    tree: &'a Tree,
    path: &'a Path,
    /// Of all but a student's files that decides their grade.
    settings: Sha256,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let Arguments { path, out, shard, reporting, marking, running, .. } = arguments;
    interrupt::listen()?;
    reporting.prepare([path].into_iter().chain(&marking.rubric))?;
    let rubric = &marking.rubric()?;
    let (grader, tree) = (marking.grader(rubric, running, false)?, &Tree::open(path)?);
    let private = marking.private_mutants(rubric.tests.points > 0.0)?;
    let (stamp, settings) = (&rubric.stamp(&private), settings(rubric, &private, running));
    let grader = ClassGrader { grader, rubric, stamp, tree, path, settings };
    let open =
        |out: &PathBuf| ensure_outside(out, path).and_then(|()| MarksFolder::open(out, stamp));
    let mut folder = out.as_ref().map(open).transpose()?;
    ensure!(
        marking.rubric.is_some() || !folder.as_ref().is_some_and(|folder| folder.had_penalty),
        "the earlier marks have a penalty for lateness, and this run has no --rubric. Give the rubric again. To drop the penalty, give one without [late]."
    );
    let earlier = folder.as_ref().map(|folder| folder.graded.clone()).unwrap_or_default();

    let everyone = export::students(tree, &Vec::from_iter(earlier.keys().map(String::as_str)))?;
    ensure!(!everyone.is_empty(), "{} holds no submission", path.display());
    let is_ours = |student: &&Student| shard.is_none_or(|shard| shard.holds(&student.upload.id));
    let students = Vec::from_iter(everyone.iter().filter(is_ours));
    let ids = BTreeSet::from_iter(students.iter().map(|student| &student.upload.id));
    folder
        .iter_mut()
        .try_for_each(|folder| folder.check_shard(*shard).and_then(|()| folder.begin(&ids)))?;
    let (title, late_policy) = (rubric.title.clone(), rubric.late.clone());
    let course = Course { title, late_policy, shard: *shard, ..Course::default() };
    let new = everyone.iter().filter(|student| !earlier.contains_key(&student.upload.id));
    let new =
        Vec::from_iter(new.map(|student| grader.graded(student, None, Grade::of(Vec::new()))));
    let files = reporting.read(course, out.as_deref().as_slice(), earlier.values().chain(&new))?;

    let reusable = if arguments.regrade_all { BTreeMap::new() } else { earlier };
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let (mut graded, mut unchanged) = (Vec::new(), 0);
    let grade = |student: &Student| grader.grade(student, reusable.get(&student.upload.id));
    progress::in_parallel(
        &students,
        arguments.jobs.map_or_else(cores, usize::from),
        grade,
        |(new, is_kept)| {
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
    ensure!(
        !is_interrupted(),
        "interrupted after {} of {} submissions",
        graded.len(),
        students.len()
    );

    let own = files.course.class(&graded);
    files.warn_about(whole.as_ref().unwrap_or(&own));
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

/// The folder's rows for the submissions of this run, and for those who are missing. A failure to
/// grade is shown although the folder has kept the earlier mark.
fn part_of(mut whole: Class, own: Class) -> Class {
    let own = own.submissions.into_iter().filter(|row| row.submission.is_some());
    let mut own: BTreeMap<_, _> = own.map(|row| (row.id.clone(), row)).collect();
    whole.submissions.retain_mut(|row| match own.remove(&row.id) {
        Some(failed) if row.grade.is_complete() && !failed.grade.is_complete() => {
            *row = failed;
            true
        }
        found => found.is_some() || row.submission.is_none(),
    });
    whole
}

fn settings(rubric: &Rubric, private: &Submission, running: &Running) -> Sha256 {
    let mut untimed = rubric.clone();
    // A penalty is taken off afterwards.
    untimed.late = None;
    let chosen =
        (env!("CARGO_PKG_VERSION"), untimed.stamp(private), rubric.seed, rubric.tests.hint() as u8);
    embedded::all()
        .fold(Sha256::new_with_prefix(format!("{chosen:?} {running:?}")), Digest::chain_update)
}

impl ClassGrader<'_> {
    /// Also says whether the `earlier` grade was kept. One that the machine may have spoilt is not.
    fn grade(&self, student: &Student, earlier: Option<&Graded>) -> (Graded, bool) {
        let ungraded =
            |status, error: anyhow::Error| self.grader.ungraded(status, format!("{error:#}"));
        let submission = match Submission::read(self.tree, &student.entries) {
            Ok(submission) => submission,
            Err(error) => {
                return (self.graded(student, None, ungraded(Status::Refused, error)), false);
            }
        };
        let inputs = submission.files.iter().fold(self.settings.clone(), |hash, (name, bytes)| {
            hash.chain_update(format!("{name:?} {}", bytes.len())).chain_update(bytes)
        });
        let inputs = Some(hex::encode(&inputs.finalize()[..16]));
        let kept = earlier.filter(|Graded { origin, grade, .. }| {
            // A worker of the user's own may have changed.
            let is_ours = self.grader.runtimes.command.is_none();
            is_ours && origin.inputs == inputs && grade.is_complete() && !grade.ran_out_of_time()
        });
        let grade = kept.map(|kept| kept.grade.clone()).unwrap_or_else(|| {
            let grade = self.grader.grade(&submission, self.path, None);
            grade.unwrap_or_else(|error| ungraded(Status::Error, error))
        });
        (self.graded(student, inputs, grade), kept.is_some())
    }

    fn graded(&self, student: &Student, inputs: Option<String>, mut grade: Grade) -> Graded {
        grade.tests.iter_mut().for_each(|tests| tests.feedback = Some(uncoloured(&tests.detail())));
        let (upload, show) = (student.upload.clone(), Some(self.rubric.feedback.show));
        let origin =
            Origin { upload, inputs, show, earlier_feedback: None, run: 1, earned: grade.score };
        Graded { origin, rubric: Some(self.stamp.to_owned()), other_rubric: false, grade }
    }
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
