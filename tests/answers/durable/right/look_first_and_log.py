"""Look without the lock, look again with it, and read the clock for the log."""
import json
import logging

LEASE = 30
KEEP = 86400
log = logging.getLogger(__name__)
MINE = "scope = ? AND owner = ? AND response IS NULL"


def lookup(db, scope, digest, now):
    state, text = db.execute("""
        -- one row comes back even when there is no record
        WITH wanted(scope) AS (VALUES (?))
        SELECT CASE WHEN r.scope IS NULL THEN 'new'
                    WHEN r.fingerprint <> ? THEN 'conflict'
                    WHEN r.response IS NULL THEN 'busy'
                    ELSE 'replay' END, r.response
        FROM wanted LEFT JOIN records r ON r.scope = wanted.scope AND r.expires_at > ?
    """, (scope, digest, now)).fetchone()
    return state, (json.loads(text) if state == "replay" else None)


def _when_new(db, scope, digest, now, then):
    answer = lookup(db, scope, digest, now)
    if answer[0] != "new":
        return answer
    db.execute("/* look again, with the lock */ BEGIN IMMEDIATE")
    with db:
        answer = lookup(db, scope, digest, now)
        return ("new", then()) if answer[0] == "new" else answer


def claim(db, scope, digest, owner, now):
    def write():
        db.execute("REPLACE INTO records VALUES (?, ?, ?, NULL, ?)", (scope, digest, owner, now + LEASE))
    return _when_new(db, scope, digest, now, write)


def complete(db, scope, owner, response, now):
    if not db.execute("SELECT 1 FROM records WHERE " + MINE, (scope, owner)).fetchall():
        return False
    return db.execute("UPDATE records SET response = ?, expires_at = ? WHERE " + MINE,
                      (json.dumps(response), now + KEEP, scope, owner)).rowcount != 0


def release(db, scope, owner):
    if not db.execute("SELECT 1 FROM records WHERE " + MINE, (scope, owner)).fetchall():
        return False
    return db.execute("DELETE FROM records WHERE " + MINE, (scope, owner)).rowcount != 0


def purge(db, now):
    oldest = db.execute("SELECT min(expires_at) FROM records").fetchone()[0]
    if oldest is None or oldest > now:
        return 0
    return db.execute("DELETE FROM records WHERE expires_at <= ?", (now,)).rowcount


def execute(db, scope, digest, owner, action, clock):
    log.debug("%s arrived at %s", scope, clock())
    answer = claim(db, scope, digest, owner, clock())
    if answer[0] != "new":
        log.debug("%s at %s", answer[0], clock())
        return answer
    began = clock()
    try:
        response = action()
    except Exception:
        log.debug("failed after %ss", clock() - began)
        release(db, scope, owner)
        raise
    log.debug("ran for %ss", clock() - began)
    kept = complete(db, scope, owner, response, clock())
    log.debug("done at %s", clock())
    return ("new", response) if kept else ("lost", None)


def execute_atomic(db, scope, digest, owner, action, now):
    def write():
        response = action(db)
        db.execute("REPLACE INTO records VALUES (?, ?, ?, ?, ?)", (scope, digest, owner, json.dumps(response), now + KEEP))
        return response
    return _when_new(db, scope, digest, now, write)
