//! The crates that Rust answers and their tests are built with. They are made of samekey's own
//! modules, so that both sides run a case with the same code.

use crate::engine::embedded::{Files, folder, modules};

/// The crate `labkit`: the value type and the errors. It has no JSON writer, and no step.
pub fn kit() -> Files {
    let types = ("kit/src/types.rs".to_owned(), include_str!("../interface/types.rs").to_owned());
    [
        folder("src/labs/requests/rust/kit", "kit/"),
        folder("src/value/base", "kit/src/value/"),
        vec![types],
    ]
    .concat()
}

pub fn worker() -> Files {
    let shared = modules(&[
        "src/engine/failure",
        "src/engine/worker/rust/serve",
        "src/labs/common/calls",
        "src/engine/unwind",
        "src/labs/requests/case",
        "src/labs/requests/interface",
        "src/labs/requests/subject",
        "src/value/data",
    ]);
    [kit(), folder("src/labs/requests/rust/worker", ""), shared].concat()
}

pub fn variants() -> Files {
    let shared = modules(&[
        "mutations",
        "src/engine/mutant",
        "src/labs/requests/alternatives",
        "src/labs/requests/interface",
        "src/labs/requests/mutants",
        "src/labs/requests/reference",
        "src/labs/requests/variant",
        "src/value/json",
    ]);
    [kit(), folder("src/labs/requests/rust/variants", ""), shared].concat()
}
