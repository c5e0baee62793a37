//! Gradescope's `results.json`.

use serde_json::json;

use super::grade::{detail, has_passed, remarks};
use super::terminal::uncoloured;
use crate::grade::marks::{Grade, Status, StepGrade};
use crate::grade::rubric::Feedback;

pub fn results(grade: &Grade, feedback: Feedback) -> String {
    // Without `output_format`, a student's text would be shown as HTML.
    let test = |step: &StepGrade| {
        json!({
            "name": step.function,
            "number": step.step.to_string(),
            "score": step.score,
            "max_score": step.max_score,
            "status": if has_passed(step) && grade.status == Status::Graded { "passed" } else { "failed" },
            "output": uncoloured(&detail(0, grade, step, feedback.show)),
            "output_format": "text",
            "visibility": feedback.visibility,
        })
    };
    let results = json!({
        "score": grade.score,
        "output": uncoloured(&remarks(grade)),
        "output_format": "text",
        "tests": grade.steps.iter().map(test).collect::<Vec<_>>(),
    });
    format!("{results:#}\n")
}
