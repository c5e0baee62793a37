//! The correct answer. Read `steps.rs` beside the lab.

pub mod steps;

use super::interface::{Action, Error, ExecuteError, Lab, Record, Records, Request, State};
use crate::value::Value;

/// The correct answer to the lab.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reference;

impl Lab for Reference {
    fn valid_key(&self, value: &Value) -> Result<String, Error> {
        steps::valid_key(value)
    }

    fn canonical(&self, body: &Value) -> Result<String, Error> {
        steps::canonical(body)
    }

    fn fingerprint(&self, body: &Value) -> Result<String, Error> {
        steps::fingerprint(self, body)
    }

    fn scoped_key(
        &self,
        tenant: &Value,
        method: &str,
        path: &Value,
        key: &Value,
    ) -> Result<String, Error> {
        steps::scoped_key(self, tenant, method, path, key)
    }

    fn classify(&self, record: Option<&Record>, digest: &str) -> State {
        steps::classify(record, digest)
    }

    fn remember(
        &self,
        records: &mut Records,
        key: &str,
        digest: &str,
        response: &Value,
    ) -> Result<(), Error> {
        steps::remember(records, key, digest, response)
    }

    fn replay(&self, record: &Record) -> Value {
        steps::replay(record)
    }

    fn execute(
        &self,
        records: &mut Records,
        request: &Request,
        action: Action<'_>,
    ) -> Result<Value, ExecuteError> {
        steps::execute(self, records, request, action)
    }
}
