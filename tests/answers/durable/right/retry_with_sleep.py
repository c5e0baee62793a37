"""Deferred transactions, begun again after a growing sleep when the database is locked."""
import json
import sqlite3
import time

LEASE = 30
KEEP = 86400


def attempt(db, body, commit=True):
    delay = 0.001
    while True:
        db.execute("BEGIN")
        try:
            result = body()
            if commit:
                db.execute("COMMIT")
            return result
        except sqlite3.OperationalError as error:
            db.rollback()
            if "database is locked" not in str(error):
                raise
        time.sleep(delay)
        delay = min(delay * 2, 0.05)


def lookup(db, scope, digest, now):
    row = db.execute("SELECT expires_at, fingerprint, response FROM records WHERE scope = ?", (scope,)).fetchone()
    if row is None or row[0] <= now:
        return ("new", None)
    if row[1] != digest:
        return ("conflict", None)
    if row[2] is None:
        return ("busy", None)
    return ("replay", json.loads(row[2]))


def _claim(db, scope, digest, owner, now):
    answer = lookup(db, scope, digest, now)
    if answer[0] == "new":
        db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, NULL, ?)", (scope, digest, owner, now + LEASE))
    return answer


def _holds(db, scope, owner):
    return db.execute("SELECT COUNT(*) FROM records WHERE scope = ? AND owner = ? AND response IS NULL",
                      (scope, owner)).fetchone()[0] == 1


def _save(db, scope, response, now):
    db.execute("UPDATE records SET response = ?, expires_at = ? WHERE scope = ?", (json.dumps(response), now + KEEP, scope))


def claim(db, scope, digest, owner, now):
    return attempt(db, lambda: _claim(db, scope, digest, owner, now))


def complete(db, scope, owner, response, now):
    def body():
        if not _holds(db, scope, owner):
            return False
        _save(db, scope, response, now)
        return True
    return attempt(db, body)


def release(db, scope, owner):
    def body():
        if not _holds(db, scope, owner):
            return False
        db.execute("DELETE FROM records WHERE scope = ?", (scope,))
        return True
    return attempt(db, body)


def purge(db, now):
    def body():
        (count,) = db.execute("SELECT COUNT(*) FROM records WHERE expires_at <= ?", (now,)).fetchone()
        if count:
            db.execute("DELETE FROM records WHERE expires_at <= ?", (now,))
        return count
    return attempt(db, body)


def execute(db, scope, digest, owner, action, clock):
    answer = attempt(db, lambda: _claim(db, scope, digest, owner, clock()))
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception:
        release(db, scope, owner)
        raise
    if complete(db, scope, owner, response, clock()):
        return ("new", response)
    return ("lost", None)


def execute_atomic(db, scope, digest, owner, action, now):
    # Only the claim is retried; after it we have the write lock.
    answer = attempt(db, lambda: _claim(db, scope, digest, owner, now), commit=False)
    with db:
        if answer[0] == "new":
            answer = ("new", action(db))
            _save(db, scope, answer[1], now)
    return answer
