//! The trait that any answer to the lab implements.

use super::{Action, ExecuteError, Record, Records, Request, State};
use crate::value::{Error, Value};

/// An answer to the lab: the eight steps of the request contract.
///
/// No method has a default, so that an empty `impl` cannot pass. An [`Error`] of any variant is a
/// refusal; a panic is not.
pub trait Lab {
    /// Step 1. Gives back a string of 1 to 64 letters, digits, `_` and `-`, and refuses all else.
    fn valid_key(&self, value: &Value) -> Result<String, Error>;

    /// Step 2. A dict as compact JSON with sorted members. Refuses whatever JSON cannot hold.
    fn canonical(&self, body: &Value) -> Result<String, Error>;

    /// Step 3. The SHA-256 of the canonical text's UTF-8, as 64 hex digits.
    fn fingerprint(&self, body: &Value) -> Result<String, Error>;

    /// Step 4. A compact JSON array of tenant, upper-cased method, path and key.
    fn scoped_key(
        &self,
        tenant: &Value,
        method: &str,
        path: &Value,
        key: &Value,
    ) -> Result<String, Error>;

    /// Step 5. Tells a new request, a resend and a conflict apart.
    fn classify(&self, record: Option<&Record>, digest: &str) -> State;

    /// Step 6. Stores a deep copy of the response under a key that has no record yet.
    fn remember(
        &self,
        records: &mut Records,
        key: &str,
        digest: &str,
        response: &Value,
    ) -> Result<(), Error>;

    /// Step 7. The record's response, sharing nothing with it.
    fn replay(&self, record: &Record) -> Value;

    /// Step 8. Runs the action for a new request, replays a resend, and refuses a conflict.
    fn execute(
        &self,
        records: &mut Records,
        request: &Request,
        action: Action<'_>,
    ) -> Result<Value, ExecuteError>;
}
