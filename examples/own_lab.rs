//! An answer to the lab of your own, and the one line that runs every law on it.
//!
//! `cargo test --example own_lab` runs the laws. Break something here, and run it again.

use samekey::lab::*;
use sha2::{Digest, Sha256};

#[derive(Default)]
struct YourLab;

samekey::laws!(YourLab);

impl Lab for YourLab {
    fn valid_key(&self, value: &Value) -> Result<String, Error> {
        let allowed = |next: char| next.is_ascii_alphanumeric() || next == '_' || next == '-';
        match value.as_str() {
            Some(key) if !key.is_empty() && key.len() <= 64 && key.chars().all(allowed) => {
                Ok(key.to_owned())
            }
            _ => Err(Error::InvalidKey(value.brief())),
        }
    }

    fn canonical(&self, body: &Value) -> Result<String, Error> {
        match body {
            Value::Dict(_) => write(body, 0),
            _ => Err(Error::NotAnObject(body.brief())),
        }
    }

    fn fingerprint(&self, body: &Value) -> Result<String, Error> {
        Ok(hex::encode(Sha256::digest(self.canonical(body)?)))
    }

    fn scoped_key(
        &self,
        tenant: &Value,
        method: &str,
        path: &Value,
        key: &Value,
    ) -> Result<String, Error> {
        let Some(path) = path.as_str().filter(|path| path.starts_with('/')) else {
            return Err(Error::InvalidPath(path.brief()));
        };
        let parts = (self.valid_key(tenant)?, method.to_uppercase(), path, self.valid_key(key)?);
        let escaped = |unit: u16| match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        Ok(serde_json::json!(parts).to_string().encode_utf16().map(escaped).collect())
    }

    fn classify(&self, record: Option<&Record>, digest: &str) -> State {
        let seen = |record: &Record| {
            if record.fingerprint == digest { State::Replay } else { State::Conflict }
        };
        record.map_or(State::New, seen)
    }

    fn remember(
        &self,
        records: &mut Records,
        key: &str,
        digest: &str,
        response: &Value,
    ) -> Result<(), Error> {
        let std::collections::btree_map::Entry::Vacant(place) = records.entry(key.to_owned())
        else {
            return Err(Error::AlreadyStored(key.to_owned()));
        };
        place.insert(Record { fingerprint: digest.to_owned(), response: response.deep_copy() });
        Ok(())
    }

    fn replay(&self, record: &Record) -> Value {
        record.response.deep_copy()
    }

    fn execute(
        &self,
        records: &mut Records,
        request: &Request,
        action: Action,
    ) -> Result<Value, ExecuteError> {
        let Request { tenant, method, path, key, body } = request;
        let (scope, digest) =
            (self.scoped_key(tenant, method, path, key)?, self.fingerprint(body)?);
        match self.classify(records.get(&scope), &digest) {
            State::Conflict => Err(Error::Conflict(scope).into()),
            State::Replay => Ok(self.replay(&records[&scope])),
            State::New => {
                let response = action().map_err(ExecuteError::Action)?;
                self.remember(records, &scope, &digest, &response)?;
                Ok(response.deep_copy())
            }
        }
    }
}

fn write(value: &Value, depth: usize) -> Result<String, Error> {
    let quoted = |text: &str| serde_json::json!(text).to_string();
    match value {
        // A cycle has no bottom, so this refuses it too.
        _ if depth > samekey::MAX_DEPTH => Err(Error::TooDeep),
        Value::Null => Ok("null".to_owned()),
        Value::Bool(truth) => Ok(truth.to_string()),
        Value::Int(number) => Ok(number.to_string()),
        Value::Float(number) => spell_float(*number).ok_or(Error::NotJson(value.brief())),
        Value::Str(text) => Ok(quoted(text)),
        Value::Other(_) => Err(Error::NotJson(value.brief())),
        Value::List(list) => {
            let items: Result<Vec<_>, _> =
                list.items().iter().map(|item| write(item, depth + 1)).collect();
            Ok(format!("[{}]", items?.join(",")))
        }
        Value::Dict(dict) => {
            let mut members = dict.members();
            members.sort_by_key(|(name, _)| name.clone());
            let member = |(name, value): &(std::sync::Arc<str>, Value)| {
                Ok(format!("{}:{}", quoted(name), write(value, depth + 1)?))
            };
            Ok(format!(
                "{{{}}}",
                members.iter().map(member).collect::<Result<Vec<_>, Error>>()?.join(",")
            ))
        }
    }
}

fn main() {
    let (mut records, mut charges) = (Records::new(), 0);
    for amount in [5, 5, 6] {
        let request =
            Request::new("acme", "POST", "/pay", "k1", Value::dict([("amount", amount.into())]));
        let mut charge = || {
            charges += 1;
            Ok(Value::dict([("charge", charges.into())]))
        };
        match YourLab.execute(&mut records, &request, &mut charge) {
            Ok(response) => println!("pay {amount}: {response:?}"),
            Err(error) => println!("pay {amount}: {error}"),
        }
    }
}
