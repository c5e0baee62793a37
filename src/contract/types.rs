//! What the eight steps take and give.

use std::collections::BTreeMap;

use super::ActionError;
use crate::value::Value;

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
