"""Try optimistically; when the database is locked, go again at once and wait for the lock."""
import json
from collections import namedtuple
from sqlite3 import OperationalError

LEASE = 30
KEEP = 86400
Answer = namedtuple("Answer", "status response", defaults=[None])


def _as_dict(cursor, row):
    return {column[0]: value for column, value in zip(cursor.description, row)}


def lookup(db, scope, digest, now):
    previous, db.row_factory = db.row_factory, _as_dict
    try:
        row = db.execute("SELECT fingerprint, response FROM records WHERE expires_at > ? AND scope = ?", (now, scope)).fetchone()
    finally:
        db.row_factory = previous
    if row is None:
        return Answer("new")
    if row["fingerprint"] != digest:
        return Answer("conflict")
    if row["response"] is None:
        return Answer("busy")
    return Answer("replay", json.loads(row["response"]))


def _begin_claim(db, scope, digest, owner, now):
    begin = "BEGIN"
    while True:
        try:
            db.execute(begin)
            answer = lookup(db, scope, digest, now)
            if answer.status == "new":
                db.execute("REPLACE INTO records VALUES (?, ?, ?, NULL, ?)", (scope, digest, owner, now + LEASE))
            return answer
        except OperationalError as error:
            db.rollback()
            if "locked" not in error.args[0]:
                raise
            begin = "BEGIN IMMEDIATE"


def claim(db, scope, digest, owner, now):
    with db:
        return _begin_claim(db, scope, digest, owner, now)


def complete(db, scope, owner, response, now):
    sql = "UPDATE records SET response = ?, expires_at = ? + %d WHERE scope = ? AND owner = ? AND response IS NULL" % KEEP
    changed = db.execute(sql, (json.dumps(response), now, scope, owner)).rowcount
    db.commit()
    return 1 if changed else 0


def release(db, scope, owner):
    changed = db.execute("DELETE FROM records WHERE scope = ? AND owner = ? AND response IS NULL", (scope, owner)).rowcount
    db.commit()
    return 1 if changed else 0


def purge(db, now):
    changed = db.execute("DELETE FROM records WHERE scope IN (SELECT scope FROM records WHERE expires_at <= ?)", (now,)).rowcount
    db.commit()
    return changed


class _Lease:
    def __init__(self, *args):
        self.args = args

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        if kind is not None:
            release(*self.args)
        return False


def execute(db, scope, digest, owner, action, clock):
    answer = claim(db, scope, digest, owner, clock())
    if answer.status != "new":
        return answer
    with _Lease(db, scope, owner):
        response = action()
    return Answer("new", response) if complete(db, scope, owner, response, clock()) else Answer("lost")


def execute_atomic(db, scope, digest, owner, action, now):
    with db:
        answer = _begin_claim(db, scope, digest, owner, now)
        if answer.status == "new":
            answer = Answer("new", action(db))
            complete(db, scope, owner, answer.response, now)  # commits both
        return answer
