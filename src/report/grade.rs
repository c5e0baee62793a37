//! One grade, as the student reads it.

use anstyle::Style;

use super::terminal::{
    self, BAD, BOLD, CODE, DIM, GOOD, NOTE, block, clipped, field, paint, prose,
};
use super::{guards, junit};
use crate::course::rubric::{Feedback, Show};
use crate::engine::marks::{Finding, LawStatus, StepGrade};
use crate::engine::materials::Language;
use crate::jobs::grade::{Grade, Status};

pub fn text(grade: &Grade, feedback: Feedback) -> String {
    let mut out =
        grade.file.as_ref().map_or_else(String::new, |file| format!("{}\n\n", paint(BOLD, file)));
    for step in grade.steps.iter().filter(|_| grade.status == Status::Graded) {
        let mark = if has_passed(step) { paint(GOOD, "✓") } else { paint(BAD, "✗") };
        out += &format!(
            "{mark} {} {:<12}{:>6} / {}\n",
            step.step, step.function, step.score, step.max_score
        );
        out += &detail(4, grade, step, feedback.show);
    }
    if let Some(tests) = &grade.tests {
        let mark =
            if tests.score == tests.max_score { paint(GOOD, "✓") } else { paint(BAD, "✗") };
        out += &format!(
            "{mark} {:<14}{:>6} / {}\n\n{}",
            "your tests",
            tests.score,
            tests.max_score,
            tests.detail()
        );
    }
    let style = if grade.score == grade.max_score { GOOD } else { BAD };
    let score = paint(style.bold(), format!("Score: {} / {}", grade.score, grade.max_score));
    format!("{}\n\n{score}\n", (out + "\n" + &remarks(grade)).replace("\n\n\n", "\n\n").trim())
}

pub fn has_passed(step: &StepGrade) -> bool {
    step.score == step.max_score && step.findings.is_empty() && step.blocked_by.is_none()
}

/// What concerns the whole submission.
pub fn remarks(grade: &Grade) -> String {
    let heading = match grade.status {
        Status::Graded => "",
        Status::LoadFailed => "The answer does not load, so none of it could be run.",
        Status::BuildFailed => "The answer does not build, so none of it could be run.",
        Status::NoAnswer => "No answer was found.",
        Status::Refused => "The submission was not opened.",
        Status::Error => "The grader could not run this submission. This is not a mark.",
    };
    let cause =
        grade.cause.iter().map(|cause| prose(0, BAD, heading) + &block(4, Style::new(), cause));
    let notes = grade.notes.iter().map(|note| field(0, "note: ", NOTE, note));
    cause
        .chain(notes)
        .chain(guards(&grade.guards_off).map(|guards| field(0, "note: ", NOTE, &guards)))
        .collect()
}

/// Why marks were lost in one step.
pub fn detail(indent: usize, grade: &Grade, step: &StepGrade, show: Show) -> String {
    let mut out =
        String::from_iter(why_blocked(grade, step).map(|text| prose(indent, NOTE, &text)));
    if show == Show::Score {
        return out;
    }
    for (index, finding) in step.findings.iter().enumerate() {
        out += &prose(
            indent,
            BOLD,
            &format!("{}: {}", finding.evidence.law, finding.evidence.sentence),
        );
        let is_repeat = |earlier: &Finding| earlier.evidence.input == finding.evidence.input;
        if show == Show::Witness && step.findings[..index].iter().any(is_repeat) {
            out += &prose(indent + 2, DIM, "An input above breaks this too.");
        } else if show == Show::Witness {
            out += &witness(indent + 2, finding, grade.language, index == 0);
        }
    }
    out.extend(untried(step).iter().map(|text| prose(indent, DIM, text)));
    out.extend(step.notes.iter().map(|note| field(indent, "note: ", DIM, &leniency(note))));
    out
}

pub fn leniency(note: &Finding) -> String {
    format!("The reference is stricter, and no marks depend on it: {}", note.evidence.sentence)
}

pub fn why_blocked(grade: &Grade, step: &StepGrade) -> Option<String> {
    let number = step.blocked_by?;
    let function = grade.steps[usize::from(number) - 1].function;
    Some(format!("Blocked by step {number}: nothing here can be seen until {function} works."))
}

/// The laws that were neither held nor broken.
pub fn untried(step: &StepGrade) -> Vec<String> {
    if step.laws.first().is_some_and(|simplest| simplest.status == LawStatus::Broken) {
        return vec![
            "That is the simplest law, so the step earns nothing until it holds.".to_owned(),
        ];
    }
    let kinds = [
        (LawStatus::NotReached, "Earns nothing until the faults above are mended, as they hide it"),
        (
            LawStatus::Excused,
            "Not checked, at no cost, as an earlier fault or the language hides it",
        ),
    ];
    let lines =
        kinds.into_iter().filter(|_| step.blocked_by.is_none()).filter_map(|(status, why)| {
            let names: Vec<_> = step.laws_that_are(status).iter().map(|law| law.law).collect();
            (!names.is_empty()).then(|| format!("{why}: {}.", names.join(", ")))
        });
    lines.collect()
}

fn witness(indent: usize, finding: &Finding, language: Option<Language>, is_first: bool) -> String {
    let is_rust = language == Some(Language::Rust);
    let test = finding
        .test
        .as_ref()
        .filter(|_| is_rust || is_first)
        .map(|test| clipped(block(indent + 2, CODE, test)));
    let input = (!is_rust)
        .then(|| clipped(terminal::script(indent, "input     ", &finding.evidence.input)));
    let lines = [
        input,
        Some(field(indent, "expected  ", GOOD, &finding.evidence.expected)),
        Some(field(indent, "observed  ", NOTE, &finding.evidence.observed)),
        finding.at.as_ref().map(|at| field(indent, "raised at ", Style::new(), at)),
        (!finding.repeats)
            .then(|| prose(indent, NOTE, "This happened once, and not when it was run again.")),
        test.map(|test| prose(indent, DIM, "as a test:") + &test),
    ];
    lines.into_iter().flatten().collect()
}

pub fn junit(grade: &Grade, feedback: Feedback) -> String {
    let entries = grade.steps.iter().map(|step| {
        let has_failed = !has_passed(step) || grade.status != Status::Graded;
        junit::Entry {
            suite: "samekey.grade".to_owned(),
            name: format!("step {}: {}", step.step, step.function),
            failure: has_failed.then(|| format!("{} / {}", step.score, step.max_score)),
            detail: terminal::uncoloured(
                &(detail(0, grade, step, feedback.show) + &remarks(grade)),
            ),
        }
    });
    junit::xml(
        "samekey grade",
        entries.chain(grade.tests.iter().map(|tests| tests.junit_entry("samekey.grade"))),
    )
}
