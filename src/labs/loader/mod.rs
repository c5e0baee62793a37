//! The loader lab: `key` and `load`, which load each fact once.

mod adapter;
#[cfg(feature = "cli")]
mod advice;
#[cfg(feature = "cli")]
mod blame;
pub mod case;
mod compare;
#[cfg(feature = "cli")]
pub mod lab;
pub mod laws;
pub mod model;
#[path = "../../../mutations/loader/mod.rs"]
pub mod mutants;
pub mod reference;
mod shrink;
mod strategies;
pub mod subject;
#[cfg(feature = "cli")]
mod with_value;
mod wording;
