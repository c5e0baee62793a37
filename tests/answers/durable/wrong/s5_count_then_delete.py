"""Kind: race.

Fault: The rows are counted in one moment and deleted in another.
Shown by: with one expired row, A counts; B purges; A deletes nothing: both give 1.
"""


def purge(db, now):
    count = db.execute("SELECT COUNT(*) FROM records WHERE expires_at <= ?", (now,)).fetchall()[0][0]
    db.execute("DELETE FROM records WHERE expires_at <= ?", (now,))
    return count
