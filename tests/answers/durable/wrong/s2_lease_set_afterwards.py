"""Kind: crash.

Fault: The row commits with a placeholder expiry, and gets its lease in a second commit.
Shown by: A claims at 100 and dies before the UPDATE; the scope is busy for ever.
"""


def claim(db, scope, digest, owner, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] != "new":
            return answer
        _put(db, scope, digest, owner, None, 2 ** 62)
    db.execute("UPDATE records SET expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL",
               (now + LEASE, scope, owner))
    return answer
