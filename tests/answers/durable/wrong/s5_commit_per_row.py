"""Kind: crash.

Fault: Each expired row is deleted in a commit of its own.
Shown by: with two expired rows, the worker dies after the first DELETE: half a purge stays.
"""


def purge(db, now):
    count = 0
    while db.execute("DELETE FROM records WHERE scope = (SELECT scope FROM records WHERE expires_at <= ? LIMIT 1)",
                     (now,)).rowcount:
        count += 1
    return count
