"""Every change is one statement with RETURNING; a live row is rewritten as it was."""
import json

LEASE = 30
KEEP = 86400

UPSERT = """
INSERT INTO records (scope, fingerprint, owner, response, expires_at)
VALUES (:scope, :digest, :owner, NULL, :now + :lease)
ON CONFLICT (scope) DO UPDATE SET
    fingerprint = CASE WHEN expires_at > :now THEN fingerprint ELSE excluded.fingerprint END,
    owner       = CASE WHEN expires_at > :now THEN owner       ELSE excluded.owner END,
    response    = CASE WHEN expires_at > :now THEN response    ELSE NULL END,
    expires_at  = CASE WHEN expires_at > :now THEN expires_at  ELSE excluded.expires_at END
RETURNING owner, fingerprint, response
"""


def _classify(digest, fingerprint, response):
    if fingerprint != digest:
        return ("conflict", None)
    if response is None:
        return ("busy", None)
    return ("replay", json.loads(response))


def lookup(db, scope, digest, now):
    rows = db.execute("SELECT fingerprint, response FROM records WHERE scope = :s AND expires_at > :n",
                      {"s": scope, "n": now}).fetchall()
    return _classify(digest, *rows[0]) if rows else ("new", None)


def claim(db, scope, digest, owner, now):
    [(holder, *rest)] = db.execute(UPSERT, dict(scope=scope, digest=digest, owner=owner, now=now, lease=LEASE)).fetchall()
    return ("new", None) if holder == owner else _classify(digest, *rest)


def complete(db, scope, owner, response, now):
    return bool(db.execute(
        "UPDATE records SET (response, expires_at) = (?, ?) WHERE (scope, owner) = (?, ?) AND response ISNULL RETURNING 1",
        (json.dumps(response, separators=(",", ":")), now + KEEP, scope, owner)).fetchall())


def release(db, scope, owner):
    return bool(db.execute("DELETE FROM records WHERE (scope, owner) = (?, ?) AND response ISNULL RETURNING 1",
                           (scope, owner)).fetchall())


def purge(db, now):
    return sum(1 for _ in db.execute("DELETE FROM records WHERE expires_at <= ? RETURNING scope", (now,)))


def execute(db, scope, digest, owner, action, clock):
    if (answer := claim(db, scope, digest, owner, clock()))[0] != "new":
        return answer
    try:
        response = action()
    except BaseException:
        release(db, scope, owner)
        raise
    return ("new", response) if complete(db, scope, owner, response, clock()) else ("lost", None)


def execute_atomic(db, scope, digest, owner, action, now):
    db.execute("BEGIN")  # the first statement writes, so it waits for the lock
    try:
        answer = claim(db, scope, digest, owner, now)
        if answer[0] == "new":
            answer = ("new", action(db))
            complete(db, scope, owner, answer[1], now)
    except BaseException:
        db.execute("ROLLBACK")
        raise
    db.execute("END")
    return answer
