"""Kind: race.

Fault: The write lock is taken again before the action and held through it.
Shown by: the action runs with a transaction open; if it waits for another worker's claim of any
scope, they deadlock.
"""


def execute(db, scope, digest, owner, action, clock):
    answer = _take(db, scope, digest, owner, clock())
    if answer[0] != "new":
        return answer
    try:
        with _writing(db):
            response = action()
            stored = _store(db, scope, owner, response, clock())
    except Exception:
        _drop(db, scope, owner)
        raise
    return ("new", response) if stored else ("lost", None)
