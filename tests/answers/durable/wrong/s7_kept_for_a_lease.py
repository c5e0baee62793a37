"""Kind: sequential.

Fault: The completed row lasts for LEASE instead of KEEP.
Shown by: a call at 100 and its retry at 130 both run the action.
"""


def execute_atomic(db, scope, digest, owner, action, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] != "new":
            return answer
        response = action(db)
        _put(db, scope, digest, owner, json.dumps(response), now + LEASE)
    return ("new", response)
