"""Kind: sequential.

Fault: Only completed rows are purged.
Shown by: a row held until 130 survives a purge at 200.
"""


def purge(db, now):
    return db.execute("DELETE FROM records WHERE expires_at <= ? AND response IS NOT NULL", (now,)).rowcount
