"""Only savepoints, so steps nest. Each one writes first, which takes the lock."""
import contextlib
import itertools
import json

LEASE, KEEP = 30, 86400
_names = itertools.count()


@contextlib.contextmanager
def savepoint(db):
    name = "sp_%d" % next(_names)
    db.execute("SAVEPOINT " + name)
    try:
        yield
    except BaseException:
        db.execute("ROLLBACK TO " + name)
        db.execute("RELEASE " + name)
        raise
    else:
        db.execute("RELEASE SAVEPOINT " + name)


def lookup(db, scope, digest, now):
    with savepoint(db):
        rows = list(db.execute("SELECT fingerprint, response FROM records WHERE scope = ? AND expires_at > ?", (scope, now)))
    for fingerprint, text in rows:
        if fingerprint != digest:
            return "conflict", None
        return ("busy", None) if text is None else ("replay", json.loads(text))
    return "new", None


def claim(db, scope, digest, owner, now):
    with savepoint(db):
        db.execute("DELETE FROM records WHERE scope = ? AND expires_at <= ?", (scope, now))
        found = lookup(db, scope, digest, now)
        if found[0] == "new":
            db.execute("INSERT INTO records (scope, fingerprint, owner, expires_at) VALUES (?, ?, ?, ?)",
                       (scope, digest, owner, now + LEASE))
        return found


def complete(db, scope, owner, response, now):
    with savepoint(db):
        return bool(db.execute(
            "UPDATE records SET response = ?, expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL",
            (json.dumps(response, sort_keys=True), now + KEEP, scope, owner)).rowcount)


def release(db, scope, owner):
    with savepoint(db):
        return bool(db.execute("DELETE FROM records WHERE scope = ? AND owner = ? AND response IS NULL", (scope, owner)).rowcount)


def purge(db, now):
    with savepoint(db):
        return db.execute("DELETE FROM records WHERE expires_at <= ?", (now,)).rowcount


def execute(db, scope, digest, owner, action, clock):
    found = claim(db, scope, digest, owner, clock())
    if found[0] != "new":
        return found
    with contextlib.ExitStack() as undo:
        undo.callback(release, db, scope, owner)
        response = action()
        undo.pop_all()
    if not complete(db, scope, owner, response, clock()):
        return "lost", None
    return "new", response


def execute_atomic(db, scope, digest, owner, action, now):
    with savepoint(db):
        found = claim(db, scope, digest, owner, now)
        if found[0] != "new":
            return found
        response = action(db)
        complete(db, scope, owner, response, now)
        return "new", response
