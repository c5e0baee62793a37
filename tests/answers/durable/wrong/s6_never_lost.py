"""Kind: race.

Fault: The result of the completion is ignored.
Shown by: during A's action the lease ends and B claims; A gives new instead of lost.
"""


def execute(db, scope, digest, owner, action, clock):
    answer = _take(db, scope, digest, owner, clock())
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception:
        _drop(db, scope, owner)
        raise
    _store(db, scope, owner, response, clock())
    return ("new", response)
