"""Kind: race.

Fault: A deferred transaction reads and then writes.
Shown by: A reads its claim; B commits any write; 'database is locked' escapes from A.
"""


def release(db, scope, owner):
    with db:
        db.execute("BEGIN")
        row = _row(db, scope)
        if row is None or row[1] != owner or row[2] is not None:
            return False
        return _drop(db, scope, owner)
