"""Kind: sequential.

Fault: lookup deletes the expired row that it meets.
Shown by: a row held by A until 130, looked up at 130, is gone, and A can no longer complete.
"""


def lookup(db, scope, digest, now):
    db.execute("DELETE FROM records WHERE scope = ? AND expires_at <= ?", (scope, now))
    return _answer(_row(db, scope), digest, now)
