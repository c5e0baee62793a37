"""Kind: module state.

Fault: Running scopes are kept in a set, and an exception leaves the scope in it.
Shown by: the action raises; a retry in the same worker is busy for ever, though there is no row.
"""


_running = set()


def execute(db, scope, digest, owner, action, clock):
    if scope in _running and _row(db, scope) is None:
        return ("busy", None)
    answer = _take(db, scope, digest, owner, clock())
    if answer[0] != "new":
        return answer
    _running.add(scope)
    try:
        response = action()
    except Exception:
        _drop(db, scope, owner)
        raise
    _running.discard(scope)
    if _store(db, scope, owner, response, clock()):
        return ("new", response)
    return ("lost", None)
