//! Lets one call run at a time. Each is on a thread that stops before every statement, and inside its
//! action. A call that is killed has its later statements interrupted, so none of its clean-up commits.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use rusqlite::trace::{TraceEvent, TraceEventCodes};
use serde::{Deserialize, Serialize};

use super::super::types::Connection;
use super::record::{Event, Tables};

/// A call that takes more steps than this in one turn pauses, to let the others run.
const FAIR_SHARE: usize = 40;
const MOST_LOGGED_STEPS: usize = 60;
const MOST_LOGGED_ROWS: usize = 20;

/// How far a worker runs in one turn. It also stops if it has to wait for a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    End,
    Action,
    Steps(usize),
}

/// A call that has not begun.
pub type Work = Box<dyn FnOnce(&Seat) + Send>;
/// A thread that waits for work. Starting one takes longer than most calls do.
struct Idle(Sender<(Seat, Work, Idle)>);

pub struct Shared {
    pub folder: PathBuf,
    pub recycles: bool,
    inner: Mutex<Inner>,
    turn_ended: Condvar,
}

pub struct Inner {
    /// A connection of no worker's, which therefore sees only what is committed.
    pub observer: Connection,
    committed: Tables,
    most_steps: usize,
    running: Option<usize>,
    calls: Vec<Progress>,
    pub log: Vec<(usize, Event)>,
    idle: Vec<Idle>,
}

#[derive(Default)]
struct Progress {
    work: Option<Work>,
    turn_began: Arc<Condvar>,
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
pub struct Seat {
    pub shared: Arc<Shared>,
    index: usize,
}

thread_local! {
    /// This thread's worker. It is a thread-local because SQLite's busy handler takes no context.
    static SEAT: RefCell<Option<Seat>> = const { RefCell::new(None) };
}

fn open(folder: &std::path::Path, recycles: bool) -> Connection {
    let file = folder.join("records.db");
    // Calls that may be recycled open no connection of their own, so SQLite can keep its locks in memory.
    let db = match recycles && cfg!(unix) {
        true => Connection::open_with_flags_and_vfs(file, Default::default(), "unix-excl"),
        false => Connection::open(file),
    };
    let db = db.expect("the database opens");
    db.execute_batch("PRAGMA synchronous = OFF").expect("the database opens");
    db
}

impl Shared {
    pub fn new(folder: PathBuf, recycles: bool) -> Shared {
        let (committed, most_steps, running, calls, log, idle) = Default::default();
        let observer = open(&folder, recycles);
        // Only one call runs at a time, so a lock that is held would never be let go.
        observer.busy_timeout(Duration::ZERO).expect("the database opens");
        let inner =
            Mutex::new(Inner { observer, committed, most_steps, running, calls, log, idle });
        Shared { folder, recycles, inner, turn_ended: Condvar::new() }
    }

    pub fn seat(self: &Arc<Self>, work: Work) -> Seat {
        let mut inner = self.lock();
        inner.calls.push(Progress { work: Some(work), ..Progress::default() });
        Seat { shared: self.clone(), index: inner.calls.len() - 1 }
    }

    pub fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// The calls that are not over. Those that paused to let others run come last.
    pub fn unfinished(self: &Arc<Self>) -> Vec<Seat> {
        let inner = self.lock();
        let mut indexes: Vec<_> =
            (0..inner.calls.len()).filter(|index| !inner.calls[*index].is_over).collect();
        indexes.sort_by_key(|index| inner.calls[*index].gave_way);
        indexes.into_iter().map(|index| Seat { shared: self.clone(), index }).collect()
    }

    pub fn finish(self: &Arc<Self>) {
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
    pub fn tables(&self) -> Tables {
        Tables::read(&self.observer)
    }

    /// Forgets every call.
    pub fn begin_again(&mut self, most_steps: usize) {
        (self.committed, self.most_steps) = (self.tables(), most_steps);
        self.calls.clear();
        self.log.clear();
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
    pub fn run(&self, until: Until) {
        let mut inner = self.shared.lock();
        let call = &mut inner.calls[self.index];
        if call.is_over {
            return;
        }
        (call.until, call.steps_in_turn, call.gave_way) = (Some(until), 0, false);
        let (work, turn_began) = (call.work.take(), call.turn_began.clone());
        let first_turn = work.map(|work| (work, inner.idle.pop().unwrap_or_else(Idle::start)));
        inner.running = Some(self.index);
        // A thread that woke while the lock was held would only have to sleep again.
        drop(inner);
        match first_turn {
            Some((work, idle)) => _ = idle.0.clone().send((self.clone(), work, idle)),
            None => turn_began.notify_one(),
        }
        drop(
            self.shared.turn_ended.wait_while(self.shared.lock(), |inner| inner.running.is_some()),
        );
    }

    pub fn is_over(&self) -> bool {
        self.shared.lock().calls[self.index].is_over
    }

    pub fn end(&self, cause: Event) {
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
    pub fn own() -> Seat {
        SEAT.with_borrow(Clone::clone).expect("only a worker's call may run an action")
    }

    pub fn is_dead(&self) -> bool {
        self.shared.lock().calls[self.index].is_dead
    }

    fn end_turn(&self, mut inner: MutexGuard<'_, Inner>) {
        inner.running = None;
        drop(inner);
        self.shared.turn_ended.notify_one();
    }

    fn pause(&self, inner: MutexGuard<'_, Inner>) -> MutexGuard<'_, Inner> {
        let turn_began = inner.calls[self.index].turn_began.clone();
        self.end_turn(inner);
        let waited =
            turn_began.wait_while(self.shared.lock(), |inner| inner.running != Some(self.index));
        waited.unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Comes before each statement, and inside the action. Gives whether the worker is alive.
    pub fn step(&self, is_action: bool) -> bool {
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
            // The call was declared stuck and still goes on, so its thread is parked for good.
            call.is_over = true;
            self.end_turn(inner);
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

    /// Takes a step for this statement and logs it. Gives whether the statement may run.
    fn statement(&self, sql: &str) -> bool {
        let is_alive = self.step(false);
        let (mut inner, sql) =
            (self.shared.lock(), Vec::from_iter(sql.split_whitespace()).join(" "));
        let starts_with = |word: &str| {
            sql.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let call = &mut inner.calls[self.index];
        // A killed call that retries an interrupted statement for ever would never free its lock. So after a
        // while its statements run again, except those that begin a transaction, and its commit is refused.
        let takes_lock = starts_with("begin") || starts_with("savepoint");
        let may_run = is_alive || (call.steps_in_turn > FAIR_SHARE && !takes_lock);
        call.has_rolled_back = starts_with("rollback");
        call.may_have_committed = is_alive && !starts_with("select") && !starts_with("begin");
        if is_alive && call.steps <= MOST_LOGGED_STEPS {
            inner.log.push((self.index, Event::Sql(format!("{sql:.400}"))));
        }
        may_run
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

    pub fn note(&self, event: Event) {
        let mut inner = self.shared.lock();
        if !inner.calls[self.index].is_dead {
            inner.note_commit(self.index);
            inner.log.push((self.index, event));
        }
    }

    pub fn connect(&self) -> Connection {
        let mut db = open(&self.shared.folder, self.shared.recycles);
        let interrupt = db.get_interrupt_handle();
        let before_each = move |event: TraceEvent<'_>| {
            if let TraceEvent::Stmt(_, sql) = event
                && SEAT.with_borrow(Clone::clone).is_some_and(|seat| !seat.statement(sql))
            {
                interrupt.interrupt();
            }
        };
        db.trace_v2(TraceEventCodes::SQLITE_TRACE_STMT, Some(before_each))
            .expect("a hook can be set");
        let is_dead = || SEAT.with_borrow(Clone::clone).is_some_and(|seat| seat.is_dead());
        db.commit_hook(Some(is_dead)).expect("a hook can be set");
        db.busy_handler(Some(Seat::wait_for_lock)).expect("a hook can be set");
        db
    }
}

impl Idle {
    fn start() -> Idle {
        let (sender, calls) = mpsc::channel::<(Seat, Work, Idle)>();
        thread::spawn(move || {
            for (seat, work, idle) in calls {
                SEAT.set(Some(seat.clone()));
                work(&seat);
                SEAT.take();
                let mut inner = seat.shared.lock();
                inner.calls[seat.index].is_over = true;
                inner.idle.extend(seat.shared.recycles.then_some(idle));
                seat.end_turn(inner);
            }
        });
        Idle(sender)
    }
}

/// Ends a killed worker's transaction, as closing its connection would, but leaves that open.
pub fn roll_back(db: &Connection) -> bool {
    let seat = SEAT.take();
    let is_clean = !db.is_busy() && (db.is_autocommit() || db.execute_batch("ROLLBACK").is_ok());
    SEAT.set(seat);
    is_clean
}
