//! The ways in which a step refuses its input.

use std::fmt;

/// The most lists and dicts that may lie one inside another.
pub const MAX_DEPTH: usize = 256;

/// A refusal: what the lab calls a `ValueError`. A variant's text says what was found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A key or tenant is not 1 to 64 letters, digits, `_` and `-`.
    InvalidKey(String),
    /// A path is not text that starts with `/`.
    InvalidPath(String),
    /// A body is not a dict.
    NotAnObject(String),
    /// A value holds something that JSON cannot, such as NaN.
    NotJson(String),
    /// A list or dict contains itself.
    Cycle,
    /// Lists and dicts are nested more than [`MAX_DEPTH`] deep.
    TooDeep,
    /// A record is already stored under this key.
    AlreadyStored(String),
    /// This scope was used before, with another body.
    Conflict(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::InvalidKey(found) => {
                write!(out, "expected 1 to 64 letters, digits, `_` and `-`, found {found}")
            }
            Error::InvalidPath(found) => {
                write!(out, "expected a path that starts with `/`, found {found}")
            }
            Error::NotAnObject(found) => write!(out, "expected a JSON object, found {found}"),
            Error::NotJson(found) => write!(out, "JSON cannot hold {found}"),
            Error::Cycle => write!(out, "JSON cannot hold a value that contains itself"),
            Error::TooDeep => write!(out, "nested more than {MAX_DEPTH} levels deep"),
            Error::AlreadyStored(key) => write!(out, "a record is already stored under {key}"),
            Error::Conflict(scope) => write!(out, "{scope} was used before with another body"),
        }
    }
}

impl std::error::Error for Error {}
