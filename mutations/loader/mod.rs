//! Mistakes in loading each fact once.

#[cfg(feature = "mutants-loader")]
mod keys;
pub mod lesson;
#[cfg(feature = "mutants-loader")]
mod loads;

use super::Mutant;

/// The correct Python answer, of which each mutant's Python form is an edit.
pub const PYTHON: &str = include_str!("load_events.py");

pub const BY_STEP: &[&[Mutant]] = &[
    #[cfg(feature = "mutants-loader")]
    keys::MUTANTS,
    #[cfg(feature = "mutants-loader")]
    loads::MUTANTS,
];
