//! The files of samekey's own that a Rust starter and the grader's scaffold are made of.

macro_rules! copies {
    ($($to:literal <- $from:literal),* $(,)?) => {
        &[$(($to, include_str!($from))),*]
    };
}

/// The crate `labkit`: the value type and the errors. It has no JSON writer, and no step.
pub const KIT: &[(&str, &str)] = copies![
    "kit/Cargo.toml" <- "kit.toml",
    "kit/src/lib.rs" <- "kit.rs.in",
    "kit/src/error.rs" <- "../../contract/error.rs",
    "kit/src/types.rs" <- "../../contract/types.rs",
    "kit/src/value/mod.rs" <- "../../value/mod.rs",
    "kit/src/value/compare.rs" <- "../../value/compare.rs",
    "kit/src/value/copy.rs" <- "../../value/copy.rs",
    "kit/src/value/debug.rs" <- "../../value/debug.rs",
    "kit/src/value/float.rs" <- "../../value/float.rs",
    "kit/src/value/integer.rs" <- "../../value/integer.rs",
    "kit/src/value/nodes.rs" <- "../../value/nodes.rs",
];

/// The crate `labworker`.
pub const WORKER: &[(&str, &str)] = copies![
    "Cargo.toml" <- "scaffold.toml",
    "Cargo.lock" <- "../../../Cargo.lock",
    "main.rs" <- "main.rs.in",
    "src/lib.rs" <- "serve.rs",
    "src/contract/lab.rs" <- "../../contract/lab.rs",
    "src/case/mod.rs" <- "../../case/mod.rs",
    "src/case/data.rs" <- "../../case/data.rs",
    "src/case/lack.rs" <- "../../case/lack.rs",
    "src/case/observation.rs" <- "../../case/observation.rs",
    "src/case/op.rs" <- "../../case/op.rs",
    "src/case/wire.rs" <- "../../case/wire.rs",
    "src/subject/mod.rs" <- "../../subject/mod.rs",
    "src/subject/in_process.rs" <- "../../subject/in_process.rs",
    "src/subject/unwind.rs" <- "../../subject/unwind.rs",
];

/// The crate `lab`, for a student's tests to run against.
pub const VARIANTS: &[(&str, &str)] = copies![
    "Cargo.toml" <- "variants.toml",
    "Cargo.lock" <- "../../../Cargo.lock",
    "src/lib.rs" <- "variants.rs.in",
    "src/contract/error.rs" <- "from_kit.rs.in",
    "src/contract/typed.rs" <- "from_kit.rs.in",
    "src/contract/types.rs" <- "from_kit.rs.in",
    "src/contract/mod.rs" <- "../../contract/mod.rs",
    "src/contract/lab.rs" <- "../../contract/lab.rs",
    "src/contract/steps.rs" <- "../../contract/steps.rs",
    "src/json/ancestors.rs" <- "../../json/ancestors.rs",
    "src/json/dumps.rs" <- "../../json/dumps.rs",
    "src/mutations/lab.py" <- "../../../mutations/lab.py",
    "src/mutations/adapter.rs" <- "../../../mutations/adapter.rs",
    "src/mutations/field/canonical.rs" <- "../../../mutations/field/canonical.rs",
    "src/mutations/field/copies.rs" <- "../../../mutations/field/copies.rs",
    "src/mutations/field/execute.rs" <- "../../../mutations/field/execute.rs",
    "src/mutations/field/fingerprint.rs" <- "../../../mutations/field/fingerprint.rs",
    "src/mutations/field/mod.rs" <- "../../../mutations/field/mod.rs",
    "src/mutations/field/scoped_key.rs" <- "../../../mutations/field/scoped_key.rs",
    "src/mutations/field/valid_key.rs" <- "../../../mutations/field/valid_key.rs",
    "src/mutations/lenient.rs" <- "../../../mutations/lenient.rs",
    "src/mutations/mod.rs" <- "../../../mutations/mod.rs",
    "src/mutations/worksheet/action_on_replay.rs" <- "../../../mutations/worksheet/action_on_replay.rs",
    "src/mutations/worksheet/conflict_replayed.rs" <- "../../../mutations/worksheet/conflict_replayed.rs",
    "src/mutations/worksheet/key_length_128.rs" <- "../../../mutations/worksheet/key_length_128.rs",
    "src/mutations/worksheet/lowercased_path.rs" <- "../../../mutations/worksheet/lowercased_path.rs",
    "src/mutations/worksheet/mod.rs" <- "../../../mutations/worksheet/mod.rs",
    "src/mutations/worksheet/replayed_by_reference.rs" <- "../../../mutations/worksheet/replayed_by_reference.rs",
    "src/mutations/worksheet/sha512_fingerprint.rs" <- "../../../mutations/worksheet/sha512_fingerprint.rs",
    "src/mutations/worksheet/stored_by_reference.rs" <- "../../../mutations/worksheet/stored_by_reference.rs",
    "src/mutations/worksheet/unsorted_keys.rs" <- "../../../mutations/worksheet/unsorted_keys.rs",
];
