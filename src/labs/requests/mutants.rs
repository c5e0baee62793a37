//! The broken variants, which lie under `mutations/`.

#[cfg(feature = "mutants-field")]
#[path = "../../../mutations/field/mod.rs"]
mod field;
#[path = "../../../mutations/field/python_only.rs"]
pub mod python_only;
#[path = "../../../mutations/worksheet/mod.rs"]
mod worksheet;

use super::variant::Replacement;
use crate::engine::mutant::MutantSet;

pub const WORKSHEET: MutantSet<Replacement> = MutantSet {
    name: "worksheet",
    summary: "The lab's eight broken fragments",
    lists: &[worksheet::MUTANTS],
};

const FIELD: MutantSet<Replacement> = MutantSet {
    name: "field",
    summary: "Mistakes beyond the worksheet",
    #[cfg(feature = "mutants-field")]
    lists: &field::BY_STEP,
    #[cfg(not(feature = "mutants-field"))]
    lists: &[],
};

pub static SETS: [MutantSet<Replacement>; 2] = [WORKSHEET, FIELD];
