//! Mistakes that Rust cannot make. They join the field set when a Python suite is graded.

use crate::engine::mutant::{Fragment, PythonMutant};

pub const MUTANTS: [PythonMutant; 2] = [
    PythonMutant {
        id: "digest-by-identity",
        set: "field",
        step: 5,
        summary: "Digests are compared with `is`, so two equal strings can differ.",
        python: Fragment {
            right: r#"["fingerprint"] == digest"#,
            broken: r#"["fingerprint"] is digest"#,
        },
    },
    PythonMutant {
        id: "empty-store-replaced",
        set: "field",
        step: 6,
        summary: "`records or {}` swaps an empty store for one that the caller never sees.",
        python: Fragment {
            right: "    if key in records:",
            broken: "    records = records or {}\n    if key in records:",
        },
    },
];
