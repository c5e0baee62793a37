"""A correct answer to the durable lab."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Any

LEASE = 30
KEEP = 86_400
WRITE = "REPLACE INTO records VALUES (?, ?, ?, ?, ?)"

Answer = tuple[str, Any]


@contextmanager
def transaction(db: Connection, begin: str = "BEGIN IMMEDIATE") -> Iterator[None]:
    """Inside a caller's transaction, it is part of that."""
    if db.in_transaction:
        # This takes the write lock. A transaction that read first could be refused it, without waiting.
        db.execute("DELETE FROM records WHERE 0")
        yield
        return
    db.execute(begin)
    with db:
        yield


def lookup(db: Connection, scope: str, digest: str, now: int) -> Answer:
    cursor = db.cursor()
    cursor.row_factory = None
    live = "SELECT fingerprint, response FROM records WHERE scope = ? AND expires_at > ?"
    row = cursor.execute(live, (scope, now)).fetchone()
    if row is None:
        return "new", None
    if row[0] != digest:
        return "conflict", None
    if row[1] is None:
        return "busy", None
    return "replay", json.loads(row[1])


def claim(db: Connection, scope: str, digest: str, owner: str, now: int) -> Answer:
    with transaction(db):
        answer = lookup(db, scope, digest, now)
        if answer[0] == "new":
            db.execute(WRITE, (scope, digest, owner, None, now + LEASE))
    return answer


def complete(db: Connection, scope: str, owner: str, response: Any, now: int) -> bool:
    update = "UPDATE records SET response = ?, expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL"
    return db.execute(update, (json.dumps(response), now + KEEP, scope, owner)).rowcount == 1


def release(db: Connection, scope: str, owner: str) -> bool:
    delete = "DELETE FROM records WHERE scope = ? AND owner = ? AND response IS NULL"
    return db.execute(delete, (scope, owner)).rowcount == 1


def purge(db: Connection, now: int) -> int:
    return db.execute("DELETE FROM records WHERE expires_at <= ?", (now,)).rowcount


def execute(
    db: Connection, scope: str, digest: str, owner: str, action: Callable[[], Any], clock: Callable[[], int]
) -> Answer:
    answer = claim(db, scope, digest, owner, clock())
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception:
        release(db, scope, owner)
        raise
    return ("new", response) if complete(db, scope, owner, response, clock()) else ("lost", None)


def execute_atomic(
    db: Connection, scope: str, digest: str, owner: str, action: Callable[[Connection], Any], now: int
) -> Answer:
    with transaction(db):
        state, response = lookup(db, scope, digest, now)
        if state == "new":
            response = action(db)
            db.execute(WRITE, (scope, digest, owner, json.dumps(response), now + KEEP))
    return state, response
