//! Workers on one real SQLite file, of which only one runs at a time. The caller says which.

mod action;
mod record;
mod scheduler;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::{env, fs, process};

use super::types::{Connection, SCHEMA};
use crate::engine::unwind::catch_quietly;
pub use action::{Action, ActionError};
pub use record::{Event, Row, Tables};
pub use scheduler::Until;
use scheduler::{Seat, Shared};

/// A call is stuck once it has taken this many steps, plus ten for each row.
const MOST_STEPS: usize = 300;

/// A worker's connection lies here between its calls.
type Slot = Arc<Mutex<Option<Connection>>>;

pub struct Simulation {
    shared: Arc<Shared>,
    /// What the database looked like when it was new.
    schema: Option<String>,
    slots: Mutex<Vec<Slot>>,
    slots_in_use: AtomicUsize,
}

/// One call, on a thread of its own.
pub struct Worker<T> {
    seat: Seat,
    result: Arc<Mutex<Option<T>>>,
    db: Slot,
}

impl Simulation {
    /// A new database with these rows.
    pub fn new(rows: &[Row]) -> Simulation {
        Simulation::with(rows, false)
    }

    /// One that `recycles` is quicker, as it uses its connections and threads again after a reset.
    /// That suits only calls which are known to leave nothing on them.
    #[doc(hidden)]
    pub fn with(rows: &[Row], recycles: bool) -> Simulation {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name =
            || format!("durable-{}-{}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let mut folders = (0..1_000).map(|_| env::temp_dir().join(name()));
        let folder =
            folders.find(|folder| fs::create_dir(folder).is_ok()).expect("a temporary folder");
        let shared = Arc::new(Shared::new(folder, recycles));
        let tables =
            format!("PRAGMA journal_mode = WAL; {SCHEMA}; CREATE TABLE effects (name TEXT)");
        shared.lock().observer.execute_batch(&tables).expect("a new database");
        let schema = record::schema(&shared.lock().observer);
        let simulation =
            Simulation { shared, schema, slots: Mutex::default(), slots_in_use: 0.into() };
        simulation.reset(rows).expect("each row has a scope of its own");
        simulation
    }

    /// Starts again with these rows, which is quicker than a new database. Every call must be over.
    /// It fails if a call has changed the schema, or still holds a lock.
    pub fn reset(&self, rows: &[Row]) -> rusqlite::Result<()> {
        if !self.shared.recycles {
            self.close_connections();
        }
        let mut inner = self.shared.lock();
        if record::schema(&inner.observer) != self.schema {
            return Err(rusqlite::Error::InvalidQuery);
        }
        let filling = inner.observer.transaction()?;
        for delete in ["DELETE FROM records", "DELETE FROM effects"] {
            filling.prepare_cached(delete)?.execute([])?;
        }
        for Row { scope, fingerprint, owner, response, expires_at } in rows {
            let mut insert =
                filling.prepare_cached("INSERT INTO records VALUES (?, ?, ?, ?, ?)")?;
            insert.execute((scope, fingerprint, owner, response, expires_at))?;
        }
        filling.commit()?;
        inner.begin_again(MOST_STEPS + 10 * rows.len());
        self.slots_in_use.store(0, Ordering::Relaxed);
        Ok(())
    }

    /// A new worker with a connection of its own. It does nothing until it is told to.
    pub fn start<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Connection) -> T + Send + 'static,
    ) -> Worker<T> {
        let index = self.slots_in_use.fetch_add(1, Ordering::Relaxed);
        let mut slots = self.slots.lock().expect("no holder panics");
        let count = slots.len().max(index + 1);
        slots.resize_with(count, Slot::default);
        Worker::spawn(&self.shared, slots[index].clone(), call)
    }

    /// Lets every worker finish, the earliest first.
    pub fn finish(&self) {
        self.shared.finish();
    }

    /// What is committed.
    pub fn tables(&self) -> Tables {
        self.shared.lock().tables()
    }

    /// All that happened, each with the number of its call, from 0.
    pub fn log(&self) -> Vec<(usize, Event)> {
        self.shared.lock().log.clone()
    }

    fn close_connections(&self) {
        for slot in self.slots.lock().iter().flat_map(|slots| slots.iter()) {
            slot.lock().iter_mut().for_each(|db| **db = None);
        }
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        self.shared.unfinished().iter().for_each(|seat| seat.end(Event::Killed));
        // Windows removes no file that is open.
        self.close_connections();
        Connection::open_in_memory().into_iter().for_each(|db| self.shared.lock().observer = db);
        _ = fs::remove_dir_all(&self.shared.folder);
    }
}

/// Adds to the log. Only a worker's call may.
pub fn note(event: Event) {
    Seat::own().note(event);
}

impl<T: Send + 'static> Worker<T> {
    fn spawn(
        shared: &Arc<Shared>,
        db: Slot,
        call: impl FnOnce(&Connection) -> T + Send + 'static,
    ) -> Worker<T> {
        let result = Arc::<Mutex<Option<T>>>::default();
        let (slot, kept) = (db.clone(), result.clone());
        let work = move |seat: &Seat| {
            if seat.is_dead() {
                return;
            }
            let own =
                slot.lock().expect("no holder panics").take().unwrap_or_else(|| seat.connect());
            seat.note(Event::Begins);
            let returned = catch_quietly(|| call(&own))
                .inspect_err(|panic| eprintln!("a call ended in {panic}"));
            match (seat.is_dead(), own.is_autocommit()) {
                (true, _) if seat.shared.recycles && scheduler::roll_back(&own) => {}
                (true, _) => return,
                (false, false) => return seat.note(Event::LeftOpen),
                (false, true) => *kept.lock().expect("no holder panics") = returned.ok(),
            }
            *slot.lock().expect("no holder panics") = Some(own);
        };
        Worker { seat: shared.seat(Box::new(work)), result, db }
    }

    /// The same worker's next call, on the same connection.
    pub fn then<U: Send + 'static>(
        &self,
        call: impl FnOnce(&Connection) -> U + Send + 'static,
    ) -> Worker<U> {
        Worker::spawn(&self.seat.shared, self.db.clone(), call)
    }

    /// Runs as far as that, or until it has to wait for a lock.
    pub fn run(&self, until: Until) {
        self.seat.run(until);
    }

    /// Runs so many statements, and pauses before the next. The action counts as one more.
    pub fn step(&self, steps: usize) {
        self.run(Until::Steps(steps));
    }

    /// Runs, and pauses inside the action.
    pub fn until_action(&self) {
        self.run(Until::Action);
    }

    /// Runs to the end of the call, unless it has to wait for a lock.
    pub fn finish(&self) {
        self.run(Until::End);
    }

    /// It dies where it is, and an open transaction is lost.
    pub fn kill(&self) {
        self.seat.end(Event::Killed);
    }

    /// Whether the call has ended, in any way.
    pub fn is_over(&self) -> bool {
        self.seat.is_over()
    }

    /// What the call returned.
    ///
    /// # Panics
    /// If it has not finished, panicked, was killed, or left a transaction open.
    #[track_caller]
    pub fn result(self) -> T {
        let result = self.result.lock().expect("no holder panics").take();
        result.expect("the call has not returned, or has left a transaction open")
    }
}
