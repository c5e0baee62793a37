"""Kind: crash.

Fault: The claim is written until now + KEEP, so a dead worker's claim does not end with the lease.
Shown by: A claims at 100 and dies in its action; a retry at 130 is busy instead of new.
"""


def execute(db, scope, digest, owner, action, clock):
    now = clock()
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] == "new":
            _put(db, scope, digest, owner, None, now + KEEP)
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception:
        _drop(db, scope, owner)
        raise
    if _store(db, scope, owner, response, clock()):
        return ("new", response)
    return ("lost", None)
