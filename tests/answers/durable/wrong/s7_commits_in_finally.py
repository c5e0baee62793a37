"""Kind: sequential.

Fault: The transaction is committed even after an exception.
Shown by: the action writes and then raises; its write stays.
"""


def execute_atomic(db, scope, digest, owner, action, now):
    db.execute("BEGIN IMMEDIATE")
    try:
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] != "new":
            return answer
        response = action(db)
        _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
        return ("new", response)
    finally:
        db.execute("COMMIT")
