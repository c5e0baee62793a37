"""A re-entrant decorator takes the write lock for every step, lookup too."""
import functools
import json

LEASE = 30
KEEP = 86400


def exclusive(function):
    @functools.wraps(function)
    def locked(db, *args, **kwargs):
        if db.in_transaction:
            return function(db, *args, **kwargs)
        db.execute("BEGIN EXCLUSIVE")
        try:
            result = function(db, *args, **kwargs)
        except BaseException:
            db.rollback()
            raise
        db.commit()
        return result
    return locked


def field(db, scope, name):
    row = db.execute(f'SELECT "{name}" FROM main.records WHERE scope = ?', (scope,)).fetchone()
    return None if row is None else row[0]


def holds(db, scope, owner):
    return field(db, scope, "owner") == owner and field(db, scope, "response") is None


@exclusive
def lookup(db, scope, digest, now):
    expires_at = field(db, scope, "expires_at")
    if expires_at is None or expires_at <= now:
        return "new", None
    if field(db, scope, "fingerprint") != digest:
        return "conflict", None
    if field(db, scope, "response") is None:
        return "busy", None
    return "replay", json.loads(field(db, scope, "response"))


@exclusive
def claim(db, scope, digest, owner, now):
    result = lookup(db, scope, digest, now)
    if result == ("new", None):
        db.execute("DELETE FROM records WHERE scope = ?", (scope,))
        db.execute("INSERT INTO records VALUES (?, ?, ?, NULL, ?)", (scope, digest, owner, now + LEASE))
    return result


@exclusive
def complete(db, scope, owner, response, now):
    if not holds(db, scope, owner):
        return False
    db.execute("UPDATE records SET response = ?, expires_at = ? WHERE scope = ?", (json.dumps(response), now + KEEP, scope))
    return True


@exclusive
def release(db, scope, owner):
    if not holds(db, scope, owner):
        return False
    db.execute("DELETE FROM records WHERE scope = ?", (scope,))
    return True


@exclusive
def purge(db, now):
    before = db.execute("SELECT count(*) FROM records").fetchone()[0]
    db.execute("DELETE FROM records WHERE expires_at <= ?", (now,))
    return before - db.execute("SELECT count(*) FROM records").fetchone()[0]


def execute(db, scope, digest, owner, action, clock):
    result = claim(db, scope, digest, owner, clock())
    if result != ("new", None):
        return result
    assert not db.in_transaction
    try:
        response = action()
    except Exception:
        release(db, scope, owner)
        raise
    return ("new", response) if complete(db, scope, owner, response, clock()) else ("lost", None)


@exclusive
def execute_atomic(db, scope, digest, owner, action, now):
    result = claim(db, scope, digest, owner, now)
    if result != ("new", None):
        return result
    response = action(db)
    complete(db, scope, owner, response, now)
    return "new", response
