//! One grade, as the student reads it.

use std::cmp::Reverse;

use anstyle::Style;

use super::finding::{self, points};
use super::terminal::{self, BAD, BOLD, DIM, GOOD, NOTE, block, field, paint, prose};
use super::{junit, plural};
use crate::course::rubric::{Feedback, Show};
use crate::engine::finding::Finding;
use crate::engine::marks::{LawGrade, LawStatus, StepGrade};
use crate::engine::points::Points;
use crate::engine::sandbox::note_on;
use crate::jobs::grade::{Grade, Status};
use crate::labs::own;

/// A step, the student's tests, or one of the course's checks.
pub struct Part<'a> {
    pub name: &'a str,
    pub score: Points,
    pub has_passed: bool,
}

impl Grade {
    pub fn parts(&self) -> Vec<Part<'_>> {
        let part = |name, score, has_passed| Part { name, score, has_passed };
        let steps = self.steps.iter().map(|step| part(step.function, step.score, has_passed(step)));
        let tests = self.tests.iter().map(|it| part("tests", it.score, it.score == it.max_score));
        let checks = self.checks.iter().map(|it| part(&it.name, it.score, it.has_passed()));
        steps.chain(tests).chain(checks).collect()
    }
}

pub fn text(grade: &Grade, Feedback { show, .. }: Feedback) -> String {
    let width = grade.parts().iter().map(|part| part.name.chars().count() + 2).fold(14, usize::max);
    let row = |has_passed, name: &str, score: Points, max_score: Points| {
        let mark = if has_passed { paint(GOOD, "✓") } else { paint(BAD, "✗") };
        format!("{mark} {name:<width$}{score:>6} / {max_score}\n")
    };
    let steps = grade.steps.iter().filter(|_| grade.status == Status::Graded);
    let mut table = String::new();
    for step in steps.clone() {
        table += &row(
            has_passed(step),
            &format!("{} {}", step.step, step.function),
            step.score,
            step.max_score,
        );
        table += &asides(4, grade, step, show);
    }
    table.extend(grade.tests.iter().map(|tests| {
        row(tests.score == tests.max_score, "your tests", tests.score, tests.max_score)
    }));

    let checks = grade.checks.iter().filter(|_| grade.status == Status::Graded);
    table.extend(checks.clone().map(|it| row(it.has_passed(), &it.name, it.score, it.max_score)));

    let style = if grade.score >= grade.max_score { GOOD } else { BAD };
    let mut sections = Vec::from_iter(grade.file.iter().map(|file| paint(BOLD, file) + "\n"));
    sections.extend([table, remarks(grade)]);
    sections.extend(findings(steps, show));
    sections.extend(grade.tests.iter().map(|tests| tests.detail()));
    sections.extend(checks.map(|check| check.detail(show)));
    let score = paint(style.bold(), format!("Score: {} / {}", grade.score, grade.max_score)) + "\n";
    let is_blank = grade.status == Status::Missing && grade.score == Points::default();
    sections.extend((!is_blank).then_some(score));
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// Why points were lost in one step.
pub fn step_detail(grade: &Grade, step: &StepGrade, show: Show) -> String {
    let mut sections = findings([step], show);
    sections.push(asides(0, grade, step, show));
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// The most costly comes first.
fn findings<'a>(steps: impl IntoIterator<Item = &'a StepGrade>, show: Show) -> Vec<String> {
    let of_step =
        |step: &'a StepGrade| step.findings.iter().map(|finding| (step.function, finding));
    let mut all: Vec<_> = steps.into_iter().flat_map(of_step).collect();
    all.retain(|(_, finding)| finding.charged_to.is_none());
    all.sort_by_key(|(_, finding)| Reverse(finding.cost));
    all.into_iter().map(|(function, own)| finding::text(function, own, show)).collect()
}

/// What there is to say of a step besides its findings.
fn asides(indent: usize, grade: &Grade, step: &StepGrade, show: Show) -> String {
    let blocked = why_blocked(grade, step).map(|text| prose(indent, NOTE, &text));
    // Beside a fault that costs points, a note that costs none would read as a contradiction.
    let notes = step.notes.iter().filter(|_| step.findings.is_empty()).map(leniency);
    let others = untried(step).into_iter().chain(notes);
    let others = others.filter(|_| show > Show::Score).map(|text| prose(indent, DIM, &text));
    blocked.into_iter().chain(others).collect()
}

pub fn has_passed(step: &StepGrade) -> bool {
    step.score == step.max_score && step.findings.is_empty() && step.blocked_by.is_none()
}

pub fn why_ungraded(status: Status) -> &'static str {
    match status {
        Status::Graded => "",
        Status::LoadFailed => "The answer does not load, so none of it could be run.",
        Status::BuildFailed => "The answer does not build, so none of it could be run.",
        Status::NoAnswer => "No answer was found.",
        Status::Refused => "The submission was not opened.",
        Status::Error => "The grader could not run this submission.",
        Status::Missing => "Nothing was handed in.",
    }
}

/// What concerns the whole submission.
pub fn remarks(grade: &Grade) -> String {
    let heading = why_ungraded(grade.status);
    let cause =
        grade.cause.iter().map(|cause| prose(0, BAD, heading) + &block(4, Style::new(), cause));
    let notes =
        why_capped(grade).into_iter().chain(grade.notes.clone()).chain(note_on(&grade.guards_off));
    let missing = (grade.status == Status::Missing).then(|| prose(0, BAD, heading));
    let held = grade
        .held
        .iter()
        .map(|cause| prose(0, BAD, &format!("This mark is not final, because {cause}.")));
    held.chain(cause)
        .chain(missing)
        .chain(notes.map(|note| field(0, "note: ", NOTE, &note)))
        .collect()
}

pub fn why_capped(grade: &Grade) -> Option<String> {
    let cap = grade.cap.as_ref()?;
    Some(format!(
        "The total cannot be more than {} until these rules hold: {}.",
        cap.score,
        cap.laws.join(", ")
    ))
}

pub fn leniency(note: &Finding) -> String {
    format!(
        "This costs nothing, but a stricter answer would keep to one more rule: {}",
        note.evidence.sentence
    )
}

pub fn why_blocked(grade: &Grade, step: &StepGrade) -> Option<String> {
    let number = step.blocked_by?;
    let function = grade.steps[usize::from(number) - 1].function;
    Some(format!("Blocked by step {number}: nothing here can be checked until {function} works."))
}

/// The laws that were neither held nor broken.
pub fn untried(step: &StepGrade) -> Vec<String> {
    match step.laws.first() {
        Some(LawGrade { status: LawStatus::Broken, law, .. }) => {
            let what = if law.ends_with(own::WORKS) {
                "Nearly every ordinary input"
            } else {
                "The simplest example"
            };
            return vec![format!("{what} fails, so this step earns nothing yet.")];
        }
        _ if step.blocked_by.is_some() => return Vec::new(),
        _ => {}
    }
    let unreached = step.laws_that_are(LawStatus::NotReached);
    let (late, hidden): (Vec<_>, Vec<_>) = unreached.into_iter().partition(|law| law.out_of_time);
    let kinds = [
        (hidden, "until this step's faults are fixed"),
        (late, "before the time ran out"),
        (step.laws_that_are(LawStatus::Excused), "in this answer"),
    ];
    let line = |(laws, why): (Vec<&LawGrade>, &str)| {
        let cost: Points = laws.iter().map(|law| law.cost).sum();
        let cost = if cost == Points::default() { "nothing".to_owned() } else { points(cost) };
        format!("{} could not be checked {why}, which costs {cost}.", plural(laws.len(), "rule"))
    };
    kinds.into_iter().filter(|(laws, _)| !laws.is_empty()).map(line).collect()
}

/// Each counterexample as a test, to paste among the student's own.
pub fn tests(grade: &Grade, Feedback { show, .. }: Feedback) -> String {
    let tests = grade
        .findings()
        .filter(|_| show == Show::Witness)
        .filter_map(|finding| finding.test.as_deref());
    tests.collect::<Vec<_>>().join("\n\n")
}

pub fn junit(grade: &Grade, feedback: Feedback) -> String {
    let entries = grade.steps.iter().map(|step| {
        let has_failed = !has_passed(step) || grade.status != Status::Graded;
        junit::Entry {
            suite: "samekey.grade".to_owned(),
            name: format!("step {}: {}", step.step, step.function),
            failure: has_failed.then(|| format!("{} / {}", step.score, step.max_score)),
            detail: terminal::uncoloured(
                &(step_detail(grade, step, feedback.show) + &remarks(grade)),
            ),
        }
    });
    let tests = grade.tests.iter().map(|tests| tests.junit_entry("samekey.grade"));
    let checks = grade.checks.iter().map(|check| junit::Entry {
        suite: "samekey.grade".to_owned(),
        name: format!("check: {}", check.name),
        failure: (!check.has_passed()).then(|| format!("{} / {}", check.score, check.max_score)),
        detail: terminal::uncoloured(&check.detail(feedback.show)),
    });
    junit::xml("samekey grade", entries.chain(tests).chain(checks))
}
