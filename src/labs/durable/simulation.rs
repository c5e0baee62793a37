//! Workers on one real SQLite file, of which only one runs at a time. The caller says which.
//!
//! Each is a thread that stops before every statement and inside its action. A worker that is killed
//! has all its later statements interrupted, so no clean-up of its own reaches the database.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::{env, fs, process, thread};

use rusqlite::trace::{TraceEvent, TraceEventCodes};
use serde::{Deserialize, Serialize};

use super::types::{Connection, SCHEMA, Value};

/// A call that takes more, besides ten for each row, is stuck.
const MOST_STEPS: usize = 300;
/// A call that takes so many in one turn lets the others run.
const FAIR_SHARE: usize = 40;
const MOST_LOGGED_STEPS: usize = 60;
const MOST_LOGGED_ROWS: usize = 20;
const ROWS: &str =
    "SELECT CAST(ifnull(scope, '') AS TEXT), CAST(fingerprint AS TEXT), CAST(owner AS TEXT),
    CAST(response AS TEXT), CAST(expires_at AS INTEGER) FROM records ORDER BY scope";

/// A row of `records`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Row {
    pub scope: String,
    pub fingerprint: String,
    pub owner: String,
    pub response: Option<String>,
    pub expires_at: i64,
}

/// What is committed. An action that is handed a connection adds its name to `effects`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tables {
    pub rows: Vec<Row>,
    pub effects: Vec<String>,
}

/// Something that one call did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Begins,
    Sql(String),
    Waits,
    Committed(Tables),
    Action {
        in_transaction: bool,
        rows: Vec<Row>,
    },
    ActionEnds,
    /// As JSON text, if it is JSON.
    Returned(String),
    Raised {
        kind: String,
        name: String,
        message: String,
        at: Option<String>,
    },
    LeftOpen,
    Killed,
    Stuck,
}

/// How far a worker runs in one turn. It also stops if it has to wait for a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    End,
    Action,
    Steps(usize),
}

/// The error of an action that fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActionError;

/// A worker's connection lies here between its calls.
type Slot = Arc<Mutex<Option<Connection>>>;

pub struct Simulation(Arc<Shared>);

/// One call, on a thread of its own.
pub struct Worker<T> {
    seat: Seat,
    result: Arc<Mutex<Option<T>>>,
    db: Slot,
}

/// An action to hand to `execute` or `execute_atomic`. Its clones count their runs together.
#[derive(Clone)]
pub struct Action {
    name: String,
    response: Option<Value>,
    runs: Arc<Mutex<Vec<bool>>>,
}

struct Shared {
    folder: PathBuf,
    inner: Mutex<Inner>,
    turn_changed: Condvar,
}

struct Inner {
    /// It reads what is committed.
    observer: Connection,
    committed: Tables,
    most_steps: usize,
    running: Option<usize>,
    calls: Vec<Progress>,
    log: Vec<(usize, Event)>,
    /// Connections are used again after a reset, because to open one takes long.
    slots: Vec<Slot>,
    slots_in_use: usize,
}

#[derive(Default)]
struct Progress {
    until: Option<Until>,
    steps: usize,
    steps_in_turn: usize,
    has_rolled_back: bool,
    may_have_committed: bool,
    gave_way: bool,
    is_dead: bool,
    is_over: bool,
}

#[derive(Clone)]
struct Seat {
    shared: Arc<Shared>,
    index: usize,
}

thread_local! {
    /// SQLite's busy handler is given nothing to find its worker by.
    static SEAT: RefCell<Option<Seat>> = const { RefCell::new(None) };
}

impl Row {
    pub fn new(
        scope: &str,
        fingerprint: &str,
        owner: &str,
        response: Option<&str>,
        expires_at: i64,
    ) -> Row {
        let [scope, fingerprint, owner] = [scope, fingerprint, owner].map(String::from);
        Row { scope, fingerprint, owner, response: response.map(String::from), expires_at }
    }

    /// With its response in one spelling.
    pub fn normal(&self) -> Row {
        let respelled =
            |text: &String| text.parse::<Value>().map_or(text.clone(), |value| value.to_string());
        Row { response: self.response.as_ref().map(respelled), ..self.clone() }
    }
}

impl Simulation {
    /// A new database with these rows.
    pub fn new(rows: &[Row]) -> Simulation {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name =
            || format!("durable-{}-{}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let mut folders = (0..1_000).map(|_| env::temp_dir().join(name()));
        let folder =
            folders.find(|folder| fs::create_dir(folder).is_ok()).expect("a temporary folder");
        let observer = open(&folder);
        let tables =
            format!("PRAGMA journal_mode = WAL; {SCHEMA}; CREATE TABLE effects (name TEXT)");
        observer.execute_batch(&tables).expect("a new database");
        let (committed, calls, log, slots) = Default::default();
        let inner = Mutex::new(Inner {
            observer,
            committed,
            most_steps: 0,
            running: None,
            calls,
            log,
            slots,
            slots_in_use: 0,
        });
        let simulation =
            Simulation(Arc::new(Shared { folder, inner, turn_changed: Condvar::new() }));
        simulation.reset(rows).expect("each row has a scope of its own");
        simulation
    }

    /// Starts again with these rows, which is quicker than a new database. Every call must be over.
    pub fn reset(&self, rows: &[Row]) -> rusqlite::Result<()> {
        let mut inner = self.0.lock();
        let filling = inner.observer.transaction()?;
        filling.execute_batch("DELETE FROM records; DELETE FROM effects")?;
        for Row { scope, fingerprint, owner, response, expires_at } in rows {
            let mut insert =
                filling.prepare_cached("INSERT INTO records VALUES (?, ?, ?, ?, ?)")?;
            insert.execute((scope, fingerprint, owner, response, expires_at))?;
        }
        filling.commit()?;
        (inner.committed, inner.most_steps) = (inner.tables(), MOST_STEPS + 10 * rows.len());
        inner.slots_in_use = 0;
        inner.calls.clear();
        inner.log.clear();
        Ok(())
    }

    /// A new worker with a connection of its own. It does nothing until it is told to.
    pub fn start<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Connection) -> T + Send + 'static,
    ) -> Worker<T> {
        let mut inner = self.0.lock();
        inner.slots_in_use += 1;
        let count = inner.slots_in_use.max(inner.slots.len());
        inner.slots.resize_with(count, Slot::default);
        let slot = inner.slots[inner.slots_in_use - 1].clone();
        drop(inner);
        Worker::spawn(&self.0, slot, call)
    }

    /// Lets every worker finish, the earliest first.
    pub fn finish(&self) {
        self.0.finish();
    }

    /// What is committed.
    pub fn tables(&self) -> Tables {
        self.0.lock().tables()
    }

    /// All that happened, each with the number of its call, from 0.
    pub fn log(&self) -> Vec<(usize, Event)> {
        self.0.lock().log.clone()
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        self.0.unfinished().iter().for_each(|seat| seat.end(Event::Killed));
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

fn open(folder: &std::path::Path) -> Connection {
    let db = Connection::open(folder.join("records.db")).expect("the database opens");
    db.execute_batch("PRAGMA synchronous = OFF").expect("the database opens");
    db
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Those that gave way come last.
    fn unfinished(self: &Arc<Self>) -> Vec<Seat> {
        let inner = self.lock();
        let mut indexes: Vec<_> =
            (0..inner.calls.len()).filter(|index| !inner.calls[*index].is_over).collect();
        indexes.sort_by_key(|index| inner.calls[*index].gave_way);
        indexes.into_iter().map(|index| Seat { shared: self.clone(), index }).collect()
    }

    fn finish(self: &Arc<Self>) {
        let progress = || {
            self.lock()
                .calls
                .iter()
                .map(|call| call.steps + usize::from(call.is_over))
                .sum::<usize>()
        };
        while let [first, ..] = &self.unfinished()[..] {
            let before = progress();
            self.unfinished().iter().for_each(|seat| seat.run(Until::End));
            if progress() == before {
                first.end(Event::Stuck);
            }
        }
    }
}

impl Inner {
    /// A table that an answer has spoilt reads as empty.
    fn tables(&self) -> Tables {
        let rows = self.observer.prepare_cached(ROWS).and_then(|mut all| {
            let row = |row: &rusqlite::Row| {
                let (scope, fingerprint, owner, response, expires_at) = row.try_into()?;
                Ok(Row { scope, fingerprint, owner, response, expires_at }.normal())
            };
            all.query_map([], row)?.collect()
        });
        let effects = self.observer.prepare_cached("SELECT name FROM effects ORDER BY name");
        let effects = effects.and_then(|mut all| all.query_map([], |row| row.get(0))?.collect());
        Tables { rows: rows.unwrap_or_default(), effects: effects.unwrap_or_default() }
    }

    fn note_commit(&mut self, index: usize) {
        let is_shown = self.calls[index].steps <= MOST_LOGGED_STEPS
            && self.committed.rows.len() <= MOST_LOGGED_ROWS;
        if std::mem::take(&mut self.calls[index].may_have_committed) && is_shown {
            let now = self.tables();
            if now != self.committed {
                self.log.push((index, Event::Committed(now.clone())));
                self.committed = now;
            }
        }
    }
}

/// What the caller of the simulation does.
impl Seat {
    fn run(&self, until: Until) {
        let mut inner = self.shared.lock();
        let call = &mut inner.calls[self.index];
        if !call.is_over {
            (call.until, call.steps_in_turn, call.gave_way) = (Some(until), 0, false);
            inner.running = Some(self.index);
            self.shared.turn_changed.notify_all();
            drop(self.shared.turn_changed.wait_while(inner, |inner| inner.running.is_some()));
        }
    }

    fn end(&self, cause: Event) {
        let mut inner = self.shared.lock();
        if !inner.calls[self.index].is_over {
            inner.calls[self.index].is_dead = true;
            inner.log.push((self.index, cause));
            drop(inner);
            self.run(Until::End);
        }
    }
}

/// What a worker's own thread does.
impl Seat {
    fn own() -> Seat {
        SEAT.with_borrow(Clone::clone).expect("only a worker's call may run an action")
    }

    fn await_turn<'a>(&self, inner: MutexGuard<'a, Inner>) -> MutexGuard<'a, Inner> {
        let waited =
            self.shared.turn_changed.wait_while(inner, |inner| inner.running != Some(self.index));
        waited.unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn pause<'a>(&self, mut inner: MutexGuard<'a, Inner>) -> MutexGuard<'a, Inner> {
        inner.running = None;
        self.shared.turn_changed.notify_all();
        self.await_turn(inner)
    }

    /// Comes before each statement, and inside the action. Gives whether the worker is alive.
    fn step(&self, is_action: bool) -> bool {
        let mut inner = self.shared.lock();
        inner.note_commit(self.index);
        let is_under_way = |(index, call): (usize, &Progress)| {
            index != self.index && call.until.is_some() && !call.is_over
        };
        let has_company = inner.calls.iter().enumerate().any(is_under_way);
        let most = inner.most_steps;
        let call = &mut inner.calls[self.index];
        (call.steps, call.steps_in_turn) = (call.steps + 1, call.steps_in_turn + 1);
        if call.steps > 2 * most {
            // It goes on although it is dead, so it is never given another turn.
            call.is_over = true;
            inner.running = None;
            self.shared.turn_changed.notify_all();
            drop(inner);
            loop {
                thread::park();
            }
        } else if call.steps > most && !std::mem::replace(&mut call.is_dead, true) {
            inner.log.push((self.index, Event::Stuck));
        }
        let call = &mut inner.calls[self.index];
        // A worker that tries again after a refusal must let the holder of the lock go on.
        let is_retrying =
            std::mem::take(&mut call.has_rolled_back) || call.steps_in_turn > FAIR_SHARE;
        if is_retrying && has_company && !call.is_dead {
            call.gave_way = true;
            inner = self.pause(inner);
        }
        loop {
            let call = &mut inner.calls[self.index];
            match &mut call.until {
                _ if call.is_dead => return false,
                Some(Until::Steps(0)) => {}
                Some(Until::Action) if is_action => {}
                Some(Until::Steps(left)) => break *left -= 1,
                _ => break,
            }
            inner = self.pause(inner);
        }
        true
    }

    fn statement(&self, sql: &str) -> bool {
        let is_alive = self.step(false);
        let (mut inner, sql) =
            (self.shared.lock(), Vec::from_iter(sql.split_whitespace()).join(" "));
        let starts_with = |word: &str| {
            sql.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let call = &mut inner.calls[self.index];
        call.has_rolled_back = starts_with("rollback");
        call.may_have_committed = is_alive && !starts_with("select") && !starts_with("begin");
        if is_alive && call.steps <= MOST_LOGGED_STEPS {
            inner.log.push((self.index, Event::Sql(format!("{sql:.400}"))));
        }
        is_alive
    }

    /// Gives whether to try the lock again.
    fn wait_for_lock(attempts: i32) -> bool {
        let seat = Seat::own();
        let mut inner = seat.shared.lock();
        if !inner.calls[seat.index].is_dead {
            inner.log.extend((attempts == 0).then_some((seat.index, Event::Waits)));
            inner.calls[seat.index].gave_way = true;
            inner = seat.pause(inner);
        }
        !inner.calls[seat.index].is_dead
    }

    fn note(&self, event: Event) {
        let mut inner = self.shared.lock();
        if !inner.calls[self.index].is_dead {
            inner.note_commit(self.index);
            inner.log.push((self.index, event));
        }
    }

    fn connect(&self) -> Connection {
        let mut db = open(&self.shared.folder);
        let interrupt = db.get_interrupt_handle();
        let before_each = move |event: TraceEvent<'_>| {
            if let TraceEvent::Stmt(_, sql) = event
                && !Seat::own().statement(sql)
            {
                interrupt.interrupt();
            }
        };
        db.trace_v2(TraceEventCodes::SQLITE_TRACE_STMT, Some(before_each))
            .expect("a hook can be set");
        db.busy_handler(Some(Seat::wait_for_lock)).expect("a hook can be set");
        db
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
        let mut inner = shared.lock();
        inner.calls.push(Progress::default());
        let seat = Seat { shared: shared.clone(), index: inner.calls.len() - 1 };
        let worker = Worker { seat: seat.clone(), result: Arc::default(), db: db.clone() };
        let result = worker.result.clone();
        thread::spawn(move || {
            let is_dead = || seat.shared.lock().calls[seat.index].is_dead;
            drop(seat.await_turn(seat.shared.lock()));
            SEAT.set(Some(seat.clone()));
            if !is_dead() {
                let own =
                    db.lock().expect("no holder panics").take().unwrap_or_else(|| seat.connect());
                seat.note(Event::Begins);
                let returned = catch_unwind(AssertUnwindSafe(|| call(&own)));
                if !own.is_autocommit() {
                    seat.note(Event::LeftOpen);
                } else if !is_dead() {
                    *result.lock().expect("no holder panics") = returned.ok();
                    *db.lock().expect("no holder panics") = Some(own);
                }
            }
            drop((SEAT.take(), db));
            let mut inner = seat.shared.lock();
            (inner.calls[seat.index].is_over, inner.running) = (true, None);
            seat.shared.turn_changed.notify_all();
        });
        worker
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
        self.seat.shared.lock().calls[self.seat.index].is_over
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
