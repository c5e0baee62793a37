//! Grades a submission: finds the answer, starts a worker, checks the laws and gives marks.

mod mark;

use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;

use super::checks::{Checked, Checks};
use super::grade_tests::SuiteGrader;
use crate::engine::deadline::Deadline;
use crate::engine::grading::results::StepResult;
use crate::engine::grading::{Checker, Runnable, Settings};
use crate::engine::health::Health;
use crate::engine::marks::{self, MarkScheme, StepGrade};
use crate::engine::materials::{Language, Materials};
use crate::engine::runtimes::Runtimes;
use crate::engine::submission::tree::base_name;
use crate::engine::submission::{Answer, Submission};
use crate::engine::worker::Launch;
use crate::engine::worker::rust::BuildFailure;
use crate::labs::{self, own};
pub use mark::{Grade, Status};
use mark::{LabVersion, OUT_OF_TIME, TESTS_NOT_RUN};

/// The answer's share of the time, if there are tests or checks to run after it.
const ANSWER_SHARE: f64 = 0.65;

/// Is told of the marks so far, each time that there are more.
pub type Progress<'a> = &'a (dyn Fn(&Grade) + Sync);

pub struct Grader {
    pub runtimes: Runtimes,
    settings: Settings,
    scheme: MarkScheme,
    checker: Box<dyn Checker>,
    /// Set if a student's own tests earn points too.
    suites: Option<SuiteGrader>,
    checks: Checks,
}

impl Grader {
    pub fn new(
        runtimes: Runtimes,
        settings: Settings,
        scheme: MarkScheme,
        suites: Option<SuiteGrader>,
    ) -> Grader {
        let (checker, checks) = (runtimes.lab.checker(settings), Checks::default());
        Grader { checker, runtimes, settings, scheme, suites, checks }
    }

    pub fn with_checks(self, checks: Checks) -> Grader {
        Grader { checks, ..self }
    }

    /// `origin` is where this submission lies among the others. An error is not the student's.
    pub fn grade(
        &self,
        submission: &Submission,
        origin: &Path,
        progress: Option<Progress>,
    ) -> Result<Grade> {
        let health = Health::now();
        let grade = self.grade_parts(submission, origin, progress)?;
        let doubt = || self.other_lab(submission).or_else(|| health.trouble_since());
        let doubt = if grade.is_perfect() { None } else { doubt() };
        // These explain more than any cause that has been found so far.
        Ok(Grade { held: doubt.or(grade.held), ..grade })
    }

    /// Says so if the submission has at most half of this lab's functions, and more of another's.
    fn other_lab(&self, submission: &Submission) -> Option<String> {
        let defined = submission.functions_defined(self.runtimes.lab);
        if 2 * defined > self.runtimes.lab.functions().len() {
            return None;
        }
        let is_handout = submission.files.keys().any(|file| base_name(file) == own::PRACTICE);
        if is_handout && self.runtimes.lab.materials().folder.is_none() {
            return Some(
                "it is the handout of a lab that is a folder, which needs --lab and that folder"
                    .to_owned(),
            );
        }
        let others = labs::graded().filter(|lab| lab.name() != self.runtimes.lab.name());
        let counts = others.map(|lab| (submission.functions_defined(lab), lab.name()));
        let (_, name) = counts.max().filter(|(count, _)| *count > defined.max(1))?;
        Some(format!("it looks like an answer to the {name} lab, which needs --lab {name}"))
    }

    fn grade_parts(
        &self,
        submission: &Submission,
        origin: &Path,
        progress: Option<Progress>,
    ) -> Result<Grade> {
        let runtimes = &self.runtimes;
        let answers = submission.answers(runtimes.lab, runtimes.command.is_some());
        answers.chosen.iter().try_for_each(|answer| runtimes.get_ready(answer.language))?;
        let suites =
            self.suites.as_ref().map(|suites| (suites, suites.get_ready(runtimes, submission)));

        let deadline = &self.deadline();
        let for_answers = &deadline.share(if suites.is_some() { ANSWER_SHARE } else { 1.0 });
        let mut grades = Vec::new();
        for answer in &answers.chosen {
            let progress = progress.filter(|_| grades.is_empty());
            grades.push(self.grade_file(submission, answer, origin, for_answers, progress)?);
        }
        // An answer that was cut short might have been the best.
        let doubt = grades.iter().find_map(|it| it.held.clone().or_else(|| it.unmarked_part()));
        let mut grade = self.best(grades, submission);
        if grade.steps.iter().any(|step| step.score < step.max_score) {
            grade = grade.held_for(doubt);
        }
        if let (Some(file), [_, ..]) = (&grade.file, &answers.passed_over[..]) {
            let others = answers.passed_over.join(", ");
            grade.notes.push(format!("{file} was graded, and not {others:.200}."));
        }
        grade.written_answers = submission.written_answers();

        if let Some((suites, ready)) = suites {
            let so_far = self.total(grade.clone().held_for(Some(OUT_OF_TIME.to_owned())));
            progress.iter().for_each(|tell| tell(&so_far));
            match ready
                .and_then(|()| suites.grade(runtimes, submission, grade.answer(), origin, deadline))
            {
                Ok(tests) => grade.tests = Some(tests),
                // The answer's marks are kept, whether or not this machine can run the tests.
                Err(error) => {
                    grade.tests = Some(suites.unmarked(runtimes, TESTS_NOT_RUN.to_owned()));
                    grade = grade.held_for(Some(format!("{TESTS_NOT_RUN}: {error:#}")));
                }
            }
        }
        Ok(self.total(grade))
    }

    /// Grades whatever the user's own command loads.
    pub fn grade_command(&self, launch: Launch) -> Result<Grade> {
        let launch = Launch { deadline: self.deadline(), ..launch };
        let grade = self.grade_answer(&Runnable::alone(&launch, Language::Other), Path::new(""))?;
        Ok(self.total(grade))
    }

    fn deadline(&self) -> Deadline {
        Deadline::after(self.settings.time_limit)
    }

    fn grade_file(
        &self,
        submission: &Submission,
        answer @ Answer { file, language }: &Answer,
        origin: &Path,
        deadline: &Deadline,
        progress: Option<Progress>,
    ) -> Result<Grade> {
        let finished = Mutex::new(Vec::new());
        let on_step = |step: &StepResult| {
            let Some(tell) = progress else { return };
            let mut finished = finished.lock().expect("marking does not panic");
            finished.push(step.clone());
            finished.sort_by_key(|step| step.number);
            tell(&self.so_far(&finished, *language));
        };
        let for_laws = deadline.share(if self.checks.is_empty() { 1.0 } else { ANSWER_SHARE });
        let mut grade = match self.runtimes.prepare(submission, answer, &for_laws)? {
            Ok(prepared) => {
                let with_correct = &|functions: &[&'static str]| prepared.with_correct(functions);
                let (launch, language) = (&prepared.launch, *language);
                let values = &submission.code_of(answer).values();
                let runnable =
                    Runnable { launch, language, values, with_correct, on_step: &on_step };
                let mut grade = self.grade_answer(&runnable, origin)?;
                if grade.status == Status::Graded {
                    let checked =
                        Checked { submission, answer, skipped: &launch.skipped(), deadline };
                    grade.checks = self.checks.grade(&self.runtimes, &checked)?;
                }
                Grade { notes: [prepared.notes.clone(), grade.notes].concat(), ..grade }
            }
            Err(BuildFailure(errors)) => self.ungraded(Status::BuildFailed, errors),
        };
        if grade.status != Status::Graded && for_laws.has_passed() {
            grade = grade.held_for(Some(OUT_OF_TIME.to_owned()));
        }
        for step in grade.steps.iter_mut().filter(|step| !step.findings.is_empty()) {
            let place = submission.defined_at(file, step.function);
            step.findings.iter_mut().for_each(|finding| finding.defined_at.clone_from(&place));
        }
        let score = grade.checks.iter().map(|check| check.score).chain([grade.score]).sum();
        Ok(Grade { score, file: Some(file.clone()), language: Some(*language), ..grade })
    }

    fn grade_answer(&self, answer: &Runnable, origin: &Path) -> Result<Grade> {
        let grade = match self.checker.check(answer) {
            Ok(results) => Grade {
                notes: marks::notes(&results),
                ..self.marked(&results.steps, answer.language)
            },
            Err(error) if error.is_the_answers_fault() => {
                self.ungraded(Status::LoadFailed, error.to_string())
            }
            Err(error) => return Err(error.into_error()),
        };
        Ok(Grade {
            language: Some(answer.language),
            guards_off: answer.launch.policy.guards_off(origin),
            ..grade
        })
    }

    fn marked(&self, steps: &[StepResult], language: Language) -> Grade {
        let doubted = steps
            .iter()
            .find(|step| !step.has_fault() && step.laws.iter().any(|law| law.is_in_doubt));
        let doubt = doubted.map(|StepResult { function, .. }| {
            format!("{function} is wrong on many inputs, but works only with a faulty class of the student's own, so either may be the cause")
        });
        let mut steps = self.scheme.mark(steps, language);
        let findings = steps.iter_mut().flat_map(|step| &mut step.findings);
        findings.for_each(|finding| finding.add_advice(self.runtimes.lab.materials().advice));
        Grade::of(steps).held_for(doubt)
    }

    /// The steps that are not among the `finished` earn nothing yet.
    fn so_far(&self, finished: &[StepResult], language: Language) -> Grade {
        let mut steps = self.runtimes.lab.untried_steps();
        finished.iter().for_each(|step| steps[usize::from(step.number) - 1] = step.clone());
        self.total(self.marked(&steps, language).held_for(Some(OUT_OF_TIME.to_owned())))
    }

    fn best(&self, grades: Vec<Grade>, submission: &Submission) -> Grade {
        let score = |grade: &Grade| {
            format!("{} ({})", grade.file.as_deref().unwrap_or_default(), grade.score)
        };
        let scores: Vec<_> = grades.iter().map(score).collect();
        let best = grades
            .into_iter()
            .rev()
            .max_by_key(|grade| (grade.score, grade.status == Status::Graded));
        match (best, &submission.damage) {
            (Some(best), _) if scores.len() > 1 => best.with_note(&format!(
                "More than one file could be the answer, and the best counts: {}.",
                scores.join(", ")
            )),
            (Some(only), _) => only,
            (None, Some(damage)) => self.ungraded(Status::Refused, damage.clone()),
            (None, None) => self.ungraded(Status::NoAnswer, submission.why_no_answer()),
        }
    }

    fn total(&self, mut grade: Grade) -> Grade {
        if grade.checks.is_empty() {
            grade.checks = self.checks.unearned();
        }
        let Materials { name, folder, .. } = self.runtimes.lab.materials();
        grade.lab = folder.map(|it| LabVersion {
            name: (*name).to_owned(),
            version: it.version.to_owned(),
            practice: it.files.is_none(),
        });
        let for_tests = self.suites.as_ref().and_then(|suites| suites.settings.points);
        grade.totalled(for_tests.unwrap_or_default(), &self.scheme)
    }

    pub fn ungraded(&self, status: Status, cause: String) -> Grade {
        let steps = self.runtimes.lab.steps().into_iter().zip(&self.scheme.points);
        let steps =
            steps.map(|(step, points)| StepGrade::empty(step.number, step.function, *points));
        self.total(Grade { status, cause: Some(cause), ..Grade::of(steps.collect()) })
    }
}
