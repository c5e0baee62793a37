"""Kind: race.

Fault: The owner is checked in one moment and the row is deleted by scope in another.
Shown by: A checks its expired claim; B claims the scope; A deletes B's claim.
"""


def release(db, scope, owner):
    row = _row(db, scope)
    if row is None or row[1] != owner or row[2] is not None:
        return False
    return db.execute("DELETE FROM records WHERE scope = ?", (scope,)).rowcount == 1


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
