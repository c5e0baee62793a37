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

/// Why `execute` gave no response.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExecuteError<E = ActionError> {
    /// The request was refused.
    Refused(Error),
    /// The action failed. This is its own error, and no record was left.
    Action(E),
}

/// The error of a failing action in a law, named after the Python exception that it stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActionError(pub String);

impl<E> From<Error> for ExecuteError<E> {
    fn from(error: Error) -> Self {
        ExecuteError::Refused(error)
    }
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

impl<E: fmt::Display> fmt::Display for ExecuteError<E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ExecuteError::Refused(error) => error.fmt(out),
            ExecuteError::Action(error) => error.fmt(out),
        }
    }
}

impl fmt::Display for ActionError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the action failed with {}", self.0)
    }
}

impl std::error::Error for Error {}
impl std::error::Error for ActionError {}

impl<E: std::error::Error> std::error::Error for ExecuteError<E> {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            ExecuteError::Refused(_) => None,
            ExecuteError::Action(error) => error.source(),
        }
    }
}
