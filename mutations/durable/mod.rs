//! The durable lab's eight broken fragments, and further mistakes of the kinds that services make.

/// A mutant is its id, step and summary, its edit of the Python reference, and its Rust step.
#[cfg(feature = "mutants-durable")]
macro_rules! mutants {
    ($($id:literal $step:literal $summary:literal $right:expr => $broken:expr, $function:ident: $rust:expr;)+) => {
        pub const MUTANTS: &[crate::engine::mutant::Mutant<Replacement>] = &[$(crate::engine::mutant::Mutant {
            id: $id,
            summary: $summary,
            python: crate::engine::mutant::Fragment { right: $right, broken: $broken },
            rust: Replacement { step: $step, steps: Steps { $function: $rust, ..CORRECT } },
        }),+];
    };
}

#[cfg(feature = "mutants-durable")]
mod field;
#[cfg(feature = "mutants-durable")]
mod statements;
#[cfg(feature = "mutants-durable")]
mod worksheet;

use crate::engine::mutant::MutantSet;
use crate::labs::durable::variant::Replacement;

/// The worksheet's come first.
pub const SET: MutantSet<Replacement> = MutantSet {
    name: "durable",
    summary: "The durable lab's eight fragments, and further races and crashes",
    lists: &[
        #[cfg(feature = "mutants-durable")]
        worksheet::MUTANTS,
        #[cfg(feature = "mutants-durable")]
        field::MUTANTS,
    ],
};
