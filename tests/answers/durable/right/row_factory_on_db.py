"""sqlite3.Row on the connection, lists for pairs, and 1 or 0 for booleans."""
import json
import sqlite3

LEASE = 30
KEEP = 86400


def run(db, sql, **params):
    db.row_factory = sqlite3.Row
    return db.execute(sql, params)


def lookup(db, scope, digest, now):
    row = run(db, "SELECT * FROM records WHERE scope = :scope", scope=scope).fetchone()
    out = ["new", None]
    if row is not None and row["expires_at"] > now:
        if row["fingerprint"] != digest:
            out[0] = "conflict"
        elif row["response"] is None:
            out[0] = "busy"
        else:
            out = ["replay", json.loads(row["response"])]
    return out


def reserve(db, scope, digest, owner, now):
    out = lookup(db, scope, digest, now)
    if out[0] == "new":
        run(db, "REPLACE INTO records VALUES (:s, :d, :o, NULL, :t)", s=scope, d=digest, o=owner, t=now + LEASE)
    return out


def claim(db, scope, digest, owner, now):
    run(db, "BEGIN IMMEDIATE")
    out = reserve(db, scope, digest, owner, now)
    run(db, "COMMIT")
    return out


def complete(db, scope, owner, response, now):
    return run(db, "UPDATE records SET response = :r, expires_at = :t WHERE scope = :s AND owner = :o AND response IS NULL",
               r=json.dumps(response, indent=2), t=now + KEEP, s=scope, o=owner).rowcount


def release(db, scope, owner):
    return run(db, "DELETE FROM records WHERE scope = :s AND owner = :o AND response IS NULL", s=scope, o=owner).rowcount


def purge(db, now):
    run(db, "DELETE FROM records WHERE expires_at <= :now", now=now)
    return run(db, "SELECT changes() AS n").fetchone()["n"]


def execute(db, scope, digest, owner, action, clock):
    out = claim(db, scope, digest, owner, clock())
    if out[0] != "new":
        return out
    try:
        out[1] = action()
    except Exception:
        release(db, scope, owner)
        raise
    return out if complete(db, scope, owner, out[1], clock()) == 1 else ["lost", None]


def execute_atomic(db, scope, digest, owner, action, now):
    run(db, "BEGIN IMMEDIATE")
    try:
        out = reserve(db, scope, digest, owner, now)
        if out[0] == "new":
            out[1] = action(db)
            complete(db, scope, owner, out[1], now)
        run(db, "COMMIT")
        return out
    finally:
        if db.in_transaction:
            run(db, "ROLLBACK")
