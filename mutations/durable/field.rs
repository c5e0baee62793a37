//! Mistakes beyond the worksheet.

use rusqlite::{Result, params};

use super::statements::{HELD, LIVE, holds, look_and_write, select, update};
use crate::labs::durable::reference::{self, begin, execute_by, state_of, write};
use crate::labs::durable::types::{Connection, Error, Executed, KEEP, LEASE, State, Value};
use crate::labs::durable::variant::{CORRECT, Replacement, Request, Steps};

const READ: &str = "row = cursor.execute(live, (scope, now)).fetchone()";
const CLAIMED: &str = "db.execute(WRITE, (scope, digest, owner, None, now + LEASE))";
const COMPLETED: &str =
    "return db.execute(update, (json.dumps(response), now + KEEP, scope, owner)).rowcount == 1";
const RELEASED: &str = "return db.execute(delete, (scope, owner)).rowcount == 1";
const PURGED: &str =
    r#"return db.execute("DELETE FROM records WHERE expires_at <= ?", (now,)).rowcount"#;
const ATOMIC: &str = r#"with transaction(db):
        state, response = lookup(db, scope, digest, now)
        if state == "new":"#;

/// A claim that writes its row with `statement`.
fn claim_with(
    statement: &str,
    steps: &Steps,
    db: &Connection,
    [scope, digest, owner]: Request,
    now: i64,
) -> Result<State> {
    let transaction = begin(db)?;
    let state = (steps.lookup)(db, scope, digest, now)?;
    if state == State::New {
        db.execute(statement, params![scope, digest, owner, now + LEASE])?;
    }
    transaction.commit().map(|()| state)
}

mutants! {
    "live-at-expiry" 1 "A row is still live at its `expires_at`."
    "AND expires_at > ?" => "AND expires_at >= ?",
    lookup: |db, scope, digest, now| reference::lookup(db, scope, digest, now - 1);

    "busy-before-conflict" 1 "Another request is told to wait while the first is running."
    "if row[0] != digest:" => "if row[0] != digest and row[1] is not None:",
    lookup: |db, scope, digest, now| match select(db, LIVE, scope, now)? {
        Some((_, None)) => Ok(State::Busy),
        row => state_of(row, digest),
    };

    "null-response-is-busy" 1 "A stored response of null is taken for no response."
    "if row[1] is None:" => "if row[1] is None or json.loads(row[1]) is None:",
    lookup: |db, scope, digest, now| match reference::lookup(db, scope, digest, now)? {
        State::Replay(Value::Null) => Ok(State::Busy),
        state => Ok(state),
    };

    "scope-by-like" 1 "The scope is matched with LIKE."
    "response FROM records WHERE scope = ?" => "response FROM records WHERE scope LIKE ?",
    lookup: |db, scope, digest, now| state_of(select(db, "scope LIKE ?1 AND expires_at > ?2", scope, now)?, digest);

    "lookup-in-two-reads" 1 "The fingerprint and the response are read by separate statements."
    READ => "row = cursor.execute(live, (scope, now)).fetchone()
    row = row and (row[0], (cursor.execute(live, (scope, now)).fetchone() or row)[1])",
    lookup: |db, scope, digest, now| {
        let Some(first) = select(db, LIVE, scope, now)? else { return Ok(State::New) };
        let response = select(db, LIVE, scope, now)?.map_or(first.1, |second| second.1);
        state_of(Some((first.0, response)), digest)
    };

    "lookup-deletes-expired" 1 "Looking deletes an expired row, which its owner still holds."
    READ => r#"cursor.execute("DELETE FROM records WHERE scope = ? AND expires_at <= ?", (scope, now))
    row = cursor.execute(live, (scope, now)).fetchone()"#,
    lookup: |db, scope, digest, now| {
        db.execute("DELETE FROM records WHERE scope = ? AND expires_at <= ?", params![scope, now])?;
        reference::lookup(db, scope, digest, now)
    };

    "expired-row-kept" 2 "A claim is ignored if an expired row is in its way."
    CLAIMED => r#"db.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, NULL, ?)", (scope, digest, owner, now + LEASE))"#,
    claim: |steps, db, request, now| {
        claim_with("INSERT OR IGNORE INTO records VALUES (?, ?, ?, NULL, ?)", steps, db, request, now)
    };

    "stale-response-kept" 2 "A claim on an expired row leaves its old response."
    CLAIMED => r#"upsert = "ON CONFLICT (scope) DO UPDATE SET fingerprint = :digest, owner = :owner, expires_at = :end"
            row = {"scope": scope, "digest": digest, "owner": owner, "end": now + LEASE}
            db.execute(f"INSERT INTO records VALUES (:scope, :digest, :owner, NULL, :end) {upsert}", row)"#,
    claim: |steps, db, request, now| {
        let upsert = "INSERT INTO records VALUES (?1, ?2, ?3, NULL, ?4)
            ON CONFLICT (scope) DO UPDATE SET fingerprint = ?2, owner = ?3, expires_at = ?4";
        claim_with(upsert, steps, db, request, now)
    };

    "retry-renews-lease" 2 "A copy that is told to wait extends the lease."
    CLAIMED => r#"db.execute(WRITE, (scope, digest, owner, None, now + LEASE))
        if answer[0] == "busy":
            db.execute("UPDATE records SET expires_at = ? WHERE scope = ?", (now + LEASE, scope))"#,
    claim: |steps, db, request, now| {
        let transaction = begin(db)?;
        let state = look_and_write(steps, db, request, now)?;
        if state == State::Busy {
            db.execute("UPDATE records SET expires_at = ? WHERE scope = ?", params![now + LEASE, request[0]])?;
        }
        transaction.commit().map(|()| state)
    };

    "claim-left-open" 2 "A claim that is not new returns without ending its transaction."
    "with transaction(db):\n        answer = lookup(db, scope, digest, now)" =>
    r#"db.execute("BEGIN IMMEDIATE")
    answer = lookup(db, scope, digest, now)
    if answer[0] != "new":
        return answer
    with db:"#,
    claim: |steps, db, request, now| {
        db.execute_batch("BEGIN IMMEDIATE")?;
        match look_and_write(steps, db, request, now)? {
            State::New => db.execute_batch("COMMIT").map(|()| State::New),
            state => Ok(state),
        }
    };

    "complete-overwrites" 3 "A second completion replaces the stored response."
    "expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL" => "expires_at = ? WHERE scope = ? AND owner = ?",
    complete: |db, scope, owner, response, now| update(db, "scope = ?1 AND owner = ?2", [scope, owner], response, now);

    "late-response-dropped" 3 "A response is dropped once the lease has passed, although nobody took over."
    COMPLETED => r#"values = (json.dumps(response), now + KEEP, scope, owner, now)
    return db.execute(update + " AND expires_at > ?", values).rowcount == 1"#,
    complete: |db, scope, owner, response, now| {
        update(db, &format!("{HELD} AND expires_at > {now}"), [scope, owner], response, now)
    };

    "response-kept-a-lease" 3 "A response is kept only as long as a claim."
    "(json.dumps(response), now + KEEP, scope, owner)" => "(json.dumps(response), now + LEASE, scope, owner)",
    complete: |db, scope, owner, response, now| update(db, HELD, [scope, owner], response, now - KEEP + LEASE);

    "complete-in-two-writes" 3 "The expiry and the response are committed one after the other."
    COMPLETED => r#"extend = "UPDATE records SET expires_at = ? WHERE scope = ? AND owner = ? AND response IS NULL"
    db.execute(extend, (now + KEEP, scope, owner))
    return db.execute(update, (json.dumps(response), now + KEEP, scope, owner)).rowcount == 1"#,
    complete: |db, scope, owner, response, now| {
        db.execute(&format!("UPDATE records SET expires_at = ?3 WHERE {HELD}"), params![scope, owner, now + KEEP])?;
        update(db, HELD, [scope, owner], response, now)
    };

    "check-then-complete" 3 "The owner is checked in one statement, and the row is written in the next."
    COMPLETED => r#"held = "SELECT 1 FROM records WHERE scope = ? AND owner = ? AND response IS NULL"
    if not db.execute(held, (scope, owner)).fetchall():
        return False
    db.execute("UPDATE records SET response = ?, expires_at = ? WHERE scope = ?", (json.dumps(response), now + KEEP, scope))
    return True"#,
    complete: |db, scope, owner, response, now| {
        Ok(holds(db, scope, owner)? && update(db, "scope = ?1", [scope, owner], response, now).map(|_| true)?)
    };

    "release-deletes-response" 4 "A release after the completion deletes the response."
    "DELETE FROM records WHERE scope = ? AND owner = ? AND response IS NULL" => "DELETE FROM records WHERE scope = ? AND owner = ?",
    release: |db, scope, owner| Ok(db.execute("DELETE FROM records WHERE scope = ? AND owner = ?", [scope, owner])? == 1);

    "check-then-release" 4 "The owner is checked in one statement, and the row is deleted in the next."
    RELEASED => r#"if not db.execute(delete.replace("DELETE", "SELECT 1"), (scope, owner)).fetchall():
        return False
    db.execute("DELETE FROM records WHERE scope = ?", (scope,))
    return True"#,
    release: |db, scope, owner| {
        Ok(holds(db, scope, owner)? && db.execute("DELETE FROM records WHERE scope = ?", [scope]).map(|_| true)?)
    };

    "purge-spares-claims" 5 "The claims of dead workers are never purged."
    "DELETE FROM records WHERE expires_at <= ?" => "DELETE FROM records WHERE response NOT NULL AND expires_at <= ?",
    purge: |db, now| db.execute("DELETE FROM records WHERE response NOT NULL AND expires_at <= ?", [now]);

    "purge-counts-first" 5 "The rows are counted in one statement, and deleted in the next."
    PURGED => r#"[(count,)] = db.execute("SELECT count(*) FROM records WHERE expires_at <= ?", (now,))
    db.execute("DELETE FROM records WHERE expires_at <= ?", (now,))
    return count"#,
    purge: |db, now| {
        let count: u32 = db.query_row("SELECT count(*) FROM records WHERE expires_at <= ?", [now], |row| row.get(0))?;
        reference::purge(db, now).map(|_| count as usize)
    };

    "failure-keeps-claim" 6 "A failed action leaves its claim in place."
    "release(db, scope, owner)\n        raise" => "raise",
    execute: |steps, db, request, action, clock| {
        (CORRECT.execute)(&Steps { release: |_, _, _| Ok(false), ..*steps }, db, request, action, clock)
    };

    "lost-reported-new" 6 "A worker whose claim was taken over still reports its own response."
    r#"else ("lost", None)"# => r#"else ("new", response)"#,
    execute: |steps, db, request @ [scope, _, owner], action, clock| {
        let state = (steps.claim)(steps, db, request, clock())?;
        let ignores_result: reference::Complete =
            |db, scope, owner, response, now| reference::complete(db, scope, owner, response, now).map(|_| true);
        execute_by(ignores_result, steps.release, state, db, [scope, owner], action, clock)
    };

    "one-clock-reading" 6 "The response's expiry is counted from before the action."
    "answer = claim(db, scope, digest, owner, clock())" =>
    "clock = (lambda now: lambda: now)(clock())\n    answer = claim(db, scope, digest, owner, clock())",
    execute: |steps, db, request, action, clock| {
        let now = clock();
        (CORRECT.execute)(steps, db, request, action, &|| now)
    };

    "failure-commits-effect" 7 "The writes of a failed action are committed."
    "response = action(db)" => "try:
                response = action(db)
            except Exception:
                db.commit()
                raise",
    execute_atomic: |steps, db, request, action, now| {
        let mut then_commits =
            |db: &Connection| action(db).inspect_err(|_| _ = db.execute_batch("COMMIT; BEGIN"));
        (CORRECT.execute_atomic)(steps, db, request, &mut then_commits, now)
    };

    "atomic-looks-first" 7 "The lookup comes before the transaction begins."
    ATOMIC => r#"state, response = lookup(db, scope, digest, now)
    with transaction(db):
        if state == "new":"#,
    execute_atomic: |steps, db, request @ [scope, digest, _], action, now| {
        if let Some(answer) = (steps.lookup)(db, scope, digest, now)?.answer() {
            return Ok(answer);
        }
        let transaction = begin(db)?;
        let response = action(db).map_err(Error::Action)?;
        write(db, request, Some(&response), now + KEEP)?;
        transaction.commit()?;
        Ok(Executed::New(response))
    };
}
