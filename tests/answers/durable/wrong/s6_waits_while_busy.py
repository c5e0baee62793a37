"""Kind: sequential.

Fault: busy is polled instead of passed on; with a clock that stands still it spins for ever.
Shown by: execute on a live row held by another, with the same digest, does not give busy.
"""


def execute(db, scope, digest, owner, action, clock):
    answer = _take(db, scope, digest, owner, clock())
    while answer[0] == "busy":
        time.sleep(0.05)
        answer = _take(db, scope, digest, owner, clock())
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
