"""Plays the durable lab's scenarios on a Python answer."""

from __future__ import annotations

import contextlib
import json
import sqlite3
import threading
import time
import types
from collections.abc import Callable, Iterator
from typing import Any

from confined import describe
from durable_kit import Connection, Cursor, Row, Simulation, Worker
from samekey_worker import Run, serve

COLUMNS = ("scope", "fingerprint", "owner", "response", "expires_at")
ARGUMENTS = {
    "lookup": "scope digest now",
    "claim": "scope digest owner now",
    "complete": "scope owner response now",
    "release": "scope owner",
    "purge": "now",
    "execute": "scope digest owner run clock",
    "execute_atomic": "scope digest owner write now",
}
ERRORS: dict[str | None, Callable[[], Exception | None]] = {
    None: lambda: None,
    "plain": lambda: RuntimeError("the action failed"),
    "locked": lambda: sqlite3.OperationalError("database is locked"),
    "integrity": lambda: sqlite3.IntegrityError("the action broke a constraint of its own"),
}
# An answer that takes more processor time to load keeps its module and its connection from one scenario
# to the next, as a process does until it dies.
QUICK_LOAD_SECONDS = 0.003

# All that an answer can change in the file besides rows. Indexes are left out, as they are never judged.
SCHEMA = """SELECT group_concat(sql), (SELECT user_version FROM pragma_user_version)
    FROM sqlite_master WHERE type != 'index'"""

Turn = dict[str, Any]


class Kept:
    """What lasts until the answer is loaded afresh."""

    def __init__(self, lab: Any) -> None:
        self.lab, self.world, self.load_seconds = lab, Simulation(), 0.0
        self.modules: dict[int, Any] = {}
        self.connections: dict[int, Connection] = {}
        self.schema = self.world.read(SCHEMA)

    def begin_scenario(self, rows: list[Row]) -> None:
        with contextlib.suppress(sqlite3.Error):
            if self.world.read(SCHEMA) == self.schema:
                return self.world.reset(rows)
        # The answer has changed the schema, or holds a lock through a connection of its own.
        self.world.__exit__()
        self.world, self.modules, self.connections = Simulation(rows), {}, {}

    def start(self, worker: int, call: Callable[[Any], Any]) -> Worker:
        if self.load_seconds < QUICK_LOAD_SECONDS:
            return self.world.start(call)
        if worker not in self.connections:
            self.connections[worker] = self.world.connect(Connection)
            self.connections[worker].is_kept = True
        return Worker(self.world, self.connections[worker], call)

    def end_scenario(self, latest: dict[int, Worker]) -> None:
        self.world.end_workers()
        for number, worker in latest.items():
            if (worker.is_dead or not worker.db.is_kept) and number in self.connections:
                self.connections.pop(number).close()
        self.modules = {number: module for number, module in self.modules.items() if number in self.connections}


class DurableRun(Run):
    kept: Kept | None = None

    def observations(self) -> Iterator[object]:
        kept = DurableRun.kept
        if kept is None or kept.lab is not self.lab:
            if kept:
                kept.world.__exit__()
            kept = DurableRun.kept = Kept(self.lab)
        played: dict[str, list[list[Turn]]] = {}
        for scenario in self.ops:
            earlier = played.setdefault(repr((scenario["rows"], scenario["calls"])), [])
            if any(would_repeat(turns, scenario["turns"]) for turns in earlier):
                yield {"is_repeat": True}
            else:
                yield self.play(kept, scenario)
                earlier.append(scenario["turns"])

    def module(self, kept: Kept, worker: int) -> Any:
        """Each worker has its own, as each process would."""
        if worker not in kept.modules:
            began = time.process_time()
            kept.modules[worker] = self.reload()
            took = time.process_time() - began
            kept.load_seconds = min(kept.load_seconds or took, took)
        return kept.modules[worker]

    def play(self, kept: Kept, scenario: dict[str, Any]) -> dict[str, Any]:
        kept.begin_scenario([tuple(row[column] for column in COLUMNS) for row in scenario["rows"]])
        world, errors, workers = kept.world, [], []
        latest: dict[int, Worker] = {}
        for call in scenario["calls"]:
            errors.append(ERRORS[call["failure"]]())
            module = (
                types.SimpleNamespace(**self.reference) if call["is_correct"] else self.module(kept, call["worker"])
            )
            number, work = call["worker"], prepared(module, call, world, errors[-1])
            if number in latest:
                workers.append(latest[number].then(work))
            else:
                workers.append(world.start(work) if call["is_correct"] else kept.start(number, work))
            latest[number] = workers[-1]
        for turn in scenario["turns"]:
            until = turn["until"]
            workers[turn["call"]].run(until if isinstance(until, str) else until["steps"])
            turn["ended"] = workers[turn["call"]].is_over
            if turn["dies"]:
                workers[turn["call"]].kill()
        world.finish()
        log = [(number, event(kind, detail, errors[number])) for number, kind, detail in world.log]
        history = {"log": log, "tables": tables(world.rows(), world.effects())}
        kept.end_scenario(latest)
        return history


def would_repeat(played: list[Turn], turns: list[Turn]) -> bool:
    """A turn in which the call ended would have gone the same way with more steps."""

    def is_alike(old: Turn, new: Turn) -> bool:
        untils = old["until"], new["until"]
        is_longer = all(isinstance(until, dict) for until in untils) and untils[0]["steps"] <= untils[1]["steps"]
        return (old["call"], old["dies"]) == (new["call"], new["dies"]) and (
            untils[0] == untils[1] or (old["ended"] and is_longer)
        )

    return len(played) == len(turns) and all(map(is_alike, played, turns))


def prepared(module: Any, call: dict[str, Any], world: Simulation, error: Exception | None) -> Callable[[Any], Any]:
    action = world.action(call["owner"], json.loads(call["response"]), error)
    values = {**call, "response": json.loads(call["response"]), "run": action.run, "write": action.write}
    values["clock"] = action.clock(call["now"], call["later"])
    arguments = [values[name] for name in ARGUMENTS[call["function"]].split()]
    return lambda db: getattr(module, call["function"])(db, *arguments)


def tables(rows: list[Row], effects: list[str]) -> dict[str, Any]:
    return {"rows": [dict(zip(COLUMNS, row)) for row in rows], "effects": effects}


def event(kind: str, detail: Any, action_error: Exception | None) -> Any:
    if kind == "sql":
        return {kind: detail}
    if kind == "committed":
        return {kind: tables(*detail)}
    if kind == "action":
        return {kind: {"in_transaction": detail[0], "rows": tables(detail[1], [])["rows"]}}
    if kind == "raised":
        return {kind: describe(detail, "action" if detail is action_error else "other")}
    if kind == "returned":
        try:
            return {kind: json.dumps(detail)[:2000]}
        except (TypeError, ValueError, RecursionError):
            return {kind: f"a value of type {type(detail).__name__}, which holds what JSON cannot"}
    return kind


def main() -> None:
    # Only one worker runs at a time, so to sleep would help nobody.
    time.sleep = lambda _: None
    vars(sqlite3)["Cursor"] = Cursor
    threading.stack_size(4 << 20)
    serve("durable", list(ARGUMENTS), DurableRun)


if __name__ == "__main__":
    main()
