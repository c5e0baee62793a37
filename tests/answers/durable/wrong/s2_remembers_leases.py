"""Kind: module state.

Fault: Leases that this worker granted are remembered and answered from memory.
Shown by: a worker claims at 100 and the claim is released; its next claim at 101, for another
owner, is busy instead of new.
"""


_leases = {}


def claim(db, scope, digest, owner, now):
    if scope in _leases and _leases[scope][0] == digest and _leases[scope][1] > now:
        return ("busy", None)
    answer = _take(db, scope, digest, owner, now)
    if answer[0] == "new":
        _leases[scope] = (digest, now + LEASE)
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
