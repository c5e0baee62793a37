"""Kind: race.

Fault: A deferred transaction's 'database is locked' is reported as busy.
Shown by: A reads no row; B claims ANOTHER scope; A is told busy for a scope that never had a row.
"""


def claim(db, scope, digest, owner, now):
    try:
        with db:
            db.execute("BEGIN")
            answer = _answer(_row(db, scope), digest, now)
            if answer[0] == "new":
                _put(db, scope, digest, owner, None, now + LEASE)
    except sqlite3.OperationalError:
        return ("busy", None)
    return answer
