//! The reference's statements, with a place for a mutant's own condition.

use rusqlite::{OptionalExtension, Result, params};

use crate::labs::durable::reference::write;
use crate::labs::durable::types::{Connection, KEEP, LEASE, State, Value};
use crate::labs::durable::variant::{Request, Steps};

pub const HELD: &str = "scope = ?1 AND owner = ?2 AND response IS NULL";
pub const LIVE: &str = "scope = ?1 AND expires_at > ?2";

/// ?1 is the scope, and ?2 the time.
pub fn select(
    db: &Connection,
    condition: &str,
    scope: &str,
    now: i64,
) -> Result<Option<(String, Option<String>)>> {
    let select = format!("SELECT fingerprint, response FROM records WHERE {condition}");
    db.query_row(&select, params![scope, now], |row| row.try_into()).optional()
}

/// ?1 is the scope, ?2 the owner, ?3 the response, and ?4 its expiry.
pub fn update(
    db: &Connection,
    condition: &str,
    [scope, owner]: [&str; 2],
    response: &Value,
    now: i64,
) -> Result<bool> {
    let update = format!("UPDATE records SET response = ?3, expires_at = ?4 WHERE {condition}");
    Ok(db.execute(&update, params![scope, owner, response.to_string(), now + KEEP])? == 1)
}

pub fn holds(db: &Connection, scope: &str, owner: &str) -> Result<bool> {
    db.prepare(&format!("SELECT 1 FROM records WHERE {HELD}"))?.exists([scope, owner])
}

/// A claim, without its transaction.
pub fn look_and_write(
    steps: &Steps,
    db: &Connection,
    request @ [scope, digest, _]: Request,
    now: i64,
) -> Result<State> {
    let state = (steps.lookup)(db, scope, digest, now)?;
    if state == State::New {
        write(db, request, None, now + LEASE)?;
    }
    Ok(state)
}
