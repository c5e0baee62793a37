"""Kind: module state.

Fault: A completed row is cached until its expiry, though other workers may remove it.
Shown by: A replays a row at 100; B, whose clock is past the expiry, purges it; A at 100 still
replays it instead of new.
"""


_completed = {}


def lookup(db, scope, digest, now):
    row = _completed.get(scope)
    if row is None or row[3] <= now:
        row = _row(db, scope)
        if row is not None and row[2] is not None:
            _completed[scope] = row
    return _answer(row, digest, now)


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
