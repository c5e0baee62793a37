//! Grades an answer to the lab by the hunt's own laws.

mod bench;
mod blame;
#[cfg(all(test, feature = "default"))]
mod checks;
mod examine;
pub mod marks;
pub mod points;
mod prove;
pub mod rubric;
mod suite;
pub mod tests;
pub mod workshop;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::case::{Lack, Raised};
use crate::law::{Step, place};
use crate::submission::{Language, Submission};
use crate::worker::rust::BuildFailure;
use crate::worker::{Launch, NoWorker, Worker};
use bench::Bench;
use examine::Exam;
use marks::{Grade, Status, StepGrade};
use rubric::Rubric;
use suite::Suite;
use workshop::Workshop;

pub struct Grader {
    pub rubric: Rubric,
    pub workshop: Arc<Workshop>,
    /// Whether one submission gets a second worker, which a class has no use for.
    is_alone: bool,
    /// What students' tests are run on, once it is known that they will be.
    mutants: Vec<tests::mutants::Target>,
    suites: Mutex<BTreeMap<Vec<Lack>, Arc<Suite>>>,
}

impl Grader {
    pub fn new(rubric: Rubric, workshop: Arc<Workshop>, is_alone: bool) -> Grader {
        Grader { rubric, workshop, is_alone, mutants: Vec::new(), suites: Mutex::default() }
    }

    /// `origin` is where this submission lies among the others. An error is not the student's.
    pub fn grade(&self, submission: &Submission, origin: &Path) -> Result<Grade> {
        let answers = submission.answers(self.rubric.lab, self.workshop.command.is_some());
        let unpacked = submission.unpack()?;
        let mut grades = Vec::new();
        for answer in &answers {
            let grade = match self.workshop.launch(&unpacked, answer)? {
                Ok(launch) => self.examine(&launch, answer.language, origin)?,
                Err(BuildFailure(errors)) => {
                    Grade::ungraded(&self.rubric, Status::BuildFailed, errors)
                }
            };
            grades.push(Grade {
                file: Some(answer.file.clone()),
                language: Some(answer.language),
                ..grade
            });
        }
        let scores: Vec<_> = answers
            .iter()
            .zip(&grades)
            .map(|(answer, grade)| format!("{} ({})", answer.file, grade.score))
            .collect();
        let best = grades
            .into_iter()
            .rev()
            .max_by_key(|grade| (grade.score, grade.status == Status::Graded));
        let mut grade = best.unwrap_or_else(|| match submission.damage.clone() {
            Some(damage) => Grade::ungraded(&self.rubric, Status::Refused, damage),
            None => Grade::ungraded(&self.rubric, Status::NoAnswer, submission.why_no_answer()),
        });
        if scores.len() > 1 {
            grade.notes.push(format!(
                "More than one file could be the answer, and the best counts: {}.",
                scores.join(", ")
            ));
        }
        grade.written_answers = submission.written_answers();
        if self.rubric.tests.points > 0.0 {
            grade = grade.with_tests(self.grade_tests(submission, origin)?);
        }
        Ok(grade)
    }

    pub fn examine(&self, launch: &Launch, language: Language, origin: &Path) -> Result<Grade> {
        let failed = |cause| Grade::ungraded(&self.rubric, Status::LoadFailed, cause);
        let grade = match self.bench(launch) {
            Ok(bench) => self.mark(bench, launch, language)?,
            Err(NoWorker::Load(raised)) => failed(load_failure(&raised)),
            Err(NoWorker::Silent(cause)) => failed(format!("while loading: {cause}")),
            Err(NoWorker::Broken(error)) => return Err(error),
        };
        Ok(Grade {
            language: Some(language),
            guards_off: launch.policy.guards_off(origin),
            ..grade
        })
    }

    fn bench<'a>(&self, launch: &'a Launch) -> Result<Bench<'a>, NoWorker> {
        Worker::start(launch, Duration::from_secs_f64(self.rubric.limits.seconds)).map(Bench::new)
    }

    fn mark(&self, mut bench: Bench, launch: &Launch, language: Language) -> Result<Grade> {
        let greeting = bench.worker.greeting.clone();
        let suite = &*self.suite(language, &greeting.lacks);
        let mut steps: Vec<&'static Step> = self.rubric.steps().collect();
        let mut exams = thread::scope(|scope| {
            // The last step has as many calls as all the others.
            let aside = steps.pop_if(|last| self.is_alone && last.number == 8).map(|last| {
                let hold = move || {
                    let mut bench = self.bench(launch).ok()?;
                    Some(Exam::hold(last, suite, &mut bench))
                        .filter(|_| bench.worker.breakdown.is_none())
                };
                (last, scope.spawn(hold))
            });
            let mut exams: Vec<_> =
                steps.iter().map(|step| Exam::hold(step, suite, &mut bench)).collect();
            exams.extend(aside.map(|(last, held)| {
                held.join()
                    .expect("an exam does not panic")
                    .unwrap_or_else(|| Exam::hold(last, suite, &mut bench))
            }));
            exams
        });
        follow_up(&mut exams, suite, &mut bench);
        let unfinished =
            exams.iter().filter(|exam| exam.has_failed() || exam.blocked_by().is_some());
        let unfinished: Vec<u8> = unfinished.map(|exam| exam.step.number).collect();
        exams.iter_mut().for_each(|exam| exam.heed_unfinished(&unfinished));
        if let Some(error) = bench.worker.breakdown {
            return Err(error);
        }
        let mut grade = Grade::of(
            exams.iter().map(|exam| StepGrade::of(exam, &self.rubric, language)).collect(),
        );
        grade
            .notes
            .extend(greeting.notes.iter().take(10).map(|note| note.chars().take(200).collect()));
        // A step that is itself blocked is not the one to mend.
        for step in &mut grade.steps {
            let root =
                |blocker: u8| exams[usize::from(blocker) - 1].blocked_by().map_or(blocker, place);
            step.blocked_by = step.blocked_by.map(root);
            step.blocker = step.blocked_by.map(|root| exams[usize::from(root) - 1].step.function);
        }
        for exam in &exams {
            let function = exam.step.function;
            let is_missing = greeting.missing.iter().any(|name| name == function);
            grade
                .notes
                .extend(is_missing.then(|| format!("There is no function named {function}.")));
            grade.notes.extend(
                exam.was_too_slow.then(|| {
                    format!("{function} is so slow that some of its cases were left out.")
                }),
            );
        }
        Ok(grade)
    }

    fn suite(&self, language: Language, declared: &[Lack]) -> Arc<Suite> {
        let mut lacks = match language {
            Language::Python => Vec::new(),
            Language::Rust => vec![Lack::BigIntegers],
            Language::Other => [declared, &[Lack::BigIntegers]].concat(),
        };
        lacks.sort();
        lacks.dedup();
        let mut suites = self.suites.lock().expect("drawing cases does not panic");
        suites
            .entry(lacks)
            .or_insert_with_key(|lacks| {
                Arc::new(Suite::draw(self.rubric.lab, self.rubric.draw(), lacks))
            })
            .clone()
    }
}

/// Sees that no fault goes free: neither one that only a history shows, nor one that was excused
/// in a later step and that the earlier step's own cases missed.
fn follow_up(exams: &mut [Exam], suite: &Suite, bench: &mut Bench) {
    for index in 0..exams.len() {
        let upstream = blame::upstream(exams[index].step.number)
            .iter()
            .filter_map(|step| exams.get(usize::from(place(*step)) - 1));
        if !upstream.chain([&exams[index]]).any(Exam::has_fault) {
            exams[index].follow_history(suite, bench);
        }
    }
    // Each step comes before those that it can blame.
    for step in [8, 7, 5, 4, 3, 2] {
        let referrals = exams.get(step - 1).map(|exam| exam.referrals.clone());
        for (blamed, case) in referrals.into_iter().flatten() {
            if let Some(exam) =
                exams.get_mut(usize::from(place(blamed)) - 1).filter(|exam| !exam.has_fault())
            {
                exam.take_referral(&case, suite, bench);
            }
        }
    }
}

pub fn load_failure(Raised { name, message, at, .. }: &Raised) -> String {
    let advice = match name.as_str() {
        "EOFError" | "SystemExit" => {
            "\nCode that asks for input or exits belongs under `if __name__ == \"__main__\":`."
        }
        _ => "",
    };
    let place = at.as_ref().map_or_else(String::new, |at| format!("{at}: "));
    let text: String = format!("{place}{name}: {message}")
        .trim_end_matches([':', ' '])
        .chars()
        .take(500)
        .collect();
    text + advice
}
