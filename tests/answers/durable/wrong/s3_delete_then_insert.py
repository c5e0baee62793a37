"""Kind: crash.

Fault: The claim is deleted and the completed row inserted in two commits.
Shown by: A dies between the DELETE and the INSERT; there is neither a claim nor a response.
"""


def complete(db, scope, owner, response, now):
    gone = db.execute("DELETE FROM records WHERE scope = ? AND owner = ? AND response IS NULL RETURNING fingerprint",
                      (scope, owner)).fetchall()
    if not gone:
        return False
    _put(db, scope, gone[0][0], owner, json.dumps(response), now + KEEP)
    return True
