"""A guarded upsert, a look when it loses, and a short sleep if the row has gone meanwhile."""
import json as _json
from time import sleep

LEASE = 30
KEEP = 86400


class Ledger:
    TAKE = ("INSERT INTO records VALUES (?, ?, ?, NULL, ?) ON CONFLICT(scope) DO UPDATE SET "
            "fingerprint = excluded.fingerprint, owner = excluded.owner, response = excluded.response, "
            "expires_at = excluded.expires_at WHERE expires_at <= ? RETURNING scope")

    @staticmethod
    def lookup(conn, key, fp, t):
        for stored, body in conn.execute("SELECT fingerprint, response FROM records WHERE scope = ? AND expires_at > ?", (key, t)).fetchall():
            if stored == fp:
                return ("replay", _json.loads(body)) if body is not None else ("busy", None)
            return ("conflict", None)
        return ("new", None)

    @classmethod
    def claim(cls, conn, key, fp, who, t):
        while not conn.execute(cls.TAKE, (key, fp, who, t + LEASE, t)).fetchall():
            seen = cls.lookup(conn, key, fp, t)
            if seen[0] != "new":
                return seen
            sleep(0.001)
        return ("new", None)

    @staticmethod
    def complete(conn, key, who, value, t):
        conn.execute("UPDATE records SET response = ?, expires_at = ? WHERE scope = ? AND owner = ? AND typeof(response) = 'null'",
                     (_json.dumps(value), t + KEEP, key, who))
        return conn.execute("SELECT changes()").fetchall()[0][0] == 1

    @staticmethod
    def release(conn, key, who):
        conn.execute("DELETE FROM records WHERE scope = ? AND owner = ? AND typeof(response) = 'null'", (key, who))
        return conn.execute("SELECT changes()").fetchall()[0][0] == 1

    @staticmethod
    def purge(conn, t):
        return len(conn.execute("DELETE FROM records WHERE expires_at <= ? RETURNING *", (t,)).fetchall())


def lookup(db, scope, digest, now):
    return Ledger.lookup(db, scope, digest, now)


def claim(db, scope, digest, owner, now):
    return Ledger.claim(db, scope, digest, owner, now)


def complete(db, scope, owner, response, now):
    return Ledger.complete(db, scope, owner, response, now)


def release(db, scope, owner):
    return Ledger.release(db, scope, owner)


def purge(db, now):
    return Ledger.purge(db, now)


def execute(db, scope, digest, owner, action, clock):
    now = clock()
    seen = Ledger.lookup(db, scope, digest, now)
    if seen[0] == "new":
        seen = Ledger.claim(db, scope, digest, owner, now)
    if seen[0] != "new":
        return seen
    try:
        value = action()
    except Exception:
        Ledger.release(db, scope, owner)
        raise
    first, _ = clock(), clock()
    return ("new", value) if Ledger.complete(db, scope, owner, value, first) else ("lost", None)


def execute_atomic(db, scope, digest, owner, action, now):
    db.execute("SAVEPOINT request")
    try:
        seen = Ledger.claim(db, scope, digest, owner, now)
        if seen[0] == "new":
            seen = ("new", action(db))
            Ledger.complete(db, scope, owner, seen[1], now)
    except Exception:
        db.rollback()
        raise
    db.commit()
    return seen
