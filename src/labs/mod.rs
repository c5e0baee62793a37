//! The labs, a folder each, and the registry in which the commands look them up.

#[cfg(feature = "harness")]
pub mod common;
#[cfg(feature = "durable")]
pub mod durable;
#[cfg(feature = "harness")]
pub mod layer;
#[cfg(any(feature = "cli", feature = "mutants-loader"))]
pub mod loader;
#[cfg(feature = "cli")]
pub mod own;
pub mod requests;
#[cfg(all(test, feature = "default"))]
pub mod tests;

#[cfg(feature = "cli")]
use crate::engine::lab::AnyLab;

/// A row a lab. The first is the default.
#[cfg(feature = "cli")]
pub static LABS: &[&dyn AnyLab] =
    &[&requests::lab::LAB, &loader::lab::LAB, &layer::lab::LAB, &durable::lab::LAB];

/// The labs that students answer.
#[cfg(feature = "cli")]
pub fn graded() -> impl Iterator<Item = &'static dyn AnyLab> {
    LABS.iter().copied().filter(|lab| lab.materials().is_graded())
}

#[cfg(feature = "cli")]
pub fn built_in(name: &str) -> Option<&'static dyn AnyLab> {
    graded().find(|lab| lab.name() == name)
}
