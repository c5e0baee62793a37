//! Mistakes in loading each fact once.

#[cfg(feature = "mutants-loader")]
mod keys;

#[cfg(feature = "mutants-loader")]
mod loads;

use crate::engine::mutant::MutantSet;
use crate::labs::loader::reference::Replacement;

pub const SET: MutantSet<Replacement> = MutantSet {
    name: "loader",
    summary: "Mistakes in loading each fact once",
    lists: &[
        #[cfg(feature = "mutants-loader")]
        keys::MUTANTS,
        #[cfg(feature = "mutants-loader")]
        loads::MUTANTS,
    ],
};
