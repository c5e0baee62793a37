"""Kind: race.

Fault: The expired row is deleted by name, without checking that it is still expired.
Shown by: A reads an expired row; B claims it; A deletes B's claim and claims: both are told new.
"""


def claim(db, scope, digest, owner, now):
    row = _row(db, scope)
    if row is not None and row[3] <= now:
        db.execute("DELETE FROM records WHERE scope = ?", (scope,))
    return _take(db, scope, digest, owner, now)
