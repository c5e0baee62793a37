//! Subjects: whatever can turn a case into observations.

pub mod in_process;
#[cfg(feature = "harness")]
pub mod loader;
mod unwind;

use crate::case::{Case, Observation};
use crate::contract::Lab;

pub trait Subject {
    /// One observation for each op, from a subject that remembers no earlier case.
    fn observe(&mut self, case: &Case) -> Vec<Observation>;
}

/// A Rust implementation, made anew for each case by the function inside.
pub struct InProcess<F>(pub F);

impl<L: Lab, F: FnMut() -> L> Subject for InProcess<F> {
    fn observe(&mut self, case: &Case) -> Vec<Observation> {
        in_process::observations(&self.0(), case).collect()
    }
}
