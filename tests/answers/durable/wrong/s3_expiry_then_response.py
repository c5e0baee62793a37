"""Kind: crash.

Fault: The expiry and the response commit separately.
Shown by: A dies between the two updates; the row is held for a day with no response.
"""


def complete(db, scope, owner, response, now):
    db.execute("UPDATE records SET expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL",
               (now + KEEP, scope, owner))
    return db.execute("UPDATE records SET response = ? WHERE scope = ? AND owner = ? AND response IS NULL",
                      (json.dumps(response), scope, owner)).rowcount == 1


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
