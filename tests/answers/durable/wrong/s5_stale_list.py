"""Kind: race.

Fault: The expired scopes are listed before the lock is taken, then deleted by name.
Shown by: purge lists an expired row; B claims it; purge deletes B's live claim.
"""


def purge(db, now):
    dead = db.execute("SELECT scope FROM records WHERE expires_at <= ?", (now,)).fetchall()
    with _writing(db):
        db.executemany("DELETE FROM records WHERE scope = ?", dead)
    return len(dead)
