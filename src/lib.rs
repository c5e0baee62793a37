//! Tell a true resend from another request under the same idempotency key.
//!
//! A record is found by its *scope* (tenant, method, path and key) and checked by its
//! *fingerprint* (a hash of the body). Eight functions get there, one step at a time:
//! [`valid_key`], [`canonical`], [`fingerprint`], [`scoped_key`], [`classify`], [`remember`],
//! [`replay`] and [`execute`]. Start with the last.
//!
//! The store is one map in one process: nothing here survives a crash or spans several workers.
//!
//! | feature | adds |
//! | --- | --- |
//! | none | the eight functions, and [`lab`] |
//! | `facts`, `load` | the modules of those names: the rules of the content-hash loader, and the loader |
//! | `harness` | the module `layer` and the macro `layer_laws!`, to test your own idempotency layer; the module `harness` and the macro `laws!`, to test your own implementation of the eight functions |
//! | `mutant-<id>`, `mutants-worksheet`, `mutants-field`, `mutants-loader`, `mutants-layer` | broken variants, chosen at run time |
//! | `cli` | the `samekey` binary |
//!
//! All are on by default. To use the functions alone, set `default-features = false`.

// Imports run down this list, and never up it.
#[cfg(any(fuzzing, all(test, feature = "default")))]
#[doc(hidden)]
pub mod fuzzing;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "cli")]
mod report;

#[cfg(feature = "cli")]
mod course;

#[cfg(feature = "cli")]
mod jobs;

#[cfg(feature = "harness")]
pub mod layer;

#[cfg(feature = "harness")]
pub mod harness;

#[cfg_attr(
    not(all(
        feature = "cli",
        feature = "mutants-worksheet",
        feature = "mutants-field",
        feature = "mutants-loader",
        feature = "mutants-layer"
    )),
    allow(unused, reason = "the binary and the mutants use the rest")
)]
mod labs;

#[cfg(feature = "load")]
pub mod load;

#[cfg(feature = "facts")]
pub mod facts;

#[cfg(feature = "load")]
mod tls;

#[cfg(feature = "harness")]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the binary uses the rest"))]
mod engine;

#[cfg_attr(not(feature = "cli"), allow(unused, reason = "the binary uses the rest"))]
mod value;

#[cfg(all(test, feature = "default"))]
mod tests;

pub use labs::requests::interface::{ExecuteError, Record, Records, State};
pub use labs::requests::typed::{
    canonical, classify, execute, fingerprint, remember, replay, scoped_key, valid_key,
};
pub use value::{Error, MAX_DEPTH};

/// The lab in its own terms: all that is needed to implement the eight steps yourself.
///
/// Here the steps take a [`Value`](lab::Value), which can be anything that a Python caller might
/// pass, and can be shared as a Python list can. `serde_json::Value` cannot carry the lab: its
/// clone is deep, its map sorts, and it has no NaN, so several of the faults could not be made.
pub mod lab {
    pub use crate::labs::requests::interface::{
        Action, ActionError, Error, ExecuteError, Lab, Record, Records, Request, State,
    };
    pub use crate::labs::requests::reference::Reference;
    pub use crate::value::json::ParseError;
    pub use crate::value::{Dict, Integer, List, Place, Value, spell_float};
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[cfg(all(doctest, feature = "harness"))]
#[doc = include_str!("../docs/layer.md")]
struct LayerPage;
