"""Kind: crash.

Fault: The claim commits before the transaction of the action.
Shown by: A dies inside its action; a held row stays, and the retry is busy instead of new.
"""


def execute_atomic(db, scope, digest, owner, action, now):
    answer = _take(db, scope, digest, owner, now)
    if answer[0] != "new":
        return answer
    try:
        with _writing(db):
            response = action(db)
            _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
    except Exception:
        _drop(db, scope, owner)
        raise
    return ("new", response)
