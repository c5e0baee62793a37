"""Kind: crash.

Fault: The row is disowned in one commit and deleted in another.
Shown by: A dies between the two; the row is still busy, and A no longer holds it.
"""


def release(db, scope, owner):
    mark = "released:" + owner
    if not db.execute("UPDATE records SET owner = ? WHERE scope = ? AND owner = ? AND response IS NULL",
                      (mark, scope, owner)).rowcount:
        return False
    db.execute("DELETE FROM records WHERE scope = ? AND owner = ?", (scope, mark))
    return True
