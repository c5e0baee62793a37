"""All writes go through executemany; the action has a savepoint of its own."""
import json
from contextlib import closing

LEASE = 30
KEEP = 86400


def _write(db, sql, *rows):
    with closing(db.cursor()) as cur:
        cur.executemany(sql, rows)
        return cur.rowcount


def _dicts(db, sql, *params):
    with closing(db.execute(sql, params)) as cur:
        names = [column[0] for column in cur.description]
        return [dict(zip(names, row)) for row in cur]


def lookup(db, scope, digest, now):
    live = [r for r in _dicts(db, "SELECT * FROM records WHERE scope = ?", scope) if r["expires_at"] > now]
    if not live:
        return ["new", None]
    if live[0]["fingerprint"] != digest:
        return ["conflict", None]
    if live[0]["response"] is None:
        return ["busy", None]
    return ["replay", json.loads(live[0]["response"])]


def claim(db, scope, digest, owner, now):
    db.execute("BEGIN DEFERRED")
    won = _write(db, """INSERT INTO records VALUES (?, ?, ?, NULL, ?)
                        ON CONFLICT(scope) DO UPDATE SET fingerprint = excluded.fingerprint, owner = excluded.owner,
                            response = NULL, expires_at = excluded.expires_at
                        WHERE records.expires_at <= ?""", (scope, digest, owner, now + LEASE, now))
    result = ["new", None] if won else lookup(db, scope, digest, now)
    db.execute("END TRANSACTION")
    return result


def complete(db, scope, owner, response, now):
    return _write(db, "UPDATE records SET response = ?, expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL",
                  (" " + json.dumps(response) + "\n", now + KEEP, scope, owner))


def release(db, scope, owner):
    return _write(db, "DELETE FROM records WHERE scope = ? AND owner = ? AND response IS NULL", (scope, owner))


def purge(db, now):
    db.execute("BEGIN IMMEDIATE")
    total = 0
    while True:
        batch = db.execute("SELECT rowid FROM records WHERE expires_at <= ? LIMIT 50", (now,)).fetchall()
        if not batch:
            break
        total += _write(db, "DELETE FROM records WHERE rowid = ?", *batch)
    db.execute("END TRANSACTION")
    return total


def execute(db, scope, digest, owner, action, clock):
    status, value = claim(db, scope, digest, owner, clock())
    if status == "new":
        try:
            value = action()
        except Exception:
            release(db, scope, owner)
            raise
        if not complete(db, scope, owner, value, clock()):
            status, value = "lost", None
    return [status, value]


def execute_atomic(db, scope, digest, owner, action, now):
    db.execute("BEGIN IMMEDIATE")
    status, value = lookup(db, scope, digest, now)
    if status == "new":
        db.execute("SAVEPOINT effect")
        try:
            value = action(db)
        except Exception:
            db.execute("ROLLBACK TRANSACTION TO SAVEPOINT effect")
            db.execute("END TRANSACTION")
            raise
        db.execute("RELEASE effect")
        _write(db, "REPLACE INTO records VALUES (?, ?, ?, ?, ?)", (scope, digest, owner, json.dumps(value), now + KEEP))
    db.execute("END TRANSACTION")
    return [status, value]
