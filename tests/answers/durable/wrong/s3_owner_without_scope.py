"""Kind: sequential.

Fault: The row is found by its owner alone.
Shown by: A holds scope x; complete of scope y by A gives True and completes x.
"""


def complete(db, scope, owner, response, now):
    return db.execute(
        "UPDATE records SET response = ?, expires_at = ? WHERE owner = ? AND response IS NULL",
        (json.dumps(response), now + KEEP, owner)).rowcount == 1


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
