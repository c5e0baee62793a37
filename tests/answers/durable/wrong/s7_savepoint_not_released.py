"""Kind: sequential.

Fault: ROLLBACK TO is taken to end the transaction.
Shown by: the action raises; the exception passes through with a transaction still open.
"""


def execute_atomic(db, scope, digest, owner, action, now):
    db.execute("SAVEPOINT work")
    try:
        db.execute("DELETE FROM records WHERE scope = ? AND expires_at <= ?", (scope, now))
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] == "new":
            response = action(db)
            _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
            answer = ("new", response)
    except Exception:
        db.execute("ROLLBACK TO work")
        raise
    db.execute("RELEASE work")
    return answer
