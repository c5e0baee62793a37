"""Kind: race.

Fault: The row is read before the lock is taken, and not again.
Shown by: A sees new; B runs the same request to its end; A runs the action too: two effects.
"""


def execute_atomic(db, scope, digest, owner, action, now):
    answer = _answer(_row(db, scope), digest, now)
    if answer[0] != "new":
        return answer
    with _writing(db):
        response = action(db)
        _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
    return ("new", response)
