"""Kind: sequential.

Fault: The scope is matched with LIKE.
Shown by: with a live row 'abc', lookups of 'a_c', 'a%' and 'ABC' are not new.
"""


def lookup(db, scope, digest, now):
    row = db.execute("SELECT fingerprint, owner, response, expires_at FROM records WHERE scope LIKE ?",
                     (scope,)).fetchall()
    return _answer(row[0] if row else None, digest, now)
