//! The layer lab: any idempotency layer, judged by the effects that reach a payment provider.
//!
//! A [`runner`] plays a script against an [`endpoint`], which is a Rust layer or an HTTP service.
//! The [`model`] judges what happened, and [`check`] does that for every law.

mod adapter;
pub mod advice;
pub mod bodies;
mod calibrate;
pub mod case;
pub mod check;
pub mod endpoint;
pub mod interface;
#[cfg(feature = "cli")]
pub mod lab;
pub mod laws;
pub mod model;
#[path = "../../../mutations/layer/mod.rs"]
pub mod mutants;
pub mod observation;
pub mod outcome;
mod plan;
pub mod provider;
pub mod reference;
pub mod runner;
mod scripts;
pub mod setup;
mod shrink;
pub mod subject;
mod trial;
pub mod wording;
