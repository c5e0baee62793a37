//! What the eight steps take and give.

use std::collections::BTreeMap;
use std::fmt;

use crate::value::{Error, Value};

/// The store: one record for each scope, in memory, in one process.
pub type Records = BTreeMap<String, Record>;

/// What is kept of a request that succeeded.
#[derive(Debug, PartialEq, Eq)]
pub struct Record {
    /// The fingerprint of the request's body.
    pub fingerprint: String,
    /// What the action gave.
    pub response: Value,
}

/// What a request is, in the light of the record under its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// There is no record.
    New,
    /// The record has this request's fingerprint: a true resend.
    Replay,
    /// The record has another fingerprint: another request under the same key.
    Conflict,
}

/// A request as a client sent it. Nothing in it has been checked.
#[derive(Clone, Debug)]
pub struct Request {
    /// Whose request it is.
    pub tenant: Value,
    /// The HTTP method, in any letter case.
    pub method: String,
    /// The path.
    pub path: Value,
    /// The idempotency key.
    pub key: Value,
    /// The body.
    pub body: Value,
}

impl Request {
    /// A request from its five parts, in the lab's order.
    pub fn new(
        tenant: impl Into<Value>,
        method: &str,
        path: impl Into<Value>,
        key: impl Into<Value>,
        body: Value,
    ) -> Request {
        let (tenant, path, key) = (tenant.into(), path.into(), key.into());
        Request { tenant, method: method.to_owned(), path, key, body }
    }
}

/// The work that a request asks for.
pub type Action<'a> = &'a mut dyn FnMut() -> Result<Value, ActionError>;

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

impl std::error::Error for ActionError {}

impl<E: std::error::Error> std::error::Error for ExecuteError<E> {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            ExecuteError::Refused(_) => None,
            ExecuteError::Action(error) => error.source(),
        }
    }
}
