"""Kind: crash.

Fault: The effect commits with a held row, and the response is stored afterwards.
Shown by: A dies after the first commit; after the lease a retry doubles the effect.
"""


def execute_atomic(db, scope, digest, owner, action, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] != "new":
            return answer
        response = action(db)
        _put(db, scope, digest, owner, None, now + LEASE)
    _store(db, scope, owner, response, now)
    return ("new", response)
