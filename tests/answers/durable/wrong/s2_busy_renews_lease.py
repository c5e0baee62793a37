"""Kind: sequential.

Fault: A claim that is told busy extends the holder's lease.
Shown by: A claims at 100; B is busy at 120; C at 130 is busy instead of new.
"""


def claim(db, scope, digest, owner, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] == "new":
            _put(db, scope, digest, owner, None, now + LEASE)
        elif answer[0] == "busy":
            db.execute("UPDATE records SET expires_at = ? WHERE scope = ?", (now + LEASE, scope))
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
