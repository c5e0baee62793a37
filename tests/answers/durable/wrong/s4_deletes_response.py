"""Kind: sequential.

Fault: A completed row still counts as held.
Shown by: A completes and then releases: True, and the response is gone.
"""


def release(db, scope, owner):
    return db.execute("DELETE FROM records WHERE scope = ? AND owner = ?",
                      (scope, owner)).rowcount == 1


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
