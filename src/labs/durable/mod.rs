//! The durable lab: one record in SQLite, several workers, and crashes.
//!
//! A [`case`] holds rows, calls and a schedule. The [`simulation`] plays it on real SQLite, and the
//! [`model`] decides whether some order of whole calls explains what happened.

pub mod reference;
pub mod types;

#[cfg(feature = "cli")]
mod adapter;
#[cfg(feature = "cli")]
mod advice;
#[cfg(feature = "cli")]
pub mod case;
#[cfg(feature = "cli")]
pub mod lab;
#[cfg(feature = "cli")]
pub mod laws;
#[cfg(feature = "cli")]
mod model;
#[cfg(feature = "cli")]
#[path = "../../../mutations/durable/mod.rs"]
pub mod mutants;
#[cfg(feature = "cli")]
mod rust;
#[cfg(feature = "cli")]
mod scenarios;
#[cfg(feature = "cli")]
mod shrink;
#[cfg(feature = "cli")]
#[allow(dead_code, reason = "it is also the kit of students' tests")]
pub mod simulation;
#[cfg(feature = "cli")]
mod starter;
#[cfg(feature = "cli")]
pub mod subject;
#[cfg(feature = "cli")]
mod topic;
#[cfg(feature = "cli")]
pub mod variant;
#[cfg(feature = "cli")]
mod wording;
