"""Kind: race.

Fault: After 'database is locked' the UPDATE is retried without a rollback, so it spins for ever.
Shown by: A begins and reads its claim; B commits any write; A's snapshot stays stale and it never
returns.
"""


def complete(db, scope, owner, response, now):
    with db:
        db.execute("BEGIN")
        row = _row(db, scope)
        if row is None or row[1] != owner or row[2] is not None:
            return False
        while True:
            try:
                return _store(db, scope, owner, response, now)
            except sqlite3.OperationalError:
                time.sleep(0.01)
