"""Kind: race.

Fault: `with db:` is trusted to begin a transaction, and begins none.
Shown by: A reads no row; B claims; A writes: both are told new.
"""


def claim(db, scope, digest, owner, now):
    with db:
        answer = _answer(_row(db, scope), digest, now)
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
