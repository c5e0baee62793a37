//! What the model judges, and what a comparison makes of a trace.

use super::support::{crashed, json, raised, send};
use crate::engine::case::Leniency;
use crate::engine::failure::RaisedKind;
use crate::labs::common::calls::{Observation, Outcome};
use crate::labs::common::spelling;
use crate::labs::common::value::DEEPEST;
use crate::labs::requests::case::{Case, Op, Part, Scope, Through};
use crate::labs::requests::compare::{Comparison, DeviationKind};
use crate::labs::requests::leniency;
use crate::labs::requests::model::{Expected, LARGEST_CROWD, Reason, expect, expect_under};
use crate::value::data::Data;

fn is_judged(ops: &[Op]) -> bool {
    expect(&Case { ops: ops.to_vec() }).is_some()
}

fn canonical(value: Data) -> Op {
    Op::Canonical { body: Data::member("a", value) }
}

fn remember(digest: &str, response: Data) -> Op {
    Op::Remember { store: 0, key: "a".to_owned(), digest: digest.to_owned(), response }
}

fn classify(digest: &str) -> Op {
    Op::Classify { store: 0, key: "a".to_owned(), digest: digest.to_owned() }
}

fn scoped(tenant: &str, method: &str, path: &str, key: &str) -> Op {
    Op::ScopedKey { scope: Scope::new(tenant, method, path, key) }
}

#[test]
fn nesting_is_judged_up_to_its_limit_in_every_kind_of_container() {
    let wrappers: [fn(Data) -> Data; 3] = [
        |inner| Data::List(vec![inner]),
        |inner| Data::member("a", inner),
        |inner| Data::Twice(Box::new(inner)),
    ];
    for (outer, innermost) in [(0, 0), (1, 1), (0, 2)].map(|(a, b)| (wrappers[a], wrappers[b])) {
        let nested = |levels| (1..levels).fold(innermost(Data::Null), |inner, _| outer(inner));
        assert!(is_judged(&[Op::ValidKey { value: nested(DEEPEST) }]));
        assert!(!is_judged(&[Op::ValidKey { value: nested(DEEPEST + 1) }]));
    }
}

#[test]
fn what_cannot_be_built_or_has_two_fair_answers_is_not_judged() {
    let twice = |item| Data::Twice(Box::new(item));
    let members = |names: [&str; 2]| Data::Dict(names.map(|name| (name.into(), Data::Null)).into());
    let put = Op::Put { store: 0, key: "a".into(), digest: "a".into(), response: json("[]") };
    let [edit, look] =
        [Op::Edit { call: 0, part: Part::Response }, Op::Look { call: 0, part: Part::Response }];
    let (stored, again) = (remember("a", json("[]")), Op::Again { call: 0 });
    let replay = Op::Replay { store: 0, key: "a".to_owned() };
    let crowd = |count| Op::Crowd { store: 0, through: Through::Remember, count };
    let edit_body = Op::Edit { call: 0, part: Part::Body };
    let judged_and_not = [
        [vec![canonical(Data::Cycle(0))], vec![canonical(Data::Cycle(1))]],
        [vec![canonical(twice(Data::Cycle(1)))], vec![canonical(twice(Data::Cycle(2)))]],
        [vec![canonical(twice(json("[]")))], vec![canonical(twice(twice(Data::Null)))]],
        [vec![canonical(members(["a", "b"]))], vec![canonical(members(["a", "a"]))]],
        [vec![stored.clone()], vec![remember("a", Data::float(f64::NAN))]],
        [vec![stored.clone()], vec![remember("a", members(["a", "a"]))]],
        [vec![scoped("a", "post", "/", "a")], vec![scoped("a", "BREW", "/", "a")]],
        [vec![scoped("!", "GET", "/", "a")], vec![scoped("é", "GET", "/", "a")]],
        [vec![scoped("a", "GET", "/é", "!")], vec![scoped("a", "GET", "/", "é")]],
        [vec![stored.clone(), classify("b")], vec![stored.clone(), classify("A")]],
        [vec![stored.clone(), edit.clone()], vec![put.clone(), edit]],
        [vec![stored.clone(), look.clone()], vec![put.clone(), look]],
        [vec![put, replay.clone()], vec![replay]],
        [vec![stored, again.clone()], vec![classify("a"), again]],
        [vec![crowd(2)], vec![crowd(LARGEST_CROWD + 1)]],
        [vec![crowd(2), crowd(0)], vec![crowd(2), crowd(2)]],
        [
            vec![canonical(Data::Null), edit_body.clone()],
            vec![canonical(Data::Cycle(0)), edit_body],
        ],
    ];
    for [judged, unjudged] in judged_and_not {
        assert!(is_judged(&judged), "{judged:?}");
        assert!(!is_judged(&unjudged), "{unjudged:?}");
    }
}

#[test]
fn a_subject_s_own_names_decide_what_is_a_resend() {
    let case = Case::from([send("a", "{}", "1"), send("b", "{}", "2")]);
    let second = |names: [(&str, &str); 2]| {
        let names = names.map(|(scope, digest)| Some((scope.to_owned(), digest.to_owned())));
        expect_under(&case, names.into()).unwrap().remove(1).outcome
    };
    assert_eq!(expect(&case).unwrap()[1].outcome, Expected::Returns(json("2")));
    assert_eq!(second([("s", "d"), ("s", "d")]), Expected::Returns(json("1")));
    assert_eq!(second([("s", "d"), ("s", "e")]), Expected::Refusal(Reason::Conflict));
}

fn deviations(ops: &[Op], outcomes: &[Outcome]) -> (Vec<(DeviationKind, Option<Leniency>)>, bool) {
    let case = Case { ops: ops.to_vec() };
    let trace = outcomes.iter().cloned().map(Observation::from).collect();
    let comparison = Comparison::of(&case, trace).unwrap();
    (
        comparison
            .deviations
            .into_iter()
            .map(|deviation| (deviation.kind, deviation.leniency))
            .collect(),
        comparison.is_cut_short,
    )
}

#[test]
fn a_leniency_covers_its_own_difference_and_no_other() {
    let text = |text: &str| Outcome::Returned(Data::text(text));
    let key = |key: &str| Op::ValidKey { value: Data::text(key) };
    let (empty, digest) = (Op::Fingerprint { body: json("{}") }, spelling::digest("{}"));
    let table = [
        (key("é"), text("é"), Some(leniency::NON_ASCII_KEYS)),
        (key("é"), text("e"), None),
        (key("é!"), text("é!"), None),
        (canonical(json("1e16")), text(r#"{"a":1e16}"#), Some(leniency::FLOAT_SPELLING)),
        (canonical(json("1e16")), text(r#"{"a": 1e16}"#), None),
        (canonical(json("1.0")), text(r#"{"a":1}"#), None),
        (empty.clone(), text(&digest.to_uppercase()), Some(leniency::UPPER_CASE_HEX)),
        (empty, text(&digest[1..]), None),
        (
            scoped("a", "GET", "/é", "a"),
            text(r#"["a","GET","/é","a"]"#),
            Some(leniency::RAW_PATH_CHARACTERS),
        ),
        (scoped("a", "GET", "/é", "a"), text(r#"["a","GET","/É","a"]"#), None),
        (scoped("a", "GET", "a", "a"), raised(RaisedKind::Other), Some(leniency::ANY_EXCEPTION)),
        (scoped("", "GET", "/", "a"), raised(RaisedKind::Other), None),
        (
            Op::Canonical { body: json("[]") },
            raised(RaisedKind::Other),
            Some(leniency::ANY_EXCEPTION),
        ),
        (canonical(Data::Cycle(0)), raised(RaisedKind::Other), None),
    ];
    for (op, outcome, leniency) in table {
        let told = format!("{op:?} {outcome:?}");
        assert_eq!(deviations(&[op], &[outcome]).0, [(DeviationKind::Outcome, leniency)], "{told}");
    }
}

#[test]
fn each_side_of_a_record_is_judged_apart() {
    let read = |records: &str| {
        let outcomes = [Data::Null, json(records)].map(Outcome::Returned);
        deviations(&[remember("d", json("1")), Op::Read { store: 0 }], &outcomes).0
    };
    let own = || "a".to_owned();
    assert_eq!(read(r#"{"a": {"response": 1, "fingerprint": "D"}}"#), []);
    assert_eq!(read("{}"), [(DeviationKind::RecordCount, None)]);
    assert_eq!(
        read(r#"{"b": {"fingerprint": "d", "response": 1}}"#),
        [(DeviationKind::RecordKeys, None)]
    );
    assert_eq!(
        read(r#"{"a": {"fingerprint": "e", "response": 1.0, "at": 0}}"#),
        [(DeviationKind::Digest(own()), None), (DeviationKind::Response(own()), None)]
    );
    assert_eq!(
        read(r#"{"a": {"fingerprint": "d", "response": 1, "at": 0}}"#),
        [(DeviationKind::Fields(own()), Some(leniency::EXTRA_FIELDS))]
    );
}

#[test]
fn nothing_is_judged_after_a_death_or_a_write_that_went_wrong() {
    let (wrong, died) = (raised(RaisedKind::Other), crashed());
    let (write, read) = (remember("a", Data::Null), classify("a"));
    let counted = |ops: &[Op], outcomes: &[Outcome]| {
        let (deviations, is_cut_short) = deviations(ops, outcomes);
        (deviations.len(), is_cut_short)
    };
    let both = [wrong.clone(), wrong.clone()];
    assert_eq!(counted(&[write.clone(), read.clone()], &both), (1, true));
    assert_eq!(counted(&[read.clone(), write], &both), (2, false));
    assert_eq!(counted(&[read.clone(), read], &[died.clone(), wrong]), (1, true));
    // A subject that died cannot say how often the action ran.
    assert_eq!(counted(&[send("a", "{}", "1")], &[died]), (1, false));
}
