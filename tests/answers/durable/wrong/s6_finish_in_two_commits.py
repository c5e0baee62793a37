"""Kind: crash.

Fault: The response commits first, and its expiry in a second commit.
Shown by: A dies between the two updates; the response expires with the lease, and a retry at 130
runs the action again.
"""


def execute(db, scope, digest, owner, action, clock):
    answer = _take(db, scope, digest, owner, clock())
    if answer[0] != "new":
        return answer
    try:
        response = action()
    except Exception:
        _drop(db, scope, owner)
        raise
    now = clock()
    if db.execute("UPDATE records SET response = ? WHERE scope = ? AND owner = ? AND response IS NULL",
                  (json.dumps(response), scope, owner)).rowcount:
        db.execute("UPDATE records SET expires_at = ? WHERE scope = ? AND owner = ?", (now + KEEP, scope, owner))
        return ("new", response)
    return ("lost", None)
