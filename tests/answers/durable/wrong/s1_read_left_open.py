"""Kind: sequential.

Fault: The early return for a missing row skips the COMMIT.
Shown by: a lookup in an empty table returns with a transaction open.
"""


def lookup(db, scope, digest, now):
    db.execute("BEGIN")
    row = _row(db, scope)
    if row is None:
        return ("new", None)
    db.execute("COMMIT")
    return _answer(row, digest, now)
