//! Mistakes in a real idempotency layer.

#[cfg(feature = "mutants-layer")]
mod decisions;

use crate::engine::mutant::MutantSet;
use crate::labs::layer::reference::Replacement;

pub const SET: MutantSet<Replacement> = MutantSet {
    name: "layer",
    summary: "Mistakes in a real idempotency layer",
    lists: &[
        #[cfg(feature = "mutants-layer")]
        decisions::MUTANTS,
        #[cfg(feature = "mutants-layer")]
        decisions::FORWARDING_MUTANTS,
    ],
};
