//! The loader's rules: which rows are one fact, and which copy stays.
//!
//! A row's key is the [fingerprint](crate::fingerprint) of the fields that say what happened, after
//! times and numbers are normalised.
//!
//! ```
//! use samekey::facts::Recipe;
//! use serde_json::json;
//!
//! let recipe = Recipe::new(["user", "at"]).time("at");
//! let first = recipe.key(&json!({"id": 48, "user": "3", "at": "2025-03-04T11:51:00+01:00"}))?;
//! let retry = recipe.key(&json!({"id": 49, "user": "3", "at": "2025-03-04 10:51:00"}))?;
//! assert_eq!(first, retry);
//! # Ok::<(), samekey::facts::RuleError>(())
//! ```

mod cell;
mod keep;
mod number;
mod recipe;
mod time;

use std::fmt;

pub(crate) use cell::Cell;
pub use keep::Keep;
pub use recipe::Recipe;
#[cfg(feature = "load")]
pub(crate) use {
    cell::CANONICAL,
    keep::{Rank, rank},
    number::Decimal,
    recipe::{KeyText, Kind, member},
    time::Clock,
};

/// A value, a row or a setting that the rules cannot take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleError(pub(crate) String);

impl fmt::Display for RuleError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for RuleError {}

/// Column names are the same whatever their letter case.
pub(crate) fn folded(name: &str) -> String {
    name.to_lowercase()
}
