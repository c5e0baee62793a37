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
//! | `durable` | the module `durable`: records in SQLite, for several workers that may crash |
//! | `harness` | the module `layer` and the macro `layer_laws!`, to test your own idempotency layer; the module `harness` and the macro `laws!`, to test your own implementation of the eight functions |
//! | `mutant-<id>`, `mutants-worksheet`, `mutants-field`, `mutants-loader`, `mutants-layer`, `mutants-durable` | broken variants, chosen at run time |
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
        feature = "mutants-layer",
        feature = "mutants-durable"
    )),
    allow(unused, reason = "the binary and the mutants use the rest")
)]
mod labs;

#[cfg(feature = "cli")]
mod files;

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

/// Records in SQLite, for several workers that may crash.
///
/// Open one connection for each worker, in WAL mode, and run [`SCHEMA`](durable::SCHEMA) once. Then call
/// [`execute`](durable::execute) for an effect outside the database, or
/// [`execute_atomic`](durable::execute_atomic) for one inside it. Times are in seconds.
///
/// ```
/// use samekey::durable::{Executed, SCHEMA, execute, rusqlite::Connection};
/// use serde_json::json;
///
/// let db = Connection::open_in_memory()?;
/// db.execute_batch(SCHEMA)?;
/// let scope = samekey::scoped_key("acme", "POST", "/pay", "k1")?;
/// let digest = samekey::fingerprint(&json!({"amount": 5}))?;
/// let charge = || Ok::<_, std::io::Error>(json!({"charge": 1}));
///
/// let first = execute(&db, &scope, &digest, "attempt-1", charge, || 1_000)?;
/// let retry = execute(&db, &scope, &digest, "attempt-2", charge, || 1_060)?;
/// assert_eq!([first, retry], [Executed::New(json!({"charge": 1})), Executed::Replay(json!({"charge": 1}))]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "durable")]
pub mod durable {
    pub use rusqlite;

    pub use crate::labs::durable::reference::{
        claim, complete, execute, execute_atomic, lookup, purge, release,
    };
    pub use crate::labs::durable::types::{Error, Executed, KEEP, LEASE, SCHEMA, State};
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[cfg(all(doctest, feature = "harness"))]
#[doc = include_str!("../docs/layer.md")]
struct LayerPage;
