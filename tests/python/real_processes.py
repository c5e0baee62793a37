"""real_processes.py ANSWERS WITNESSES: the durable lab with real processes, real waits and kill -9.

ANSWERS is a folder of correct answers. WITNESSES holds ID.json and ID.py for each broken fragment.
"""

import json
import os
import random
import select
import signal
import sqlite3
import sys
import tempfile
import types
from pathlib import Path

RUNS = 1_000
SCHEMA = """PRAGMA journal_mode = WAL; CREATE TABLE effects (name); CREATE TABLE records
    (scope TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, owner TEXT NOT NULL, response TEXT,
    expires_at INTEGER NOT NULL)"""
folder = tempfile.TemporaryDirectory()
FILE = os.path.join(folder.name, "records.db")


def load(path):
    module = sys.modules[path.stem] = types.ModuleType(path.stem)
    exec(compile(path.read_text(), str(path), "exec", dont_inherit=True), vars(module))
    return module


def connect():
    db = sqlite3.connect(FILE, timeout=600, isolation_level=None)
    db.execute("PRAGMA synchronous = OFF")
    return db


def reset(rows=()):
    db = connect()
    db.executescript("DELETE FROM records; DELETE FROM effects")
    db.executemany("INSERT INTO records VALUES (:scope, :fingerprint, :owner, :response, :expires_at)", rows)
    db.close()


def tables():
    db = connect()
    found = [db.execute(f"SELECT {what}").fetchall() for what in ("owner, response FROM records", "name FROM effects")]
    db.close()
    return found


class Process:
    """It stops itself before its step number `stop`, if it gets so far."""

    def __init__(self, call, stop=None):
        self.pipe, out = os.pipe()
        self.pid = os.fork()
        if self.pid:
            os.close(out)
            return
        steps = iter(range(10**9))

        def step(_=None):
            if next(steps) == stop:
                os.kill(os.getpid(), signal.SIGSTOP)

        try:
            db = connect()
            db.set_trace_callback(step)
            result = call(db, step)
        except Exception as error:
            result = str(error)
        os.write(out, json.dumps(result).encode())
        os._exit(0)

    def has_stopped(self):
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT).si_code == os.CLD_STOPPED

    def end(self, kill=False):
        os.kill(self.pid, signal.SIGKILL if kill else signal.SIGCONT)
        assert select.select([self.pipe], [], [], 120)[0], "a worker is stuck"
        with open(self.pipe) as pipe:
            text = pipe.read()
        os.waitpid(self.pid, 0)
        return json.loads(text) if text else None


def pay(answer, function, owner, now):
    def call(db, step):
        def action(*_):
            db.execute("INSERT INTO effects VALUES (?)", (owner,))
            step()
            return owner

        return getattr(answer, function)(db, "s", "d", owner, action, (lambda: now) if function == "execute" else now)

    return call


def race(answer, function, chance):
    """Three workers get one request, and one is killed at a random step. Then the client retries."""
    reset()
    victim = Process(pay(answer, function, "A", 1000), chance.randrange(8))
    if chance.random() < 0.5:
        victim.has_stopped()
    others = [Process(pay(answer, function, owner, 1000)) for owner in "BC"]
    victim.has_stopped()
    results = [result for result in [victim.end(kill=True), *(other.end() for other in others)] if result]
    assert len(tables()[1]) <= 1, "two effects under one lease"
    results.append(Process(pay(answer, function, "D", 1030)).end())
    [(owner, response)], effects = tables()
    assert json.loads(response) == owner and (owner,) in effects
    assert len(effects) == 1 or (function == "execute" and effects == [("A",), ("D",)])
    assert all(result in (["new", owner], ["replay", owner], ["busy", None]) for result in results), results
    assert results[-1][0] != "busy" and [result[0] for result in results].count("new") <= 1
    return len(results) < 4


def play(answer, correct, witness):
    """The first call takes its steps, and any other runs whole. Gives the results and the tables."""
    [scenario] = witness["ops"]
    reset(scenario["rows"])

    def of(call):
        module, function = correct if call["is_correct"] else answer, call["function"]
        if function.startswith("execute"):
            return pay(module, function, call["owner"], call["now"])
        names = {"claim": ["scope", "digest", "owner", "now"], "purge": ["now"]}[function]
        return lambda db, _: getattr(module, function)(db, *(call[name] for name in names))

    turn = scenario["turns"][0]
    first = Process(of(scenario["calls"][0]), turn["until"]["steps"])
    assert turn["call"] == 0 and first.has_stopped()
    later = [Process(of(call)).end() for call in scenario["calls"][1:]]
    return [first.end(turn["dies"]), *later], *tables()


def main(answers, witnesses):
    db = connect()
    db.executescript(SCHEMA)
    db.close()
    reference = load(witnesses / "reference.py")
    correct, chance = [reference, *map(load, sorted(answers.glob("*.py")))], random.Random(1)
    kills = sum(race(chance.choice(correct), ("execute", "execute_atomic")[run % 2], chance) for run in range(RUNS))
    assert kills > RUNS / 3, kills
    for path in sorted(witnesses.glob("*.json")):
        print(path.stem, *play(load(path.with_suffix(".py")), reference, json.loads(path.read_text())))


main(*map(Path, sys.argv[1:]))
