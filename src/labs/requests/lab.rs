//! The lab as the registry holds it.

use super::adapter::InProcess;
use super::alternatives::ALTERNATIVES;
use super::case::Case;
use super::mutants::{self, python_only};
use super::reference::Reference;
use super::variant::{Replacement, Variant};
use super::wording::{self, Python, Rust};
use super::{advice, blame, laws, leniency, rust, starter, with_value};
use crate::engine::counterexample::Counterexample;
use crate::engine::evidence::TestStyle;
use crate::engine::lab::Lab;
use crate::engine::materials::{Materials, RustCrates};

pub static LAB: Lab<Case, Replacement> = Lab {
    materials: Materials {
        name: "requests",
        summary: "The eight functions that tell a resend from another request",
        leniencies: &leniency::ALL,
        advice: advice::ADVICE,
        is_served_by_default: true,
        module: "lab",
        python_reference: starter::PYTHON_REFERENCE,
        python_worker: include_str!("python/worker.py"),
        plays_reference: false,
        python_modules: &[],
        python_lacks: &[],
        rust: Some(RustCrates {
            reference: include_str!("../../../examples/audit/answer.rs"),
            offered: &["labkit", "sha2", "hex"],
            worker: rust::worker,
            main: include_str!("rust/main.rs.in"),
            variants: rust::variants,
        }),
        starter: starter::files,
        grades_suites: true,
        python_mutants: &python_only::MUTANTS,
        ungraded_reference: None,
        folder: None,
    },
    steps: &laws::STEPS,
    subject: |replacement| match replacement {
        Some(replacement) => Box::new(InProcess(|| Variant::new(replacement))),
        None => Box::new(InProcess(|| Reference)),
    },
    step_of: Replacement::step,
    mutants: &mutants::SETS,
    alternatives: &ALTERNATIVES,
    blame: &blame::RULES,
    cases_with: &with_value::cases,
    write_test,
};

fn write_test(found: &Counterexample<Case>, style: TestStyle, name: &str) -> Option<String> {
    Some(match style {
        TestStyle::Python => wording::test(&Python::Test, name, found),
        TestStyle::PythonSnippet => wording::test(&Python::Snippet, name, found),
        TestStyle::RustSnippet => wording::test(&Rust::snippet(), name, found),
        TestStyle::RustStarter => wording::test(&Rust::of_starter(), name, found),
        TestStyle::RustMutant => {
            let mutant = format!("samekey::harness::mutant({name:?}).unwrap()");
            wording::test(&Rust::of_lab(&mutant), name, found)
        }
    })
}
