"""Kind: sequential.

Fault: Taking over an expired row leaves its old fingerprint.
Shown by: claim with digest e over an expired row of d; a lookup of e is conflict instead of busy.
"""


def claim(db, scope, digest, owner, now):
    with _writing(db):
        answer = _answer(_row(db, scope), digest, now)
        if answer[0] == "new":
            db.execute(
                "INSERT INTO records VALUES (?, ?, ?, NULL, ?) ON CONFLICT(scope) DO UPDATE SET "
                "owner = excluded.owner, expires_at = excluded.expires_at, response = NULL",
                (scope, digest, owner, now + LEASE))
    return answer
