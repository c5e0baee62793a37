//! What the seven steps take and give.

use std::fmt;

pub use rusqlite::Connection;
pub use serde_json::Value;

/// How many seconds a claim lasts.
pub const LEASE: i64 = 30;
/// How many seconds a response is kept.
pub const KEEP: i64 = 86_400;

/// Makes the table, unless it is there.
pub const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS records (
    scope       TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    owner       TEXT NOT NULL,
    response    TEXT,
    expires_at  INTEGER NOT NULL
)";

/// What the records say of a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// No live row has its scope.
    New,
    /// Another request has its scope.
    Conflict,
    /// The same request is still running.
    Busy,
    /// The same request has finished, with this response.
    Replay(Value),
}

/// What came of a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Executed {
    /// The action ran, and its response is stored.
    New(Value),
    /// Another request has its scope.
    Conflict,
    /// The same request is still running.
    Busy,
    /// The same request had finished, with this response.
    Replay(Value),
    /// The action ran, but outlasted its claim. Its response is not stored.
    Lost,
}

impl State {
    /// What a request in this state is told without running. `None` if it is new.
    pub fn answer(self) -> Option<Executed> {
        match self {
            State::New => None,
            State::Conflict => Some(Executed::Conflict),
            State::Busy => Some(Executed::Busy),
            State::Replay(response) => Some(Executed::Replay(response)),
        }
    }
}

/// Why a request came to nothing.
#[derive(Debug)]
pub enum Error<E> {
    /// A statement failed.
    Database(rusqlite::Error),
    /// The action's own error.
    Action(E),
}

impl<E> From<rusqlite::Error> for Error<E> {
    fn from(error: rusqlite::Error) -> Self {
        Error::Database(error)
    }
}

impl<E: fmt::Display> fmt::Display for Error<E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Database(error) => write!(out, "the database failed: {error}"),
            Error::Action(error) => write!(out, "the action failed: {error}"),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> std::error::Error for Error<E> {}
