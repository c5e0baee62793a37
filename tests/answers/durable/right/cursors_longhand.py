"""Explicit cursors, every check in Python, and no step calls another."""
import json

LEASE = 30
KEEP = 24 * 60 * 60


def lookup(db, scope, digest, now):
    c = db.cursor()
    c.execute("select * from records where scope = ?", [scope])
    r = c.fetchone()
    c.close()
    if r == None or now >= r[4]:
        return ("new", None)
    elif r[1] != digest:
        return ("conflict", None)
    elif r[3] == None:
        return ("busy", None)
    else:
        return ("replay", json.loads(r[3]))


def claim(db, scope, digest, owner, now):
    c = db.cursor()
    c.execute("begin immediate transaction;")
    c.execute("select * from records where scope = ?", [scope])
    r = c.fetchone()
    if r == None:
        c.execute("insert into records values (?, ?, ?, ?, ?)", [scope, digest, owner, None, now + LEASE])
    elif now >= r[4]:
        c.execute("update records set fingerprint = ?, owner = ?, response = null, expires_at = ? where scope = ?",
                  [digest, owner, now + LEASE, scope])
    else:
        db.rollback()
        if r[1] != digest:
            return ("conflict", None)
        if r[3] == None:
            return ("busy", None)
        return ("replay", json.loads(r[3]))
    db.commit()
    return ("new", None)


def complete(db, scope, owner, response, now):
    c = db.cursor()
    c.execute("begin immediate transaction;")
    c.execute("select owner, response from records where scope = ?", [scope])
    if c.fetchone() != (owner, None):
        db.rollback()
        return False
    c.execute("update records set response = ? where scope = ?", [json.dumps(response), scope])
    c.execute("update records set expires_at = ? where scope = ?", [now + KEEP, scope])
    db.commit()
    return True


def release(db, scope, owner):
    c = db.cursor()
    c.execute("begin immediate transaction;")
    c.execute("select owner, response from records where scope = ?", [scope])
    ok = c.fetchone() == (owner, None)
    if ok:
        c.execute("delete from records where scope = ?", [scope])
    db.commit()
    return ok


def purge(db, now):
    c = db.cursor()
    c.execute("begin immediate transaction;")
    c.execute("select scope, expires_at from records")
    n = 0
    for scope, expires in c.fetchall():
        if expires <= now:
            c.execute("delete from records where scope = ?", [scope])
            n += 1
    db.commit()
    return n


def execute(db, scope, digest, owner, action, clock):
    now = clock()
    c = db.cursor()
    c.execute("begin immediate transaction;")
    c.execute("select * from records where scope = ?", [scope])
    r = c.fetchone()
    if r != None and r[4] > now:
        db.rollback()
        if r[1] != digest:
            return ("conflict", None)
        if r[3] == None:
            return ("busy", None)
        return ("replay", json.loads(r[3]))
    c.execute("delete from records where scope = ?", [scope])
    c.execute("insert into records values (?, ?, ?, ?, ?)", [scope, digest, owner, None, now + LEASE])
    db.commit()
    try:
        result = action()
    except Exception as e:
        c.execute("delete from records where scope = ? and owner = ? and response is null", [scope, owner])
        raise e
    c.execute("update records set response = ?, expires_at = ? where scope = ? and owner = ? and response is null",
              [json.dumps(result), clock() + KEEP, scope, owner])
    if c.rowcount == 0:
        return ("lost", None)
    return ("new", result)


def execute_atomic(db, scope, digest, owner, action, now):
    c = db.cursor()
    c.execute("begin immediate transaction;")
    c.execute("select * from records where scope = ?", [scope])
    r = c.fetchone()
    if r != None and r[4] > now:
        db.rollback()
        if r[1] != digest:
            return ("conflict", None)
        if r[3] == None:
            return ("busy", None)
        return ("replay", json.loads(r[3]))
    c.execute("delete from records where scope = ?", [scope])
    try:
        result = action(db)
    except:
        db.rollback()
        raise
    c.execute("insert into records values (?, ?, ?, ?, ?)", [scope, digest, owner, json.dumps(result), now + KEEP])
    db.commit()
    return ("new", result)
