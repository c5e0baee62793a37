//! The shrinker on made-up faults, whose smallest cases are known.

use std::collections::HashSet;

use super::support::{json, send};
use crate::engine::budget::Budget;
use crate::engine::case::Case as _;
use crate::engine::shrink::{Shrink, shrink};
use crate::labs::loader;
use crate::labs::requests::case::{Case, Op, Reply, Scope, Through};
use crate::value::data::Data;

/// Also gives how many cases were tried: none twice, and each smaller than the best before it.
fn shrunk(case: impl Into<Case>, fails: impl Fn(&[Op]) -> bool) -> (Case, usize) {
    let (case, mut tried) = (case.into(), HashSet::new());
    assert!(fails(&case.ops));
    let mut best = case.size();
    let small = shrink(case, &Budget::unlimited(), &mut |case| {
        assert!(tried.insert(case.clone()) && case.size() < best);
        let is_kept = fails(&case.ops);
        if is_kept {
            best = case.size();
        }
        is_kept
    });
    (small, tried.len())
}

fn smallest(case: impl Into<Case>, fails: impl Fn(&[Op]) -> bool) -> String {
    shrunk(case, fails).0.describe()
}

/// What becomes of a value, if the fault lies in any part of it that `is_bad` picks.
fn smallest_value(value: Data, is_bad: impl Fn(&Data) -> bool) -> Data {
    let fails = |ops: &[Op]| ops.iter().filter_map(Op::body).any(|body| body.any(&is_bad));
    shrunk([Op::Canonical { body: value }], fails).0.ops[0].body().unwrap().clone()
}

#[test]
fn a_value_becomes_the_simplest_of_its_kind_that_still_fails() {
    type IsBad = fn(&Data) -> bool;
    let table: [(&str, IsBad, &str); 16] = [
        (r#"{"x": [5, {"y": [[null]]}]}"#, |part| *part == Data::Null, "null"),
        ("[[[[[[[[true]]]]]]], 3]", |part| matches!(part, Data::Bool(_)), "true"),
        ("[false, 7]", |part| matches!(part, Data::Bool(_) | Data::Null), "null"),
        ("[8]", |part| matches!(part, Data::Int(_)), "0"),
        ("[8]", |part| matches!(part, Data::Int(digits) if digits != "0"), "1"),
        ("[88]", |part| matches!(part, Data::Int(digits) if digits.as_str() > "1"), "2"),
        ("[-987]", |part| matches!(part, Data::Int(digits) if digits.starts_with('-')), "-1"),
        ("[-987654321]", |part| matches!(part, Data::Int(digits) if digits.len() > 3), "1000"),
        ("[-2.75]", |part| matches!(part, Data::Float(_)), "0.0"),
        ("[-2.75]", |part| matches!(part, Data::Float(x) if x.get().fract() != 0.0), "0.5"),
        ("[-123.456]", |part| matches!(part, Data::Float(x) if x.get().abs() > 110.0), "120.0"),
        (r#"["xyz"]"#, |part| part.as_str().is_some(), r#""a""#),
        (
            r#"["xyZw"]"#,
            |part| part.as_str().is_some_and(|text| text != text.to_lowercase()),
            r#""A""#,
        ),
        (r#"["x中y"]"#, |part| part.as_str().is_some_and(|text| !text.is_ascii()), r#""é""#),
        (r#"{"x": "long", "y": [4], "z": 2}"#, |part| part.children().len() > 1, "[0, 0]"),
        (
            r#"{"xy": 7, "w": 8, "z": 9}"#,
            |part| matches!(part, Data::Dict(all) if all.len() > 1 && all[0].0 > all[1].0),
            r#"{"b": 0, "a": 0}"#,
        ),
    ];
    for (value, is_bad, expected) in table {
        assert_eq!(smallest_value(json(value), is_bad), json(expected), "{value}");
    }
}

#[test]
fn so_does_what_json_cannot_hold() {
    let (other, twice) =
        (|kind: &str| Data::Other(kind.to_owned()), |item| Data::Twice(Box::new(item)));
    let like = |value: Data| {
        let kind = std::mem::discriminant(&value);
        smallest_value(Data::member("x", value), |part| std::mem::discriminant(part) == kind)
    };
    assert_eq!(like(other("bytes")), other("set"));
    assert_eq!(like(Data::Cycle(3)), Data::Cycle(0));
    assert_eq!(like(twice(json("[7, 8]"))), twice(json("0")));
    assert_eq!(
        smallest_value(twice(json("7")), |part| part.children().contains(&&json("7"))),
        json("[7]")
    );
}

#[test]
fn a_long_script_keeps_only_the_ops_that_matter() {
    let script: Case = (0..500).map(|store| Op::Read { store }).collect();
    let fails =
        |ops: &[Op]| [3, 250, 499].iter().all(|store| ops.contains(&Op::Read { store: *store }));
    let (small, tried) = shrunk(script, fails);
    assert_eq!(small.describe(), "read R4; read R251; read R500");
    assert!(tried < 60, "{tried}");
}

#[test]
fn stores_are_numbered_in_order_and_merged_where_they_can_be() {
    let script = [7, 4, 7].map(|store| Op::Clear { store });
    let apart = |ops: &[Op]| matches!(ops, [a, b, c] if a != b && a == c);
    assert_eq!(smallest(script.clone(), apart), "R.clear(); R2.clear(); R.clear()");
    assert_eq!(smallest(script, |ops| ops.len() == 3), "R.clear(); the same again; the same again");
}

#[test]
fn a_crowd_thins_to_the_very_number() {
    let crowd = |count| Op::Crowd { store: 0, through: Through::Execute, count };
    for least in [1, 2, 129, 10_001] {
        let fails = |ops: &[Op]| matches!(ops, [Op::Crowd { count, .. }] if *count >= least);
        assert_eq!(shrunk([crowd(10_001)], fails).0, [crowd(least)].into());
    }
}

#[test]
fn a_request_loses_each_complication_that_does_not_matter() {
    let complicated = Op::Execute {
        store: 3,
        scope: Scope::new("acme", "delete", "/x/y", "k-1"),
        body: json(r#"{"x": [1]}"#),
        action: Reply::Raises("KeyError".to_owned()),
        edits_body: true,
    };
    let with =
        |fails: fn(&Op) -> bool| smallest([complicated.clone()], |ops| ops.iter().any(fails));
    let plain = |action: &str| format!(r#"execute(R, 0, "POST", 0, 0, 0, {action})"#);
    assert_eq!(with(|_| true), plain("lambda: 0"));
    assert_eq!(with(|op| op.response().is_none()), plain("<raises RuntimeError>"));
    assert_eq!(
        with(|op| matches!(op, Op::Execute { edits_body: true, .. })),
        plain("<edits the body, gives 0>")
    );
    let is_lower = |op: &Op| matches!(op, Op::Execute { scope, .. } if scope.method != scope.method.to_uppercase());
    assert_eq!(with(is_lower), plain("lambda: 0").replace("POST", "post"));
}

#[test]
fn values_that_must_stay_equal_or_apart_shrink_together() {
    let bodies = |ops: &[Op]| ops.iter().filter_map(Op::body).cloned().collect::<Vec<_>>();
    let script = [r#"{"x": 5}"#, r#"{"y": 6}"#, r#"{"x": 5}"#].map(|body| send("k", body, "9"));
    let fails = |ops: &[Op]| matches!(&bodies(ops)[..], [a, b, c] if a == c && a != b);
    let small = bodies(&shrunk(script, fails).0.ops);
    assert_eq!(HashSet::from_iter(small), HashSet::from(["0", "1"].map(json)));

    let classify =
        |key: &str, digest: &str| Op::Classify { store: 0, key: key.into(), digest: digest.into() };
    let crossed = |ops: &[Op]| matches!(ops, [Op::Classify { key: a, digest: c, .. }, Op::Classify { key: b, digest: d, .. }] if a < b && c > d);
    let small = shrunk([classify("x", "q"), classify("y", "p")], crossed).0;
    assert_eq!(small, [classify("a", "b"), classify("b", "a")].into());
}

#[test]
fn rows_keep_their_names_and_their_times_stay_times() {
    let rows = json(
        r#"[{"user": "zz", "at": "2024-02-29T01:02:03Z"}, {"user": "zz", "at": "2024-02-29T01:02:03Z"}]"#,
    );
    let pair = |rows| loader::case::Case::from([loader::case::Op::SameFact { rows }]);
    let mut fails = |case: &loader::case::Case| {
        let [loader::case::Op::SameFact { rows }] = &case.ops[..] else { return false };
        let rows = rows.children();
        let is_whole = |row: &Data| {
            let [user, at] = ["user", "at"].map(|name| row.get(name).and_then(Data::as_str));
            user.is_some() && at.and_then(loader::model::instant).is_some()
        };
        matches!(rows[..], [a, b] if a == b && is_whole(a))
    };
    let row = r#"{"user": "a", "at": "2025-03-04 12:00:00"}"#;
    assert_eq!(
        shrink(pair(rows), &Budget::unlimited(), &mut fails),
        pair(json(&format!("[{row}, {row}]")))
    );
}

#[test]
fn a_case_that_will_not_shrink_is_given_up_after_a_fixed_number_of_runs() {
    let stubborn = |items: usize, length: usize| {
        let items = (0..items).map(|item| Data::Str(format!("{item:x>length$}")));
        let case = Case::from([Op::Canonical { body: Data::List(items.collect()) }]);
        let (small, tried) = shrunk(case.clone(), |ops| ops == case.ops);
        assert_eq!(small, case);
        tried
    };
    assert_eq!(stubborn(40, 10), 1_500);
    // The bulkier the case, the fewer runs it gets.
    assert!((1..200).contains(&stubborn(1_000, 40)));
}
