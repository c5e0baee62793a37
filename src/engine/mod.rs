//! Searches for a case that breaks a law, shrinks it, lays blame and gives marks. It names no lab.
//!
//! A lab defines a [`case::Case`] and its [`law::Law`]s, and hands them over as a `lab::Lab`.

pub mod attribution;
pub mod audit_log;
pub mod budget;
pub mod case;
pub mod comparison;
pub mod counterexample;
pub mod failure;
pub mod hunt;
pub mod law;
pub mod mutant;
pub mod search;
pub mod shrink;
pub mod stored;
pub mod strategy;
pub mod suggestion;
pub mod timeline;
pub mod unwind;
pub mod witness;

#[cfg(feature = "cli")]
pub mod blame;
#[cfg(feature = "cli")]
pub mod counts;
#[cfg(feature = "cli")]
pub mod deadline;
#[cfg(feature = "cli")]
pub mod embedded;
#[cfg(feature = "cli")]
pub mod evidence;
#[cfg(feature = "cli")]
pub mod finding;
#[cfg(feature = "cli")]
pub mod grading;
#[cfg(feature = "cli")]
pub mod health;
#[cfg(feature = "cli")]
pub mod lab;
#[cfg(feature = "cli")]
pub mod marks;
#[cfg(feature = "cli")]
pub mod materials;
#[cfg(feature = "cli")]
pub mod points;
#[cfg(feature = "cli")]
pub mod runtimes;
#[cfg(feature = "cli")]
pub mod rust_answer;
#[cfg(feature = "cli")]
pub mod sandbox;
#[cfg(feature = "cli")]
pub mod submission;
#[cfg(feature = "cli")]
pub mod worker;
