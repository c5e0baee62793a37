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
//! | `harness` | the module `harness` and the macro `laws!`, to test an implementation of your own |
//! | `mutant-<id>`, `mutants-worksheet`, `mutants-field`, `mutants-loader` | broken variants, chosen at run time |
//! | `cli` | the `samekey` binary |
//!
//! All are on by default. To use the functions alone, set `default-features = false`.

mod contract;
mod json;
mod value;

#[cfg(feature = "facts")]
pub mod facts;
#[cfg(feature = "load")]
pub mod load;
#[cfg(feature = "load")]
mod tls;

#[cfg(feature = "harness")]
#[cfg_attr(not(feature = "cli"), allow(unused, reason = "the binary uses the rest"))]
mod case;
#[cfg(feature = "harness")]
pub mod harness;
#[cfg(feature = "harness")]
mod hunt;
#[cfg(feature = "harness")]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the binary uses the rest"))]
mod law;
#[cfg(feature = "harness")]
#[path = "../mutations/mod.rs"]
mod mutations;
#[cfg(feature = "harness")]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the binary uses the rest"))]
mod script;
#[cfg(feature = "harness")]
mod subject;

#[cfg(feature = "cli")]
mod audit;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod grade;
#[cfg(feature = "cli")]
mod probe;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod sandbox;
#[cfg(feature = "cli")]
mod starter;
#[cfg(feature = "cli")]
mod submission;
#[cfg(all(test, feature = "default"))]
mod testing;
#[cfg(feature = "cli")]
mod worker;

pub use contract::typed::{
    canonical, classify, execute, fingerprint, remember, replay, scoped_key, valid_key,
};
pub use contract::{Error, ExecuteError, MAX_DEPTH, Record, Records, State};

/// The lab in its own terms: all that is needed to implement the eight steps yourself.
///
/// Here the steps take a [`Value`](lab::Value), which can be anything that a Python caller might
/// pass, and can be shared as a Python list can. `serde_json::Value` cannot carry the lab: its
/// clone is deep, its map sorts, and it has no NaN, so several of the faults could not be made.
pub mod lab {
    pub use crate::contract::{
        Action, ActionError, Error, ExecuteError, Lab, Record, Records, Reference, Request, State,
    };
    pub use crate::json::ParseError;
    pub use crate::value::{Dict, Integer, List, Place, Value, spell_float};
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
