"""Kind: sequential.

Fault: The completion uses the reading from before the action.
Shown by: the action moves the clock from 100 to 110; the row expires at 86500 instead of 86510.
"""


def execute(db, scope, digest, owner, action, clock):
    now = clock()
    answer = _take(db, scope, digest, owner, now)
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception:
        _drop(db, scope, owner)
        raise
    if _store(db, scope, owner, response, now):
        return ("new", response)
    return ("lost", None)
