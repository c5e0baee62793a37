//! The Python that a lab from a folder runs: one set of modules beside answers, and another for the author's code.

use crate::engine::materials::Materials;

macro_rules! modules {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("python/", $name)))),*]
    };
}

pub const WORKER: &str = include_str!("python/worker.py");
pub const AUTHOR: &str = include_str!("python/author.py");

pub const FOR_ANSWERS: &[(&str, &str)] =
    modules!["samekey_calls.py", "samekey_names.py", "samekey_values.py"];

pub const FOR_AUTHOR: &[(&str, &str)] = modules![
    "samekey_calls.py",
    "samekey_constants.py",
    "samekey_examples.py",
    "samekey_floats.py",
    "samekey_inner.py",
    "samekey_mutants.py",
    "samekey_order.py",
    "samekey_reading.py",
    "samekey_signatures.py",
    "samekey_source.py",
    "samekey_starter.py",
    "samekey_stubs.py",
    "samekey_types.py",
    "samekey_values.py",
    "samekey_watch.py"
];

const PROJECT: &str = include_str!("python/project.py");
const FOR_PROJECT: &[(&str, &str)] = modules![
    "project_tests.py",
    "samekey_guards.py",
    "samekey_outline.py",
    "samekey_project.py",
    "samekey_runners.py"
];

/// For the audit of a user's own modules, any of which may be named `lab`.
pub fn for_project() -> Materials {
    Materials {
        module: "samekey_nothing",
        python_modules: [FOR_AUTHOR, FOR_PROJECT].concat().leak(),
        ..materials("audit", PROJECT)
    }
}

/// As much as it takes to start this script.
pub fn materials(name: &'static str, script: &'static str) -> Materials {
    Materials {
        module: "lab",
        python_worker: script,
        ungraded_reference: None,
        ..Materials::ungraded(name, "", ("", ""))
    }
}
