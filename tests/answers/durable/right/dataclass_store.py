"""A store class whose cursor makes dataclass records."""
from __future__ import annotations

import json
import sqlite3
from dataclasses import astuple, dataclass, replace
from typing import Any, Optional

LEASE: int = 30
KEEP: int = 86400


@dataclass(frozen=True)
class Record:
    scope: str
    fingerprint: str
    owner: str
    response: Optional[str]
    expires_at: int


class Store:
    def __init__(self, db: sqlite3.Connection):
        self.cur = db.cursor()
        self.cur.row_factory = lambda cursor, values: Record(*values)

    def __enter__(self) -> Store:
        self.cur.execute("BEGIN IMMEDIATE")
        return self

    def __exit__(self, kind, error, traceback) -> None:
        if kind is None:
            self.cur.connection.commit()
        else:
            self.cur.connection.rollback()
        self.cur.close()

    def get(self, scope: str) -> Optional[Record]:
        return self.cur.execute("SELECT * FROM records WHERE scope = ?", (scope,)).fetchone()

    def put(self, record: Record) -> None:
        self.cur.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?)", astuple(record))

    def remove(self, *records: Record) -> int:
        self.cur.executemany("DELETE FROM records WHERE scope = ?", ((r.scope,) for r in records))
        return len(records)

    def held(self, scope: str, owner: str) -> Optional[Record]:
        record = self.get(scope)
        return record if record and record.owner == owner and record.response is None else None

    def state(self, scope: str, digest: str, now: int) -> tuple[str, Any]:
        record = self.get(scope)
        if record is None or record.expires_at <= now:
            return "new", None
        if record.fingerprint != digest:
            return "conflict", None
        if record.response is None:
            return "busy", None
        return "replay", json.loads(record.response)


def lookup(db, scope, digest, now):
    return Store(db).state(scope, digest, now)


def claim(db, scope, digest, owner, now):
    with Store(db) as store:
        state = store.state(scope, digest, now)
        if state[0] == "new":
            store.put(Record(scope, digest, owner, None, now + LEASE))
        return state


def complete(db, scope, owner, response, now):
    with Store(db) as store:
        record = store.held(scope, owner)
        if record:
            store.put(replace(record, response=json.dumps(response), expires_at=now + KEEP))
        return record is not None


def release(db, scope, owner):
    with Store(db) as store:
        record = store.held(scope, owner)
        if record:
            store.remove(record)
        return record is not None


def purge(db, now):
    with Store(db) as store:
        return store.remove(*store.cur.execute("SELECT * FROM records WHERE expires_at <= ?", (now,)).fetchall())


def execute(db, scope, digest, owner, action, clock):
    state = claim(db, scope, digest, owner, now=clock())
    if state[0] != "new":
        return state
    try:
        response = action()
    except Exception:
        release(db, scope, owner)
        raise
    else:
        stored = complete(db, scope, owner, response, now=clock())
    return ("new", response) if stored else ("lost", None)


def execute_atomic(db, scope, digest, owner, action, now):
    with Store(db) as store:
        state = store.state(scope, digest, now)
        if state[0] != "new":
            return state
        response = action(db)
        store.put(Record(scope, digest, owner, json.dumps(response), now + KEEP))
        return "new", response
