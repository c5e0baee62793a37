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
pub const SCAFFOLD: &[(&str, &str)] = copies![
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
