"""Kind: sequential.

Fault: A row is still live at its expires_at.
Shown by: a held row until 130, looked up at 130, is busy instead of new.
"""


def lookup(db, scope, digest, now):
    row = _row(db, scope)
    if row is None or row[3] < now:
        return ("new", None)
    if row[0] != digest:
        return ("conflict", None)
    if row[2] is None:
        return ("busy", None)
    return ("replay", json.loads(row[2]))


def claim(db, scope, digest, owner, now):
    with _writing(db):
        answer = lookup(db, scope, digest, now)
        if answer[0] == "new":
            _put(db, scope, digest, owner, None, now + LEASE)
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


def execute_atomic(db, scope, digest, owner, action, now):
    with _writing(db):
        answer = lookup(db, scope, digest, now)
        if answer[0] != "new":
            return answer
        response = action(db)
        _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
    return ("new", response)
