"""Workers on one real SQLite file, of which only one runs at a time. Your test says which.

    with Simulation() as world:
        a = world.start(lambda db: claim(db, "s", "d", "A", 1000))
        b = world.start(lambda db: claim(db, "s", "d", "B", 1000))
        a.step(1)  # A runs one statement, and pauses before the next.
        b.finish()  # B runs to its end, or until it has to wait for A's lock.
        world.finish()  # Everyone finishes.
        assert sorted([a.result, b.result]) == [("busy", None), ("new", None)]

Nothing sleeps and nothing is left to luck, so a test does the same every time.
"""

from __future__ import annotations

import _thread
import copy
import json
import os
import sqlite3
import tempfile
import weakref
from collections.abc import Callable, Iterable
from typing import Any

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE records (
    scope       TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    owner       TEXT NOT NULL,
    response    TEXT,
    expires_at  INTEGER NOT NULL
);
CREATE TABLE effects (name TEXT);
"""
ROWS = """SELECT CAST(ifnull(scope, '') AS TEXT), CAST(fingerprint AS TEXT), CAST(owner AS TEXT),
    CAST(response AS TEXT), CAST(expires_at AS INTEGER) FROM records ORDER BY scope"""
# A call that takes more, besides ten for each row, is stuck.
MOST_STEPS = 300
# A call that takes so many in one turn lets the others run.
FAIR_SHARE = 40
MOST_LOGGED_STEPS, MOST_LOGGED_ROWS = 60, 20

Row = tuple[Any, ...]
PlainCursor = sqlite3.Cursor


class Simulation:
    """A new database. Each row is (scope, fingerprint, owner, response, expires_at)."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.observer: sqlite3.Connection = self.connect(sqlite3.Connection)
        self.observer.executescript(SCHEMA)
        self.workers: list[Worker] = []
        self.idle: list[Connection] = []
        self.turn_ended = held_lock()
        self.reset(rows)

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *_: object) -> None:
        self.end_workers()
        for db in [*self.idle, self.observer]:
            db.close()
        self.folder.cleanup()

    def start(self, call: Callable[[sqlite3.Connection], Any]) -> Worker:
        """A new worker with a connection of its own. It does nothing until it is told to."""
        return Worker(self, self.idle.pop() if self.idle else self.connect(Connection), call)

    def action(self, name: str, response: Any = None, error: Exception | None = None) -> Action:
        """An action that gives `response`, or raises `error`."""
        return Action(self, name, response, error)

    def finish(self) -> None:
        """Lets every worker finish, the earliest first."""
        while unfinished := [worker for worker in self.workers if not worker.is_over]:
            before = self.progress()
            for worker in sorted(unfinished, key=lambda worker: worker.gave_way):
                worker.finish()
            if self.progress() == before:
                unfinished[0].kill("stuck")

    def rows(self) -> list[Row]:
        """What is committed in `records`. A response is compact JSON, with its members sorted."""
        return [(*row[:3], respelled(row[3]), row[4]) for row in self.read(ROWS)]

    def effects(self) -> list[str]:
        """The names of the actions whose writes are committed."""
        return [str(name) for (name,) in self.read("SELECT name FROM effects ORDER BY name")]

    def reset(self, rows: Iterable[Row]) -> None:
        """Starts again with these rows, which is quicker than a new database."""
        self.end_workers()
        self.observer.executescript("BEGIN IMMEDIATE; DELETE FROM records; DELETE FROM effects")
        self.observer.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?)", rows)
        self.observer.commit()
        self.committed: tuple[list[Row], list[str]] = self.rows(), []
        self.most_steps = MOST_STEPS + 10 * len(self.committed[0])
        # Each entry is a worker's number, a kind of event, and its detail.
        self.log: list[tuple[int, str, Any]] = []

    # The rest of this file makes the above work. A test has no need of it, but for `Worker`'s first methods
    # and `Action`.

    running: Worker

    def connect(self, kind: type[sqlite3.Connection]) -> Any:
        file = os.path.join(self.folder.name, "records.db")
        db = sqlite3.connect(file, timeout=0, isolation_level=None, check_same_thread=False, factory=kind)
        PlainCursor(db).execute("PRAGMA synchronous = OFF")
        return db

    def read(self, query: str) -> list[Row]:
        try:
            return self.observer.execute(query).fetchall()
        except sqlite3.Error:
            return []

    def progress(self) -> int:
        return sum(worker.steps + worker.is_over for worker in self.workers)

    def end_workers(self) -> None:
        for worker in self.workers:
            worker.kill()
            worker.unwind()
        for db in dict.fromkeys(worker.db for worker in self.workers):
            if not db.is_kept and db.recycle():
                self.idle.append(db)
        self.workers = []


class Worker:
    """One call, on a thread of its own."""

    is_over: bool

    def step(self, steps: int = 1) -> None:
        """Runs so many statements, and pauses before the next. The action counts as one more."""
        self.run(steps)

    def until_action(self) -> None:
        """Runs, and pauses inside the action."""
        self.run("action")

    def finish(self) -> None:
        """Runs to the end of the call, unless it has to wait for a lock."""
        self.run("end")

    def kill(self, cause: str = "killed") -> None:
        """It dies where it is. No `except` or `finally` runs, and an open transaction is lost."""
        if not self.is_over:
            self.is_over = self.is_dead = True
            self.problem = f"the call was {cause}"
            self.world.log.append((self.number, cause, None))
            self.db.let_go()

    def then(self, call: Callable[[sqlite3.Connection], Any]) -> Worker:
        """The same worker's next call, on the same connection."""
        return Worker(self.world, self.db, call)

    @property
    def result(self) -> Any:
        """What the call returned, or the exception that it raised. A list of two is given as a tuple."""
        assert not self.problem, self.problem
        return tuple(self.outcome) if isinstance(self.outcome, list) else self.outcome

    def __init__(self, world: Simulation, db: Connection, call: Callable[[sqlite3.Connection], Any]) -> None:
        self.world, self.db, self.call, self.number = world, db, call, len(world.workers)
        self.turn_began = held_lock()
        self.until: int | str = "end"
        self.steps = self.steps_in_turn = 0
        self.has_thread = self.is_over = self.is_dead = False
        self.has_rolled_back = self.may_have_committed = self.gave_way = False
        self.problem = "the call has not finished"
        self.outcome: Any = None
        world.workers.append(self)

    def run(self, until: int | str) -> None:
        if not self.is_over:
            self.until, self.steps_in_turn, self.gave_way, self.world.running = until, 0, False, self
            if self.has_thread:
                self.turn_began.release()
            else:
                self.has_thread, self.db.worker = True, self
                _thread.start_new_thread(self.live, ())
            self.world.turn_ended.acquire()

    def unwind(self) -> None:
        """Frees the thread of a dead worker, once nothing that it does can be seen."""
        if self.has_thread:
            self.world.running, self.steps_in_turn = self, 0
            self.turn_began.release()
            self.world.turn_ended.acquire()

    def live(self) -> None:
        self.note("begins")
        try:
            kind, self.outcome = "returned", self.call(self.db)
        except BaseException as error:
            kind, self.outcome = "raised", error
        if not self.is_dead:
            is_open = self.db.let_go()
            self.note(kind, self.outcome)
            self.is_over, self.problem = True, "the call left a transaction open" * is_open
            if is_open:
                self.note("left_open")
        self.has_thread = False
        self.world.turn_ended.release()

    def note(self, kind: str, detail: Any = None) -> None:
        world = self.world
        is_shown = self.steps <= MOST_LOGGED_STEPS and len(world.committed[0]) <= MOST_LOGGED_ROWS
        if self.may_have_committed and is_shown:
            self.may_have_committed, now = False, (world.rows(), world.effects())
            if now != world.committed:
                world.committed = now
                world.log.append((self.number, "committed", now))
        if kind:
            world.log.append((self.number, kind, detail))

    def pause(self) -> None:
        self.world.turn_ended.release()
        self.turn_began.acquire()
        if self.is_dead:
            raise Killed

    def take_step(self, is_action: bool = False) -> None:
        """Comes before each statement, and inside the action."""
        self.steps, self.steps_in_turn = self.steps + 1, self.steps_in_turn + 1
        if self.is_dead:
            if self.steps_in_turn < FAIR_SHARE:
                raise Killed
            # It catches everything, so its thread is given up.
            self.pause()
        self.note("")
        if self.steps > self.world.most_steps:
            self.kill("stuck")
            self.pause()
        # A worker that tries again after a refusal must let the holder of the lock go on.
        is_retrying, self.has_rolled_back = self.has_rolled_back or self.steps_in_turn > FAIR_SHARE, False
        if is_retrying and any(it is not self and it.has_thread and not it.is_over for it in self.world.workers):
            self.gave_way = True
            self.pause()
        while self.until == 0 or (self.until == "action" and is_action):
            self.pause()
        if isinstance(self.until, int):
            self.until -= 1

    def statement(self, sql: str, run: Callable[[], object]) -> None:
        self.take_step()
        text = " ".join(sql.split())
        if self.steps <= MOST_LOGGED_STEPS:
            self.note("sql", text[:400])
        start, has_waited = text[:8].lower(), False
        while True:
            try:
                run()
                break
            except sqlite3.OperationalError as error:
                if "database is locked" not in str(error) or self.db.has_snapshot():
                    raise
            self.note("" if has_waited else "waits")
            has_waited = self.gave_way = True
            self.pause()
        self.has_rolled_back = start == "rollback"
        self.may_have_committed = not self.db.in_transaction and not start.startswith("select")
        if start.startswith(("pragma", "create", "attach")):
            vars(self.db)["is_altered"] = True
            PlainCursor(self.db).execute("PRAGMA busy_timeout = 0")


class Action:
    """Hand `run` to `execute`, and `write` to `execute_atomic`."""

    def __init__(self, world: Simulation, name: str, response: Any, error: Exception | None) -> None:
        self.world, self.name, self.response, self.error = world, name, response, error
        self.runs, self.saw_transaction = 0, False

    def run(self) -> Any:
        """An effect outside the database."""
        return self.perform(None)

    def write(self, db: sqlite3.Connection) -> Any:
        """Adds its name to the table `effects`."""
        return self.perform(db)

    def clock(self, now: int, later: int) -> Callable[[], int]:
        """A clock that reads `now` until the action has begun, and then `later`."""
        return lambda: later if self.runs else now

    def perform(self, db: sqlite3.Connection | None) -> Any:
        worker = self.world.running
        if worker.is_dead:
            worker.take_step()
        self.runs += 1
        self.saw_transaction |= worker.db.in_transaction
        worker.note("action", (worker.db.in_transaction, self.world.rows()))
        if db is not None:
            db.execute("INSERT INTO effects VALUES (?)", (self.name,))
        worker.take_step(is_action=True)
        worker.note("action_ends")
        if self.error:
            raise self.error
        return copy.deepcopy(self.response)


class Killed(BaseException):
    pass


class Cursor(sqlite3.Cursor):
    changed: int | None = None

    @property
    def rowcount(self) -> int:
        return super().rowcount if self.changed is None else self.changed

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        db = self.connection
        if not isinstance(db, Connection):
            return super().execute(sql, parameters)
        db.cursors.add(self)
        db.worker.statement(sql, lambda: PlainCursor.execute(self, sql, parameters))
        self.changed = None
        return self

    def executemany(self, sql: str, each: Iterable[Any], /) -> Any:
        self.changed = sum(self.execute(sql, parameters).rowcount for parameters in each)
        return self

    def executescript(self, script: str, /) -> Any:
        self.connection.commit()
        statement = ""
        for piece in script.split(";"):
            statement += piece + ";"
            if sqlite3.complete_statement(statement):
                if statement[:-1].strip():
                    self.execute(statement).fetchall()
                statement = ""
        return self


class Connection(sqlite3.Connection):
    """An ordinary connection, but that its worker may be paused before each statement."""

    worker: Worker
    earlier_changes = 0
    # Someone else will use it again.
    is_kept = False

    @property
    def total_changes(self) -> int:
        return super().total_changes - self.earlier_changes

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.cursors: weakref.WeakSet[Cursor] = weakref.WeakSet()

    def cursor(self, factory: Any = Cursor) -> Any:
        if self.worker.is_dead:
            self.worker.take_step()
        if isinstance(factory, type) and not issubclass(factory, Cursor):
            factory = Cursor if factory is PlainCursor else type(factory.__name__, (factory, Cursor), {})
        return super().cursor(factory)

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, each: Iterable[Any], /) -> Any:
        return self.cursor().executemany(sql, each)

    def executescript(self, script: str, /) -> Any:
        return self.cursor().executescript(script)

    def commit(self) -> None:
        if self.worker.is_dead or self.in_transaction:
            self.worker.statement("COMMIT", super().commit)

    def rollback(self) -> None:
        if self.worker.is_dead or self.in_transaction:
            self.worker.statement("ROLLBACK", super().rollback)

    def __exit__(self, kind: Any, error: Any, trace: Any) -> Any:
        (self.rollback if kind else self.commit)()
        return False

    def has_snapshot(self) -> bool:
        """SQLite waits for a lock unless this holds, and refuses a checkpoint in just that case."""
        try:
            PlainCursor(self).execute("PRAGMA wal_checkpoint").fetchall()
        except sqlite3.OperationalError:
            return True
        return False

    def let_go(self) -> bool:
        """Gives up every lock, and gives whether a transaction was open."""
        try:
            for cursor in list(self.cursors):
                cursor.close()
            is_open = self.in_transaction
            # The method `rollback` does nothing once `autocommit` is True, and begins anew once it is False.
            if is_open:
                PlainCursor(self).execute("ROLLBACK")
        except sqlite3.ProgrammingError:
            return False
        return is_open

    def recycle(self) -> bool:
        """Gives whether it is as good as new, and closes it if not. To open another takes long."""
        try:
            self.earlier_changes = super().total_changes
            settings = (self.row_factory, self.isolation_level, self.text_factory, getattr(self, "autocommit", -1))
        except sqlite3.ProgrammingError:
            return False
        own = {"worker", "cursors", "earlier_changes"}
        if (
            settings == (None, None, str, -1)
            and set(vars(self)) <= own
            and not ("worker" in vars(self) and self.worker.has_thread)
        ):
            return True
        self.close()
        return False


def altering(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(db: Connection, *arguments: Any, **named: Any) -> Any:
        vars(db)["is_altered"] = True
        return method(db, *arguments, **named)

    return call


# A connection that has been given a function or a callback is not as good as new.
for name in dir(sqlite3.Connection):
    if name.startswith(("create_", "set")):
        setattr(Connection, name, altering(getattr(sqlite3.Connection, name)))


def respelled(response: str | None) -> str | None:
    try:
        return response and json.dumps(json.loads(response), sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    except (ValueError, RecursionError):
        return response


def held_lock() -> _thread.LockType:
    """The `threading` module's own signals and threads take several times as long."""
    lock = _thread.allocate_lock()
    lock.acquire()
    return lock
