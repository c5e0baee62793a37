"""Kind: sequential.

Fault: A live held row is treated as new.
Shown by: B holds a live row of the same digest; A runs its action and overwrites the row instead of
giving busy.
"""


def execute_atomic(db, scope, digest, owner, action, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] in ("replay", "conflict"):
            return answer
        response = action(db)
        _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
    return ("new", response)
