//! The layer lab: any idempotency layer, judged by the effects that reach a payment provider.
//!
//! `scripts` makes scripts from their parts. A [`runner`] plays them against an [`endpoint`], which is
//! a Rust layer or an HTTP service. The [`model`] judges what happened, and [`check`] does that for every law.

mod adapter;
pub mod advice;
mod bench;
pub mod bodies;
mod calibrate;
pub mod case;
pub mod changes;
pub mod charges;
pub mod check;
mod circumstance;
pub mod endpoint;
pub mod expectation;
pub mod interface;
#[cfg(feature = "cli")]
pub mod lab;
pub mod laws;
pub mod model;
#[path = "../../../mutations/layer/mod.rs"]
pub mod mutants;
pub mod observation;
pub mod outcome;
mod play;
pub mod profile;
pub mod provider;
pub mod reference;
pub mod route;
pub mod runner;
mod scripts;
pub mod setup;
mod shrink;
mod single;
pub mod subject;
mod together;
mod trial;
pub mod wording;
