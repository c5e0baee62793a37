//! The action that a call is handed. A worker can be paused or killed inside it.

use std::sync::{Arc, Mutex};

use super::super::types::{Connection, Value};
use super::record::Event;
use super::scheduler::Seat;

/// The error of an action that fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActionError;

/// An action to hand to `execute` or `execute_atomic`. Its clones count their runs together.
#[derive(Clone)]
pub struct Action {
    name: String,
    response: Option<Value>,
    runs: Arc<Mutex<Vec<bool>>>,
}

impl Action {
    /// With no `response`, it fails.
    pub fn new(name: &str, response: Option<Value>) -> Action {
        Action { name: name.to_owned(), response, runs: Arc::default() }
    }

    /// For `execute`: an effect outside the database. `db` is only looked at.
    pub fn run(&self, db: &Connection) -> Result<Value, ActionError> {
        self.perform(db, false)
    }

    /// For `execute_atomic`: it adds its name to the table `effects`.
    pub fn write(&self, db: &Connection) -> Result<Value, ActionError> {
        self.perform(db, true)
    }

    fn perform(&self, db: &Connection, writes: bool) -> Result<Value, ActionError> {
        let (seat, in_transaction) = (Seat::own(), !db.is_autocommit());
        if seat.is_dead() {
            return Err(ActionError);
        }
        let rows = seat.shared.lock().tables().rows;
        seat.note(Event::Action { in_transaction, rows });
        self.runs.lock().expect("no holder panics").push(in_transaction);
        if writes {
            db.execute("INSERT INTO effects VALUES (?)", [&self.name]).map_err(|_| ActionError)?;
        }
        let is_alive = seat.step(true);
        seat.note(Event::ActionEnds);
        self.response.clone().filter(|_| is_alive).ok_or(ActionError)
    }

    /// How often it has been run.
    pub fn runs(&self) -> usize {
        self.runs.lock().expect("no holder panics").len()
    }

    /// Whether a transaction was open when it was run.
    pub fn saw_transaction(&self) -> bool {
        self.runs.lock().expect("no holder panics").contains(&true)
    }

    /// A clock that reads `now` until the action has begun, and then `later`.
    pub fn clock(&self, now: i64, later: i64) -> impl Fn() -> i64 {
        move || if self.runs() == 0 { now } else { later }
    }
}
