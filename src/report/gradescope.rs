//! Gradescope's `results.json`.

use serde_json::json;

use super::grade::{detail, has_passed, remarks};
use super::terminal::uncoloured;
use crate::course::rubric::Feedback;
use crate::engine::marks::StepGrade;
use crate::engine::points::Points;
use crate::jobs::grade::{Grade, Status};

pub fn results(grade: &Grade, feedback: Feedback) -> String {
    // Without `output_format`, a student's text would be shown as HTML.
    let entry = |name: &str,
                 number: u8,
                 [score, max_score]: [Points; 2],
                 has_passed: bool,
                 output: &str| {
        json!({
            "name": name,
            "number": number.to_string(),
            "score": score,
            "max_score": max_score,
            "status": if has_passed { "passed" } else { "failed" },
            "output": uncoloured(output),
            "output_format": "text",
            "visibility": feedback.visibility,
        })
    };
    let step = |step: &StepGrade| {
        let has_passed = has_passed(step) && grade.status == Status::Graded;
        entry(
            step.function,
            step.step,
            [step.score, step.max_score],
            has_passed,
            &detail(0, grade, step, feedback.show),
        )
    };
    let own_tests = grade.tests.iter().map(|tests| {
        let has_passed = tests.score == tests.max_score;
        let number = tests.lab.steps().len() as u8 + 1;
        entry("your tests", number, [tests.score, tests.max_score], has_passed, &tests.detail())
    });
    let results = json!({
        "score": grade.score,
        "output": uncoloured(&remarks(grade)),
        "output_format": "text",
        "tests": grade.steps.iter().map(step).chain(own_tests).collect::<Vec<_>>(),
    });
    format!("{results:#}\n")
}
