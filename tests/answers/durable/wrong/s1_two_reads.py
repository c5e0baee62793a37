"""Kind: race.

Fault: The fingerprint and the response are read at two moments.
Shown by: a row of digest d is held until 130. A looks up d at 100 and reads the fingerprint; B, at
130, runs execute_atomic with digest e; A replays e's response.
"""


def lookup(db, scope, digest, now):
    head = db.execute("SELECT fingerprint FROM records WHERE scope = ? AND expires_at > ?", (scope, now)).fetchall()
    if not head:
        return ("new", None)
    if head[0][0] != digest:
        return ("conflict", None)
    body = db.execute("SELECT response FROM records WHERE scope = ?", (scope,)).fetchall()
    if not body:
        return ("new", None)
    if body[0][0] is None:
        return ("busy", None)
    return ("replay", json.loads(body[0][0]))


def claim(db, scope, digest, owner, now):
    with _writing(db):
        answer = lookup(db, scope, digest, now)
        if answer[0] == "new":
            _put(db, scope, digest, owner, None, now + LEASE)
    return answer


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


def execute_atomic(db, scope, digest, owner, action, now):
    with _writing(db):
        answer = lookup(db, scope, digest, now)
        if answer[0] != "new":
            return answer
        response = action(db)
        _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
    return ("new", response)
