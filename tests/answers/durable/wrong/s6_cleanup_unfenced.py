"""Kind: race.

Fault: After an exception the held row is deleted whoever holds it.
Shown by: during A's action the lease ends and B claims; A's action raises, and B's claim is
deleted.
"""


def execute(db, scope, digest, owner, action, clock):
    answer = _take(db, scope, digest, owner, clock())
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception:
        db.execute("DELETE FROM records WHERE scope = ? AND response IS NULL", (scope,))
        raise
    if _store(db, scope, owner, response, clock()):
        return ("new", response)
    return ("lost", None)
