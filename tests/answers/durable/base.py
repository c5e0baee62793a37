"""A correct answer in which no step calls another step."""
import json
import sqlite3
import time
from contextlib import contextmanager

LEASE = 30
KEEP = 86400


@contextmanager
def _writing(db):
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
    except BaseException:
        db.execute("ROLLBACK")
        raise
    db.execute("COMMIT")


def _row(db, scope):
    rows = db.execute(
        "SELECT fingerprint, owner, response, expires_at FROM records WHERE scope = ?", (scope,)
    ).fetchall()
    return rows[0] if rows else None


def _answer(row, digest, now):
    if row is None or row[3] <= now:
        return ("new", None)
    if row[0] != digest:
        return ("conflict", None)
    if row[2] is None:
        return ("busy", None)
    return ("replay", json.loads(row[2]))


def _put(db, scope, digest, owner, text, expires_at):
    db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?)",
               (scope, digest, owner, text, expires_at))


def _take(db, scope, digest, owner, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] == "new":
            _put(db, scope, digest, owner, None, now + LEASE)
    return answer


def _store(db, scope, owner, response, now):
    return db.execute(
        "UPDATE records SET response = ?, expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL",
        (json.dumps(response), now + KEEP, scope, owner)).rowcount == 1


def _drop(db, scope, owner):
    return db.execute("DELETE FROM records WHERE scope = ? AND owner = ? AND response IS NULL",
                      (scope, owner)).rowcount == 1


def lookup(db, scope, digest, now):
    return _answer(_row(db, scope), digest, now)


def claim(db, scope, digest, owner, now):
    return _take(db, scope, digest, owner, now)


def complete(db, scope, owner, response, now):
    return _store(db, scope, owner, response, now)


def release(db, scope, owner):
    return _drop(db, scope, owner)


def purge(db, now):
    return db.execute("DELETE FROM records WHERE expires_at <= ?", (now,)).rowcount


def execute(db, scope, digest, owner, action, clock):
    answer = _take(db, scope, digest, owner, clock())
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception:
        _drop(db, scope, owner)
        raise
    if _store(db, scope, owner, response, clock()):
        return ("new", response)
    return ("lost", None)


def execute_atomic(db, scope, digest, owner, action, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] != "new":
            return answer
        response = action(db)
        _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
    return ("new", response)


