"""Kind: race.

Fault: The compare-and-swap compares only the owner, so it misses a completion.
Shown by: B holds an expired row. A reads it; B completes and gets True; A overwrites the live
response and is told new.
"""


def claim(db, scope, digest, owner, now):
    while True:
        row = _row(db, scope)
        answer = _answer(row, digest, now)
        if answer[0] != "new":
            return answer
        if row is None:
            cur = db.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, NULL, ?)",
                             (scope, digest, owner, now + LEASE))
        else:
            cur = db.execute("UPDATE records SET fingerprint = ?, owner = ?, response = NULL, expires_at = ? "
                             "WHERE scope = ? AND owner = ?", (digest, owner, now + LEASE, scope, row[1]))
        if cur.rowcount:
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
