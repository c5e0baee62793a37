//! The eight fragments that students are shown. Each passes the obvious test: one request, sent and resent.

use super::statements::{look_and_write, select, update};
use crate::labs::durable::reference::{begin, state_of, write};
use crate::labs::durable::types::{Connection, Error, Executed, KEEP};
use crate::labs::durable::variant::{CORRECT, Replacement, Steps};

const CLAIM: &str = "with transaction(db):\n        answer = lookup(db, scope, digest, now)";

mutants! {
    "lease-never-ends" 1 "A held row is live for ever."
    "AND expires_at > ?" => "AND (response IS NULL OR expires_at > ?)",
    lookup: |db, scope, digest, now| {
        state_of(select(db, "scope = ?1 AND (response IS NULL OR expires_at > ?2)", scope, now)?, digest)
    };

    "check-then-insert" 2 "`claim` has no transaction."
    CLAIM => "if True:  # no transaction\n        answer = lookup(db, scope, digest, now)",
    claim: look_and_write;

    "deferred-begin" 2 "`claim` uses BEGIN for BEGIN IMMEDIATE."
    CLAIM => "with transaction(db, \"BEGIN\"):\n        answer = lookup(db, scope, digest, now)",
    claim: |steps, db, request, now| {
        let transaction = db.unchecked_transaction()?;
        let state = look_and_write(steps, db, request, now)?;
        transaction.commit().map(|()| state)
    };

    "unfenced-complete" 3 "`complete` does not compare the owner."
    "expires_at = ? WHERE scope = ? AND owner = ?" => "expires_at = ? WHERE scope = ? AND ? IS NOT NULL",
    complete: |db, scope, owner, response, now| {
        update(db, "scope = ?1 AND response IS NULL", [scope, owner], response, now)
    };

    "unfenced-release" 4 "`release` does not compare the owner."
    "DELETE FROM records WHERE scope = ? AND owner = ?" => "DELETE FROM records WHERE scope = ? AND ? IS NOT NULL",
    release: |db, scope, _| {
        Ok(db.execute("DELETE FROM records WHERE scope = ? AND response IS NULL", [scope])? == 1)
    };

    "purge-by-stale-list" 5 "`purge` selects the expired scopes, and then deletes them by name."
    r#"return db.execute("DELETE FROM records WHERE expires_at <= ?", (now,)).rowcount"# =>
    r#"old = db.execute("SELECT scope FROM records WHERE expires_at <= ?", (now,)).fetchall()
    with transaction(db):
        db.executemany("DELETE FROM records WHERE scope = ?", old)
    return len(old)"#,
    purge: |db, now| {
        let mut expired = db.prepare("SELECT scope FROM records WHERE expires_at <= ?")?;
        let old: Vec<String> = expired.query_map([now], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let transaction = begin(db)?;
        for scope in &old {
            db.execute("DELETE FROM records WHERE scope = ?", [scope])?;
        }
        transaction.commit().map(|()| old.len())
    };

    "action-inside-transaction" 6 "`execute` commits only after the action."
    "answer = claim(db, scope, digest, owner, clock())" =>
    r#"with transaction(db):
        answer = lookup(db, scope, digest, clock())
        if answer[0] == "new":
            answer = "new", action()
            db.execute(WRITE, (scope, digest, owner, json.dumps(answer[1]), clock() + KEEP))
    return answer"#,
    execute: |steps, db, request @ [scope, digest, _], action, clock| {
        let transaction = begin(db)?;
        if let Some(answer) = (steps.lookup)(db, scope, digest, clock())?.answer() {
            return Ok(answer);
        }
        let response = action().map_err(Error::Action)?;
        write(db, request, Some(&response), clock() + KEEP)?;
        transaction.commit()?;
        Ok(Executed::New(response))
    };

    "effect-commits-first" 7 "The action's writes commit before the row."
    "response = action(db)" =>
    "response = action(db)\n            db.execute(\"COMMIT\")\n            db.execute(\"BEGIN IMMEDIATE\")",
    execute_atomic: |steps, db, request, action, now| {
        let mut then_commits = |db: &Connection| {
            action(db).inspect(|_| _ = db.execute_batch("COMMIT; BEGIN IMMEDIATE"))
        };
        (CORRECT.execute_atomic)(steps, db, request, &mut then_commits, now)
    };
}
