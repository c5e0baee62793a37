"""No transaction before step 7: read, then write only if the whole row is unchanged."""
import json

LEASE = 30
KEEP = 86400
SAME = " WHERE scope = ? AND fingerprint = ? AND owner = ? AND response IS ? AND expires_at = ?"


def load(db, scope):
    return next(iter(db.execute("SELECT * FROM records WHERE scope = ?", (scope,)).fetchall()), None)


def swap(db, old, new):
    if old is None:
        cur = db.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?)", new)
    elif new is None:
        cur = db.execute("DELETE FROM records" + SAME, old)
    else:
        cur = db.execute("UPDATE records SET fingerprint = ?, owner = ?, response = ?, expires_at = ?" + SAME, new[1:] + old)
    return cur.rowcount == 1


def verdict(row, digest, now):
    if row is None or row[4] <= now:
        return "new", None
    if row[1] != digest:
        return "conflict", None
    return ("busy", None) if row[3] is None else ("replay", json.loads(row[3]))


def lookup(db, scope, digest, now):
    return verdict(load(db, scope), digest, now)


def claim(db, scope, digest, owner, now):
    while True:
        row = load(db, scope)
        answer = verdict(row, digest, now)
        if answer[0] != "new" or swap(db, row, (scope, digest, owner, None, now + LEASE)):
            return answer


def complete(db, scope, owner, response, now):
    while True:
        row = load(db, scope)
        if row is None or row[2:4] != (owner, None):
            return False
        if swap(db, row, row[:3] + (json.dumps(response), now + KEEP)):
            return True


def release(db, scope, owner):
    while True:
        row = load(db, scope)
        if row is None or row[2:4] != (owner, None):
            return False
        if swap(db, row, None):
            return True


def purge(db, now):
    return db.execute("DELETE FROM records WHERE ? >= expires_at", (now,)).rowcount


def execute(db, scope, digest, owner, action, clock):
    answer = claim(db, scope, digest, owner, clock())
    if answer[0] == "new":
        try:
            response = action()
        except Exception:
            release(db, scope, owner)
            raise
        answer = ("new", response) if complete(db, scope, owner, response, clock()) else ("lost", None)
    return answer


def execute_atomic(db, scope, digest, owner, action, now):
    while True:
        row = load(db, scope)
        answer = verdict(row, digest, now)
        if answer[0] != "new":
            return answer
        with db:
            db.execute("BEGIN")
            if swap(db, row, (scope, digest, owner, None, now + LEASE)):
                response = action(db)
                complete(db, scope, owner, response, now)
                return "new", response
