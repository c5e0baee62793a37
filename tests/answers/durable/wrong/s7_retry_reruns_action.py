"""Kind: race.

Fault: The retry after 'database is locked' includes the action.
Shown by: A reads; B writes another scope; A's action is refused its write, and A calls it a second
time.
"""


def execute_atomic(db, scope, digest, owner, action, now):
    while True:
        try:
            with db:
                db.execute("BEGIN")
                answer = _answer(_row(db, scope), digest, now)
                if answer[0] != "new":
                    return answer
                response = action(db)
                _put(db, scope, digest, owner, json.dumps(response), now + KEEP)
            return ("new", response)
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            time.sleep(0.001)
