"""Kind: sequential.

Fault: The holder is refused once its lease is over, though nobody took the row.
Shown by: A claims at 100 and completes at 130: False instead of True.
"""


def complete(db, scope, owner, response, now):
    return db.execute(
        "UPDATE records SET response = ?, expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL"
        " AND expires_at > ?",
        (json.dumps(response), now + KEEP, scope, owner, now)).rowcount == 1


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
