//! Gradescope's `results.json`.

use serde_json::json;

use super::grade::{has_passed, remarks, step_detail};
use super::terminal::uncoloured;
use crate::course::rubric::{Feedback, Visibility, most_steps};
use crate::engine::marks::StepGrade;
use crate::engine::points::Points;
use crate::jobs::grade::{Grade, Status};

/// Gradescope has no blank score, so this is shown even where all else is hidden.
const NOT_FINAL: &str = "This mark is not final. Tell your instructor.";

pub fn results(grade: &Grade, Feedback { show, visibility }: Feedback) -> String {
    // Without `output_format`, a student's text would be shown as HTML.
    let entry = |name: &str, output: &str| json!({"name": name, "output": uncoloured(output), "output_format": "text", "visibility": visibility});
    let scored = |name: &str,
                  number: usize,
                  [score, max_score]: [Points; 2],
                  has_passed: bool,
                  output: &str| {
        let mut entry = entry(name, output);
        entry["number"] = json!(number.to_string());
        (entry["score"], entry["max_score"]) = (json!(score), json!(max_score));
        entry["status"] = json!(if has_passed { "passed" } else { "failed" });
        entry
    };
    let step = |step: &StepGrade| {
        let has_passed = has_passed(step) && grade.status == Status::Graded;
        let detail = step_detail(grade, step, show);
        scored(step.function, step.step.into(), [step.score, step.max_score], has_passed, &detail)
    };
    let own_tests = grade.tests.iter().map(|tests| {
        let (number, has_passed) = (tests.lab.steps().len() + 1, tests.score == tests.max_score);
        scored("your tests", number, [tests.score, tests.max_score], has_passed, &tests.detail())
    });
    let checks = (usize::from(most_steps()).max(grade.steps.len()) + 2..).zip(&grade.checks).map(
        |(number, check)| {
            let points = [check.score, check.max_score];
            scored(&check.name, number, points, check.has_passed(), &check.detail(show))
        },
    );
    // Students always see the top-level output, and the remarks can tell a score.
    let (shown, withheld) = match (remarks(grade), visibility) {
        (remarks, Visibility::Visible) => (remarks, None),
        (remarks, _) => (
            grade.held.as_ref().map_or("", |_| NOT_FINAL).to_owned(),
            (!remarks.is_empty()).then(|| entry("remarks", &remarks)),
        ),
    };
    let results = json!({
        "score": grade.score,
        "output": uncoloured(&shown),
        "output_format": "text",
        "tests": grade.steps.iter().map(step).chain(own_tests).chain(checks).chain(withheld).collect::<Vec<_>>(),
    });
    format!("{results:#}\n")
}
