"""Kind: sequential.

Fault: The insert is retried until it wins, but an expired row is never removed, so it spins for
ever.
Shown by: a claim at 130 over a row that expires at 130 never returns.
"""


def claim(db, scope, digest, owner, now):
    while True:
        if db.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, NULL, ?)",
                      (scope, digest, owner, now + LEASE)).rowcount:
            return ("new", None)
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] != "new":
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
