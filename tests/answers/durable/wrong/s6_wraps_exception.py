"""Kind: sequential.

Fault: The action's exception is wrapped in another.
Shown by: the action raises ValueError; the caller gets RuntimeError.
"""


def execute(db, scope, digest, owner, action, clock):
    answer = _take(db, scope, digest, owner, clock())
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception as error:
        _drop(db, scope, owner)
        raise RuntimeError("action failed") from error
    if _store(db, scope, owner, response, clock()):
        return ("new", response)
    return ("lost", None)
