"""Kind: sequential.

Fault: A completed row still counts as held.
Shown by: A completes with 1 and then with 2: the second gives True and overwrites.
"""


def complete(db, scope, owner, response, now):
    return db.execute(
        "UPDATE records SET response = ?, expires_at = ? WHERE scope = ? AND owner = ?",
        (json.dumps(response), now + KEEP, scope, owner)).rowcount == 1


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


def execute_atomic(db, scope, digest, owner, action, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] != "new":
            return answer
        _put(db, scope, digest, owner, None, now + LEASE)
        response = action(db)
        complete(db, scope, owner, response, now)
    return ("new", response)
