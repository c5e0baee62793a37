"""Delete the scope's dead row on its own, then let the primary key pick the winner."""
import json
from sqlite3 import IntegrityError

LEASE = 30
KEEP = 86400


def _sweep(db, scope, now):
    db.execute("DELETE FROM records WHERE scope = ? AND expires_at <= ?", (scope, now))


def lookup(db, scope, digest, now):
    found = db.execute("SELECT fingerprint = ?, response FROM records WHERE scope = ? AND expires_at > ?",
                       (digest, scope, now)).fetchmany(2)
    if len(found) == 0:
        return "new", None
    same, text = found[0]
    if not same:
        return "conflict", None
    if text is None:
        return "busy", None
    return "replay", json.loads(text)


def claim(db, scope, digest, owner, now):
    while True:
        _sweep(db, scope, now)
        try:
            db.execute("INSERT INTO records VALUES (?, ?, ?, NULL, ?)", (scope, digest, owner, now + LEASE))
            return "new", None
        except IntegrityError:
            seen = lookup(db, scope, digest, now)
            if seen[0] != "new":
                return seen


def complete(db, scope, owner, response, now):
    before = db.total_changes
    db.execute("UPDATE records SET response = ?2, expires_at = ?1 WHERE scope = ?3 AND owner = ?4 AND response IS NULL",
               (now + KEEP, json.dumps(response), scope, owner))
    return db.total_changes > before


def release(db, scope, owner):
    before = db.total_changes
    db.execute("DELETE FROM records WHERE scope = ? AND owner = ? AND response IS NULL", (scope, owner))
    return db.total_changes > before


def purge(db, now):
    before = db.total_changes
    db.execute("DELETE FROM records WHERE expires_at <= ?", (now,))
    return db.total_changes - before


def execute(db, scope, digest, owner, action, clock):
    started = clock()
    _sweep(db, scope, started)
    seen = claim(db, scope, digest, owner, started)
    if seen[0] != "new":
        return seen
    finished = False
    try:
        response = action()
        finished = True
    finally:
        if not finished:
            release(db, scope, owner)
    if complete(db, scope, owner, response, clock()):
        return "new", response
    return "lost", None


def execute_atomic(db, scope, digest, owner, action, now):
    _sweep(db, scope, now)
    db.execute("BEGIN IMMEDIATE")
    with db:
        seen = claim(db, scope, digest, owner, now)
        if seen[0] != "new":
            return seen
        response = action(db)
        complete(db, scope, owner, response, now)
    return "new", response
