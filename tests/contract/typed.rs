use std::error::Error as _;
use std::io;

use samekey::lab::ActionError;
use samekey::{Error, ExecuteError, MAX_DEPTH, Records, State};
use serde_json::{Value as Json, json};

fn send(
    records: &mut Records,
    body: Json,
    reply: Result<Json, u8>,
) -> Result<Json, ExecuteError<u8>> {
    samekey::execute(records, "acme", "post", "/pay", "k1", &body, || reply)
}

#[test]
fn the_steps_build_on_one_another() {
    assert_eq!(samekey::valid_key("k-1"), Ok("k-1"));
    assert_eq!(
        samekey::canonical(&json!({"b": 1e-7, "a": "é"})).unwrap(),
        r#"{"a":"é","b":1e-07}"#
    );
    let digest = samekey::fingerprint(&json!({})).unwrap();
    assert_eq!(digest, "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a");
    let scope = samekey::scoped_key("acme", "post", "/pay", "k1").unwrap();
    assert_eq!(scope, r#"["acme","POST","/pay","k1"]"#);

    let mut records = Records::new();
    samekey::remember(&mut records, &scope, &digest, &json!([1])).unwrap();
    assert_eq!(samekey::classify(records.get(&scope), &digest), State::Replay);
    assert_eq!(samekey::replay(&records[&scope]), Ok(json!([1])));
    assert_eq!(send(&mut records, json!({}), Ok(json!(2))), Ok(json!([1])));
    assert_eq!(
        send(&mut records, json!({"a": 1}), Ok(json!(2))),
        Err(Error::Conflict(scope).into())
    );
}

#[test]
fn an_actions_error_keeps_its_type_and_leaves_no_record() {
    let mut records = Records::new();
    assert_eq!(send(&mut records, json!({}), Err(7)), Err(ExecuteError::Action(7)));
    assert_eq!(send(&mut records, json!({}), Ok(json!(1))), Ok(json!(1)));
}

#[test]
fn a_response_that_could_not_be_replayed_is_not_stored() {
    let mut records = Records::new();
    let deep = (0..=MAX_DEPTH).fold(Json::Null, |inner, _| Json::Array(vec![inner]));
    assert_eq!(send(&mut records, json!({}), Ok(deep)), Err(Error::TooDeep.into()));
    assert!(samekey::remember(&mut records, "a", "a", &u128::MAX).is_err());
    assert!(records.is_empty());
}

#[test]
fn the_store_can_move_to_another_thread() {
    let mut records = Records::new();
    send(&mut records, json!({}), Ok(json!([1]))).unwrap();
    let resend = std::thread::spawn(move || send(&mut records, json!({}), Err(0)));
    assert_eq!(resend.join().unwrap(), Ok(json!([1])));
}

#[test]
fn an_error_says_what_was_found() {
    let messages = [
        (
            samekey::valid_key("a b").unwrap_err(),
            "expected 1 to 64 letters, digits, `_` and `-`, found \"a b\"",
        ),
        (
            samekey::scoped_key("a", "GET", "x", "a").unwrap_err(),
            "expected a path that starts with `/`, found \"x\"",
        ),
        (samekey::canonical(&[1]).unwrap_err(), "expected a JSON object, found [1]"),
    ];
    for (error, message) in messages {
        assert_eq!(ExecuteError::<ActionError>::Refused(error).to_string(), message);
    }
    let failure = ExecuteError::Action(ActionError("KeyError".to_owned()));
    assert_eq!(failure.to_string(), "the action failed with KeyError");
}

#[test]
fn an_actions_error_keeps_its_source() {
    #[derive(Debug)]
    struct Declined(io::Error);

    impl std::fmt::Display for Declined {
        fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            out.write_str("declined")
        }
    }

    impl std::error::Error for Declined {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&self.0)
        }
    }

    let error = ExecuteError::Action(Declined(io::Error::other("no funds")));
    assert_eq!(error.source().unwrap().to_string(), "no funds");
}
