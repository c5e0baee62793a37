//! The crates that Rust answers and their tests are built with. They are made of samekey's own
//! modules, so that both sides play a scenario with the same code.

use crate::engine::embedded::{Files, folder, modules};
use crate::engine::materials::RustCrates;

pub const CRATES: RustCrates = RustCrates {
    reference: concat!(
        "use labkit as types;\npub use steps::*;\nmod steps {\n",
        include_str!("../reference.rs"),
        "}\n",
        include_str!("claim.rs.in")
    ),
    offered: &["labkit", "rusqlite", "serde_json"],
    worker: || {
        let own = [
            "src/engine/failure",
            "src/engine/worker/rust/serve",
            "src/engine/unwind",
            "src/labs/durable/case",
            "src/labs/durable/subject",
        ];
        with_kit("worker", &own)
    },
    main: include_str!("main.rs.in"),
    variants: || with_kit("variants", &["mutations/durable", "src/engine/mutant"]),
};

/// The crate `labkit`: the types and the simulation. It has no step.
pub fn kit() -> Files {
    [
        folder("src/labs/durable/rust/kit", "kit/"),
        folder("src/labs/durable/simulation", "kit/src/simulation/"),
        vec![
            ("kit/src/types.rs".into(), include_str!("../types.rs").into()),
            ("kit/src/engine/unwind.rs".into(), include_str!("../../../engine/unwind.rs").into()),
        ],
    ]
    .concat()
}

fn with_kit(name: &str, own: &[&str]) -> Files {
    let steps = modules(&["src/labs/durable/reference", "src/labs/durable/variant"]);
    [kit(), folder(&format!("src/labs/durable/rust/{name}"), ""), steps, modules(own)].concat()
}
