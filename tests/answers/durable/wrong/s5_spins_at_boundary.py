"""Kind: sequential.

Fault: The loop looks for <= but deletes <, so it spins for ever with the write lock.
Shown by: a purge at 130 of a row that expires at 130 never returns.
"""


def purge(db, now):
    count = 0
    with _writing(db):
        while db.execute("SELECT 1 FROM records WHERE expires_at <= ? LIMIT 1", (now,)).fetchall():
            count += db.execute("DELETE FROM records WHERE expires_at < ?", (now,)).rowcount
    return count
