"""BEGIN IMMEDIATE inside `with db:`; later steps call earlier ones."""
import json

LEASE = 30
KEEP = 86_400


def lookup(db, scope, digest, now):
    row = db.execute("SELECT fingerprint, response FROM records WHERE scope=? AND expires_at>?", (scope, now)).fetchone()
    if not row:
        return "new", None
    if row[0] != digest:
        return "conflict", None
    if row[1] is None:
        return "busy", None
    return "replay", json.loads(row[1])


def claim(db, scope, digest, owner, now):
    with db:
        db.execute("BEGIN IMMEDIATE")
        state, value = lookup(db, scope, digest, now)
        if state == "new":
            db.execute("REPLACE INTO records VALUES (?,?,?,NULL,?)", (scope, digest, owner, now + LEASE))
        return state, value


def complete(db, scope, owner, response, now):
    with db:
        cur = db.execute("UPDATE records SET response=?, expires_at=? WHERE scope=? AND owner=? AND response IS NULL",
                         (json.dumps(response), now + KEEP, scope, owner))
    return cur.rowcount > 0


def release(db, scope, owner):
    with db:
        cur = db.execute("DELETE FROM records WHERE scope=? AND owner=? AND response IS NULL", (scope, owner))
    return cur.rowcount > 0


def purge(db, now):
    with db:
        return db.execute("DELETE FROM records WHERE NOT expires_at > ?", (now,)).rowcount


def execute(db, scope, digest, owner, action, clock):
    state, value = claim(db, scope, digest, owner, clock())
    if state != "new":
        return state, value
    try:
        value = action()
    except Exception:
        release(db, scope, owner)
        raise
    return ("new", value) if complete(db, scope, owner, value, clock()) else ("lost", None)


def execute_atomic(db, scope, digest, owner, action, now):
    with db:
        db.execute("BEGIN IMMEDIATE")
        state, value = lookup(db, scope, digest, now)
        if state == "new":
            value = action(db)
            db.execute("REPLACE INTO records VALUES (?,?,?,?,?)", (scope, digest, owner, json.dumps(value), now + KEEP))
    return state, value
