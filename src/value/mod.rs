//! Values, and their JSON.
//!
//! A [`Value`] is what an answer works on: it can be shared and edited. `Data` is what a case holds:
//! a plain tree.

mod base;
#[cfg(feature = "harness")]
pub mod data;
pub mod json;

pub use base::{Dict, Error, Integer, List, MAX_DEPTH, Place, Value, spell_float};
