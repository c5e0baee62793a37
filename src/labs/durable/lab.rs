//! The lab as the registry holds it.

use super::case::Case;
use super::subject::InProcess;
use super::variant::{CORRECT, Replacement};
use super::wording::as_test;
use super::{laws, mutants, rust, scenarios, starter};
use crate::engine::blame::BlameRules;
use crate::engine::lab::Lab;
use crate::engine::materials::Materials;

pub static LAB: Lab<Case, Replacement> = Lab {
    materials: Materials {
        name: "durable",
        summary: "Seven functions on SQLite, under races and crashes",
        leniencies: &[],
        advice: laws::ADVICE,
        is_served_by_default: false,
        module: "durable",
        python_reference: starter::PYTHON_REFERENCE,
        python_worker: include_str!("python/worker.py"),
        plays_reference: true,
        python_modules: &[("durable_kit.py", starter::PYTHON_KIT)],
        python_lacks: &[],
        rust: Some(rust::CRATES),
        starter: starter::files,
        grades_suites: true,
        python_mutants: &[],
        ungraded_reference: None,
        folder: None,
    },
    steps: &laws::STEPS,
    subject: |replacement| {
        Box::new(InProcess::new(replacement.map_or(CORRECT, |it| it.steps), true))
    },
    step_of: |replacement| replacement.step,
    mutants: &[mutants::SET],
    alternatives: &[],
    // The other workers of a case are correct, so a step inherits a fault only by calling an earlier step.
    // Grading finds that when it takes a second look at the step.
    blame: &BlameRules {
        helpers: &|step| &[1, 2, 3, 4, 5, 6][..usize::from(step) - 1],
        ..BlameRules::NONE
    },
    cases_with: &scenarios::with_value,
    write_test: as_test::write,
};
