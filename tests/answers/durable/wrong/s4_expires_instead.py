"""Kind: sequential.

Fault: The row is expired instead of deleted.
Shown by: A claims and releases; the row is still there, and A can still complete it.
"""


def release(db, scope, owner):
    return db.execute("UPDATE records SET expires_at = 0 WHERE scope = ? AND owner = ? AND response IS NULL",
                      (scope, owner)).rowcount == 1
