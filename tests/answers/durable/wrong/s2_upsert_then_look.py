"""Kind: race.

Fault: A claim that lost its upsert passes on a later look, even when that says new.
Shown by: B holds a live row. A's upsert changes nothing; B releases; A looks and is told new with
no row written.
"""


def claim(db, scope, digest, owner, now):
    won = db.execute(
        "INSERT INTO records VALUES (?, ?, ?, NULL, ?) ON CONFLICT(scope) DO UPDATE SET "
        "fingerprint = excluded.fingerprint, owner = excluded.owner, response = NULL, "
        "expires_at = excluded.expires_at WHERE expires_at <= ?",
        (scope, digest, owner, now + LEASE, now)).rowcount
    return ("new", None) if won else _answer(_row(db, scope), digest, now)


def execute(db, scope, digest, owner, action, clock):
    answer = claim(db, scope, digest, owner, clock())
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception:
        release(db, scope, owner)
        raise
    if complete(db, scope, owner, response, clock()):
        return ("new", response)
    return ("lost", None)
