"""Kind: race.

Fault: It looks first, then claims and ignores the claim's answer.
Shown by: A looks and sees new; B claims; A's claim is refused, but A runs its action too.
"""


def execute(db, scope, digest, owner, action, clock):
    now = clock()
    answer = _answer(_row(db, scope), digest, now)
    if answer[0] != "new":
        return answer
    _take(db, scope, digest, owner, now)
    try:
        response = action()
    except Exception:
        _drop(db, scope, owner)
        raise
    if _store(db, scope, owner, response, clock()):
        return ("new", response)
    return ("lost", None)
