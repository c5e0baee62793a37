//! The contract's tests, and all that `cargo mutants` runs to audit the reference.
//!
//! `SAMEKEY_MUTANT=<id> cargo test --test contract` runs the laws on that mutant instead.

#[cfg(feature = "durable")]
mod durable;
mod facts;
mod json;
#[cfg(feature = "harness")]
mod laws;
mod serialize;
mod typed;
mod value;
