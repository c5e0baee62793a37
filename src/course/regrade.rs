//! Grades one student after another, and decides when a stored grade can be kept.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};

use super::class::{Class, Course, Graded, Origin};
use super::export::Student;
use super::rubric::Rubric;
use crate::engine::submission::Submission;
use crate::engine::submission::tree::Tree;
use crate::jobs::grade::{Grade, Grader, Status};
use crate::labs;

pub struct ClassGrader<'a> {
    grader: Grader,
    rubric: &'a Rubric,
    /// The rubric's.
    pub digest: String,
    tree: &'a Tree,
    path: &'a Path,
    /// A hash of all that decides a grade, but for the student's files.
    settings: Sha256,
}

impl<'a> ClassGrader<'a> {
    /// `private` is the course's own mutants, and `options` stands for how answers are run. The class
    /// is the `tree` at `path`.
    pub fn new(
        grader: Grader,
        rubric: &'a Rubric,
        private: &Submission,
        options: &str,
        (tree, path): (&'a Tree, &'a Path),
    ) -> Result<Self> {
        let mut untimed = rubric.clone();
        // A penalty is taken off afterwards.
        untimed.late = None;
        let python = grader.runtimes.python().ok().map(|python| python.identity());
        let chosen = (untimed.digest(private), rubric.seed, rubric.tests.hint() as u8, python);
        let settings =
            Sha256::new_with_prefix(format!("{chosen:?} {options} {}", program_checksum()?));
        Ok(ClassGrader { grader, rubric, digest: rubric.digest(private), tree, path, settings })
    }

    /// Refuses a class in which someone has written Python, and nobody has written any step of this lab.
    /// `earlier` grades under the same rubric show that the lab is the right one.
    pub fn ensure_right_lab<'g>(
        &self,
        students: &[Student],
        mut earlier: impl Iterator<Item = &'g Graded>,
    ) -> Result<()> {
        let (lab, mut other_functions) = (self.grader.runtimes.lab, None);
        let is_known = earlier.any(|graded| graded.rubric.as_ref() == Some(&self.digest));
        for student in
            students.iter().filter(|_| !is_known && self.grader.runtimes.command.is_none())
        {
            let Ok(submission) = Submission::read(self.tree, &student.entries) else { continue };
            if labs::graded().chain([lab]).any(|any| submission.functions_defined(any) > 0) {
                return Ok(());
            }
            other_functions = other_functions.or_else(|| submission.first_definition());
        }
        let Some(found) = other_functions else { return Ok(()) };
        bail!(
            "no submission has any step of the {} lab, such as {}, though one defines {found}; name the right lab with --lab",
            lab.name(),
            lab.functions()[0]
        )
    }

    /// Also says whether the `earlier` grade was kept.
    pub fn grade(&self, student: &Student, earlier: Option<&Graded>) -> (Graded, bool) {
        let ungraded =
            |status, error: anyhow::Error| self.grader.ungraded(status, format!("{error:#}"));
        let submission = match Submission::read(self.tree, &student.entries) {
            Ok(submission) => submission,
            Err(error) => {
                return (self.graded(student, ungraded(Status::Refused, error)), false);
            }
        };
        let work = submission.files.iter().fold(Sha256::new(), |hash, (name, bytes)| {
            hash.chain_update(format!("{name:?} {}", bytes.len())).chain_update(bytes)
        });
        let work = hex::encode(&work.finalize()[..16]);
        let inputs = Some(hex::encode(&self.settings.clone().chain_update(&work).finalize()[..16]));
        let kept = earlier.filter(|Graded { origin, .. }| {
            // A worker of the user's own may have changed.
            let is_ours = self.grader.runtimes.command.is_none();
            is_ours && origin.inputs == inputs
        });
        let grade = kept.map(|kept| kept.grade.clone()).unwrap_or_else(|| {
            let grade = self.grader.grade(&submission, self.path, None);
            grade.unwrap_or_else(|error| ungraded(Status::Error, error))
        });
        let mut graded = self.graded(student, grade);
        (graded.origin.inputs, graded.origin.work) = (inputs, Some(work));
        if let Some(code) = graded.grade.answer().map(|answer| submission.code_of(&answer)) {
            graded.origin.code = Some(code.digest());
            graded.origin.is_copy = code.is_copy(self.grader.runtimes.lab);
        }
        (graded, kept.is_some())
    }

    /// Stands for a student who has not been graded yet.
    pub fn pending(&self, student: &Student) -> Graded {
        self.graded(student, Grade::of(Vec::new()))
    }

    fn graded(&self, student: &Student, grade: Grade) -> Graded {
        let (upload, show) = (student.upload.clone(), Some(self.rubric.feedback.show));
        let origin = Origin { upload, show, run: 1, earned: grade.score, ..Origin::default() };
        Graded { origin, rubric: Some(self.digest.clone()), other_rubric: false, grade }
    }
}

/// Of the running program, which changes with every build that could grade otherwise.
fn program_checksum() -> Result<String> {
    let sum = || {
        let (mut program, mut sum) =
            (BufReader::new(fs::File::open(env::current_exe()?)?), crc32fast::Hasher::new());
        while let bytes @ [_, ..] = program.fill_buf()? {
            sum.update(bytes);
            let length = bytes.len();
            program.consume(length);
        }
        anyhow::Ok(format!("{} {}", program.get_ref().metadata()?.len(), sum.finalize()))
    };
    sum().context("cannot read samekey's own program, to tell whether it has changed")
}

/// The `earlier` grades that stand if nothing has changed: the final ones, and those that are settled.
pub fn reusable(
    mut earlier: BTreeMap<String, Graded>,
    course: &Course,
) -> BTreeMap<String, Graded> {
    let rows = course.class(earlier.values()).submissions;
    let settled = rows.iter().filter(|row| row.is_settled() && row.grade.status.is_a_mark());
    let settled = BTreeSet::from_iter(settled.filter_map(|row| Some(&row.upload()?.id)));
    earlier.retain(|id, graded| graded.grade.is_final() || settled.contains(id));
    earlier
}

/// The folder's rows for the submissions of this run, and for those who are held or missing. A refusal
/// is shown although the folder has kept the earlier mark.
pub fn part_of(mut whole: Class, own: Class) -> Class {
    let own = own.submissions.into_iter().filter(|row| row.submission.is_some());
    let mut own: BTreeMap<_, _> = own.map(|row| (row.id.clone(), row)).collect();
    whole.submissions.retain_mut(|row| match own.remove(&row.id) {
        Some(failed) if row.grade.is_final() && failed.grade.status == Status::Refused => {
            *row = failed;
            true
        }
        found => found.is_some() || row.submission.is_none() || row.held().is_some(),
    });
    whole
}
