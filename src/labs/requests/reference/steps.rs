//! The reference: the lab's eight steps, in order.
//!
//! A step that builds on earlier ones reaches them through `lab`, so that it feels the change when
//! a mutant replaces one of them.

use sha2::{Digest, Sha256};

use crate::labs::requests::interface::{Error, ExecuteError, Lab, Record, Records, Request, State};
use crate::value::Value;
use crate::value::json::Dumps;

pub fn valid_key(value: &Value) -> Result<String, Error> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    value
        .as_str()
        .filter(|key| (1..=64).contains(&key.len()) && key.bytes().all(allowed))
        .map(str::to_owned)
        .ok_or_else(|| Error::InvalidKey(value.brief()))
}

pub fn canonical(body: &Value) -> Result<String, Error> {
    let Value::Dict(_) = body else { return Err(Error::NotAnObject(body.brief())) };
    Dumps { sort_keys: true, ensure_ascii: false }.text(body)
}

pub fn fingerprint(lab: &dyn Lab, body: &Value) -> Result<String, Error> {
    Ok(hex::encode(Sha256::digest(lab.canonical(body)?)))
}

pub fn scoped_key(
    lab: &dyn Lab,
    tenant: &Value,
    method: &str,
    path: &Value,
    key: &Value,
) -> Result<String, Error> {
    lab.valid_key(tenant)?;
    lab.valid_key(key)?;
    let Some(path) = path.as_str().filter(|path| path.starts_with('/')) else {
        return Err(Error::InvalidPath(path.brief()));
    };
    let parts = [tenant.clone(), method.to_uppercase().into(), path.into(), key.clone()];
    Dumps { sort_keys: false, ensure_ascii: true }.text(&Value::list(parts))
}

pub fn classify(record: Option<&Record>, digest: &str) -> State {
    match record {
        None => State::New,
        Some(record) if record.fingerprint == digest => State::Replay,
        Some(_) => State::Conflict,
    }
}

pub fn remember(
    records: &mut Records,
    key: &str,
    digest: &str,
    response: &Value,
) -> Result<(), Error> {
    if records.contains_key(key) {
        return Err(Error::AlreadyStored(key.to_owned()));
    }
    let record = Record { fingerprint: digest.to_owned(), response: response.deep_copy() };
    records.insert(key.to_owned(), record);
    Ok(())
}

pub fn replay(record: &Record) -> Value {
    record.response.deep_copy()
}

pub fn execute<E>(
    lab: &dyn Lab,
    records: &mut Records,
    request: &Request,
    action: impl FnOnce() -> Result<Value, E>,
) -> Result<Value, ExecuteError<E>> {
    let scope = lab.scoped_key(&request.tenant, &request.method, &request.path, &request.key)?;
    let digest = lab.fingerprint(&request.body)?;
    let state = lab.classify(records.get(&scope), &digest);
    if state == State::Conflict {
        return Err(Error::Conflict(scope).into());
    }
    if state == State::New {
        let response = action().map_err(ExecuteError::Action)?;
        lab.remember(records, &scope, &digest, &response)?;
    }
    Ok(lab.replay(&records[&scope]))
}
