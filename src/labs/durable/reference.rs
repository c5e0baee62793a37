//! The seven steps. Those that build on others have a `_by` form, so that a mutant reaches them.

use rusqlite::types::Type;
use rusqlite::{OptionalExtension, Result, Transaction, TransactionBehavior, params};

use super::types::{Connection, Error, Executed, KEEP, LEASE, State, Value};

pub type Lookup = fn(&Connection, &str, &str, i64) -> Result<State>;
pub type Complete = fn(&Connection, &str, &str, &Value, i64) -> Result<bool>;
pub type Release = fn(&Connection, &str, &str) -> Result<bool>;

/// Says what the records hold for a request, and changes nothing.
///
/// # Errors
/// If the statement fails, or the stored response is not JSON.
pub fn lookup(db: &Connection, scope: &str, digest: &str, now: i64) -> Result<State> {
    let live = "SELECT fingerprint, response FROM records WHERE scope = ? AND expires_at > ?";
    let row = db.query_row(live, params![scope, now], |row| row.try_into()).optional()?;
    state_of(row, digest)
}

/// `row` is a live row's fingerprint and response.
pub fn state_of(row: Option<(String, Option<String>)>, digest: &str) -> Result<State> {
    match row {
        None => Ok(State::New),
        Some((fingerprint, _)) if fingerprint != digest => Ok(State::Conflict),
        Some((_, None)) => Ok(State::Busy),
        Some((_, Some(response))) => {
            serde_json::from_str(&response).map(State::Replay).map_err(|error| {
                rusqlite::Error::FromSqlConversionFailure(1, Type::Text, error.into())
            })
        }
    }
}

/// Answers as [`lookup`] does. If the request is new, `owner` now holds its row for [`LEASE`] seconds.
///
/// Of claims that overlap, only one is told [`State::New`]. Use a new `owner` for each attempt.
///
/// # Errors
/// If a statement fails, as it does inside a transaction of yours.
pub fn claim(db: &Connection, scope: &str, digest: &str, owner: &str, now: i64) -> Result<State> {
    claim_by(lookup, db, [scope, digest, owner], now)
}

pub fn claim_by(
    lookup: Lookup,
    db: &Connection,
    request @ [scope, digest, _]: [&str; 3],
    now: i64,
) -> Result<State> {
    let transaction = begin(db)?;
    let state = lookup(db, scope, digest, now)?;
    if state == State::New {
        write(db, request, None, now + LEASE)?;
    }
    transaction.commit().map(|()| state)
}

/// Stores the response for [`KEEP`] seconds, if `owner` still holds the row. Gives whether it did.
///
/// # Errors
/// If the statement fails.
pub fn complete(
    db: &Connection,
    scope: &str,
    owner: &str,
    response: &Value,
    now: i64,
) -> Result<bool> {
    let update = "UPDATE records SET response = ?, expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL";
    Ok(db.execute(update, params![response.to_string(), now + KEEP, scope, owner])? == 1)
}

/// Deletes the row, if `owner` still holds it. Gives whether it did.
///
/// # Errors
/// If the statement fails.
pub fn release(db: &Connection, scope: &str, owner: &str) -> Result<bool> {
    let delete = "DELETE FROM records WHERE scope = ? AND owner = ? AND response IS NULL";
    Ok(db.execute(delete, [scope, owner])? == 1)
}

/// Deletes every row that has expired, and gives their number.
///
/// # Errors
/// If the statement fails.
pub fn purge(db: &Connection, now: i64) -> Result<usize> {
    db.execute("DELETE FROM records WHERE expires_at <= ?", [now])
}

/// Claims the request, runs `action` outside any transaction, and stores its response.
///
/// The action runs again on a retry if it failed, outlasted its lease, or its process died. So an
/// action that charges a card should pass `scope` on to the provider as its own idempotency key.
///
/// # Errors
/// With the action's error, after the claim is released; or if a statement fails.
pub fn execute<E>(
    db: &Connection,
    scope: &str,
    digest: &str,
    owner: &str,
    action: impl FnOnce() -> Result<Value, E>,
    clock: impl Fn() -> i64,
) -> Result<Executed, Error<E>> {
    let state = claim(db, scope, digest, owner, clock())?;
    execute_by(complete, release, state, db, [scope, owner], action, clock)
}

/// Goes on from the `state` that a claim gave.
pub fn execute_by<E>(
    complete: Complete,
    release: Release,
    state: State,
    db: &Connection,
    [scope, owner]: [&str; 2],
    action: impl FnOnce() -> Result<Value, E>,
    clock: impl Fn() -> i64,
) -> Result<Executed, Error<E>> {
    if let Some(answer) = state.answer() {
        return Ok(answer);
    }
    // If the claim cannot be released it will expire, and the action's error matters more.
    let response =
        action().inspect_err(|_| _ = release(db, scope, owner)).map_err(Error::Action)?;
    let is_stored = complete(db, scope, owner, &response, clock())?;
    Ok(if is_stored { Executed::New(response) } else { Executed::Lost })
}

/// Runs `action` in the transaction that stores its response, so its writes happen exactly once.
///
/// It holds the database's write lock meanwhile. The action must not commit or roll back.
///
/// # Errors
/// With the action's error, or if a statement fails. Nothing is written then.
pub fn execute_atomic<E>(
    db: &Connection,
    scope: &str,
    digest: &str,
    owner: &str,
    action: impl FnOnce(&Connection) -> Result<Value, E>,
    now: i64,
) -> Result<Executed, Error<E>> {
    execute_atomic_by(lookup, db, [scope, digest, owner], action, now)
}

pub fn execute_atomic_by<E>(
    lookup: Lookup,
    db: &Connection,
    request @ [scope, digest, _]: [&str; 3],
    action: impl FnOnce(&Connection) -> Result<Value, E>,
    now: i64,
) -> Result<Executed, Error<E>> {
    let transaction = begin(db)?;
    if let Some(answer) = lookup(db, scope, digest, now)?.answer() {
        return Ok(answer);
    }
    let response = action(db).map_err(Error::Action)?;
    write(db, request, Some(&response), now + KEEP)?;
    transaction.commit()?;
    Ok(Executed::New(response))
}

/// It takes the write lock at once. One that read first could be refused the lock, without waiting.
pub fn begin(db: &Connection) -> Result<Transaction<'_>> {
    Transaction::new_unchecked(db, TransactionBehavior::Immediate)
}

pub fn write(
    db: &Connection,
    [scope, digest, owner]: [&str; 3],
    response: Option<&Value>,
    expires_at: i64,
) -> Result<()> {
    let row = params![scope, digest, owner, response.map(Value::to_string), expires_at];
    db.execute("REPLACE INTO records VALUES (?, ?, ?, ?, ?)", row).map(drop)
}
