//! The request lab: eight functions that tell a resend from another request.

pub mod interface;
pub mod reference;
pub mod typed;

#[cfg(feature = "harness")]
pub mod adapter;
#[cfg(feature = "harness")]
pub mod alternatives;
#[cfg(feature = "harness")]
pub mod case;
#[cfg(feature = "harness")]
pub mod compare;
#[cfg(feature = "harness")]
pub mod json_diff;
#[cfg(feature = "harness")]
pub mod laws;
#[cfg(feature = "harness")]
pub mod leniency;
#[cfg(feature = "harness")]
pub mod model;
#[cfg(feature = "harness")]
pub mod mutants;
#[cfg(feature = "harness")]
pub mod shrink;
#[cfg(feature = "harness")]
pub mod strategies;
#[cfg(feature = "harness")]
pub mod subject;
#[cfg(feature = "harness")]
pub mod variant;
#[cfg(feature = "harness")]
pub mod wording;

#[cfg(feature = "cli")]
pub mod advice;
#[cfg(feature = "cli")]
pub mod blame;
#[cfg(feature = "cli")]
pub mod divergence;
#[cfg(feature = "cli")]
pub mod lab;
#[cfg(feature = "cli")]
pub mod rust;
#[cfg(feature = "cli")]
pub mod starter;
#[cfg(feature = "cli")]
mod with_value;
