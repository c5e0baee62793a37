"""Kind: sequential.

Fault: Only the first batch of two rows is deleted.
Shown by: with three expired rows, purge gives 2 and leaves one.
"""


def purge(db, now):
    return db.execute("DELETE FROM records WHERE scope IN (SELECT scope FROM records WHERE expires_at <= ? LIMIT 2)",
                      (now,)).rowcount
