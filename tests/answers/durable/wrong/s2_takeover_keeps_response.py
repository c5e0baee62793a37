"""Kind: sequential.

Fault: Taking over an expired row leaves its old response.
Shown by: claim over an expired completed row; a lookup then replays instead of busy.
"""


def claim(db, scope, digest, owner, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] == "new":
            db.execute(
                "INSERT INTO records VALUES (?, ?, ?, NULL, ?) ON CONFLICT(scope) DO UPDATE SET "
                "owner = excluded.owner, expires_at = excluded.expires_at, fingerprint = excluded.fingerprint",
                (scope, digest, owner, now + LEASE))
    return answer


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
