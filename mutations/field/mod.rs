//! Mistakes beyond the worksheet: those that learners make, and those that libraries have shipped.
//!
//! Where Python would raise a `TypeError`, the Rust form panics.

mod canonical;
mod copies;
mod execute;
mod fingerprint;
mod scoped_key;
mod valid_key;

use crate::labs::requests::variant::Mutant;

pub const BY_STEP: [&[Mutant]; 6] = [
    valid_key::MUTANTS,
    canonical::MUTANTS,
    fingerprint::MUTANTS,
    scoped_key::MUTANTS,
    copies::MUTANTS,
    execute::MUTANTS,
];
