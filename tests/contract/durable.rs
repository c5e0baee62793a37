use std::cell::Cell;

use samekey::durable::rusqlite::Connection;
use samekey::durable::*;
use serde_json::{Value, json};

fn database() -> Connection {
    let db = Connection::open_in_memory().unwrap();
    db.execute_batch(&format!("{SCHEMA}; CREATE TABLE effects (name)")).unwrap();
    db
}

fn never<T>() -> Result<Value, T> {
    panic!("the action must not run")
}

#[test]
fn a_claim_lasts_a_lease_and_a_response_a_day() {
    let db = &database();
    let states = |now| ["d", "e"].map(|digest| lookup(db, "s", digest, now).unwrap());
    assert_eq!(claim(db, "s", "d", "A", 100).unwrap(), State::New);
    assert_eq!(claim(db, "s", "d", "B", 129).unwrap(), State::Busy);
    assert_eq!(
        [states(129), states(130)],
        [[State::Busy, State::Conflict], [State::New, State::New]]
    );
    assert!(complete(db, "s", "A", &Value::Null, 200).unwrap());
    assert_eq!(states(86_599), [State::Replay(Value::Null), State::Conflict]);
    assert_eq!([86_599, 86_600, 86_600].map(|now| purge(db, now).unwrap()), [0, 1, 0]);
}

#[test]
fn only_the_holder_completes_or_releases() {
    let db = &database();
    claim(db, "s", "d", "A", 100).unwrap();
    claim(db, "s", "d", "B", 130).unwrap();
    assert!(!complete(db, "s", "A", &json!(1), 131).unwrap());
    assert_eq!(["A", "B", "B"].map(|owner| release(db, "s", owner).unwrap()), [false, true, false]);
}

#[test]
fn execute_frees_the_key_after_an_error_and_says_when_it_lost_its_claim() {
    let (db, now) = (&database(), Cell::new(100));
    let failed = execute(db, "s", "d", "A", || Err("declined"), || 100).unwrap_err();
    assert_eq!(failed.to_string(), "the action failed: declined");
    let overtaken = || {
        assert_eq!(execute(db, "s", "d", "C", never::<()>, || 129).unwrap(), Executed::Busy);
        now.set(130);
        let rival = execute(db, "s", "d", "D", || Ok::<_, ()>(json!(2)), || now.get());
        assert_eq!(rival.unwrap(), Executed::New(json!(2)));
        Ok::<_, ()>(json!(1))
    };
    assert_eq!(execute(db, "s", "d", "B", overtaken, || now.get()).unwrap(), Executed::Lost);
    let again = |digest| execute(db, "s", digest, "E", never::<()>, || 131).unwrap();
    assert_eq!(["d", "e"].map(again), [Executed::Replay(json!(2)), Executed::Conflict]);
}

#[test]
fn an_atomic_effect_commits_with_its_row_or_not_at_all() {
    let db = &database();
    let pay = |result: Result<Value, ()>, now| {
        let action = |db: &Connection| {
            db.execute("INSERT INTO effects VALUES (1)", []).map_or(Err(()), |_| result)
        };
        let executed = execute_atomic(db, "s", "d", "A", action, now).ok();
        (executed, db.query_row("SELECT count(*) FROM effects", [], |row| row.get(0)).unwrap())
    };
    assert_eq!(pay(Err(()), 100), (None, 0));
    assert_eq!(pay(Ok(json!(1)), 100), (Some(Executed::New(json!(1))), 1));
    assert_eq!(pay(Ok(json!(2)), 86_499), (Some(Executed::Replay(json!(1))), 1));
    assert_eq!(pay(Ok(json!(3)), 86_500), (Some(Executed::New(json!(3))), 2));
}

#[test]
fn a_missing_table_and_a_response_that_is_not_json_are_errors() {
    let failed =
        execute(&Connection::open_in_memory().unwrap(), "s", "d", "A", never::<String>, || 0);
    assert!(failed.unwrap_err().to_string().starts_with("the database failed: no such table"));
    let db = database();
    db.execute("INSERT INTO records VALUES ('s', 'd', 'A', '{', 9)", []).unwrap();
    assert!(lookup(&db, "s", "d", 0).is_err());
}
