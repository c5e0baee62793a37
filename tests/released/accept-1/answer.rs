//! A correct answer to the Rust starter.

use labkit::*;
use sha2::{Digest, Sha256};

pub fn valid_key(value: &Value) -> Result<String, Error> {
    let allowed = |next: char| next.is_ascii_alphanumeric() || next == '_' || next == '-';
    match value.as_str() {
        Some(key) if !key.is_empty() && key.len() <= 64 && key.chars().all(allowed) => Ok(key.to_owned()),
        _ => Err(Error::InvalidKey(value.brief())),
    }
}

pub fn canonical(body: &Value) -> Result<String, Error> {
    let Value::Dict(_) = body else { return Err(Error::NotAnObject(body.brief())) };
    write(body, 0)
}

pub fn fingerprint(body: &Value) -> Result<String, Error> {
    Ok(hex::encode(Sha256::digest(canonical(body)?)))
}

pub fn scoped_key(tenant: &Value, method: &str, path: &Value, key: &Value) -> Result<String, Error> {
    let Some(path) = path.as_str().filter(|path| path.starts_with('/')) else {
        return Err(Error::InvalidPath(path.brief()));
    };
    let parts = [valid_key(tenant)?, method.to_uppercase(), path.to_owned(), valid_key(key)?];
    Ok(format!("[{}]", parts.map(|part| quote(&part)).join(",")))
}

pub fn classify(record: Option<&Record>, digest: &str) -> State {
    match record {
        None => State::New,
        Some(record) if record.fingerprint == digest => State::Replay,
        Some(_) => State::Conflict,
    }
}

pub fn remember(records: &mut Records, key: &str, digest: &str, response: &Value) -> Result<(), Error> {
    if records.contains_key(key) {
        return Err(Error::AlreadyStored(key.to_owned()));
    }
    records.insert(key.to_owned(), Record { fingerprint: digest.to_owned(), response: response.deep_copy() });
    Ok(())
}

pub fn replay(record: &Record) -> Value {
    record.response.deep_copy()
}

pub fn execute(records: &mut Records, request: &Request, action: Action<'_>) -> Result<Value, ExecuteError> {
    let scope = scoped_key(&request.tenant, &request.method, &request.path, &request.key)?;
    let digest = fingerprint(&request.body)?;
    match classify(records.get(&scope), &digest) {
        State::Conflict => return Err(Error::Conflict(scope).into()),
        State::New => remember(records, &scope, &digest, &action().map_err(ExecuteError::Action)?)?,
        State::Replay => {}
    }
    Ok(replay(&records[&scope]))
}

fn write(value: &Value, depth: usize) -> Result<String, Error> {
    if depth > MAX_DEPTH {
        return Err(Error::TooDeep);
    }
    let mut parts = Vec::new();
    Ok(match value {
        Value::Null => "null".to_owned(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.as_str().to_owned(),
        Value::Float(number) => spell_float(*number).ok_or(Error::NotJson(value.brief()))?,
        Value::Str(text) => quote(text),
        Value::List(list) => {
            for item in list.items() {
                parts.push(write(&item, depth + 1)?);
            }
            format!("[{}]", parts.join(","))
        }
        Value::Dict(dict) => {
            let mut members = dict.members();
            members.sort_by(|left, right| left.0.cmp(&right.0));
            for (name, member) in members {
                parts.push(format!("{}:{}", quote(&name), write(&member, depth + 1)?));
            }
            format!("{{{}}}", parts.join(","))
        }
        Value::Other(_) => return Err(Error::NotJson(value.brief())),
    })
}

fn quote(text: &str) -> String {
    let escaped = |next: char| match "\"\\\u{8}\u{c}\n\r\t".find(next) {
        Some(index) => format!("\\{}", &"\"\\bfnrt"[index..=index]),
        None if next < ' ' => format!("\\u{:04x}", next as u32),
        None => next.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
