"""Kind: module state.

Fault: A purge is skipped if this worker has already purged up to that time.
Shown by: A purges at 200; B, at 100, claims until 130; A purges at 200 again, gives 0 and leaves
the row.
"""


_purged_to = None


def purge(db, now):
    global _purged_to
    if _purged_to is not None and now <= _purged_to:
        return 0
    count = db.execute("DELETE FROM records WHERE expires_at <= ?", (now,)).rowcount
    _purged_to = now
    return count
