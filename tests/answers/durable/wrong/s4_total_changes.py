"""Kind: sequential.

Fault: The result is taken from the connection's lifetime count of changes.
Shown by: a worker claims for A, then releases for B on the same connection: True instead of False.
"""


def release(db, scope, owner):
    _drop(db, scope, owner)
    return db.total_changes > 0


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
