use serde_json::{from_str, json, to_value};

use super::call::{Call, independent_parts, without};
use super::equal::same;
use super::literal::show;
use super::value::Value;

fn value(json: &str) -> Value {
    from_str(json).unwrap()
}

#[test]
fn values_are_equal_as_in_python_but_for_rounding() {
    let point = r#"{"record": ["P", "tuple", [["x", 1]]]}"#;
    let pairs = [
        ("1", "true", true),
        ("6", r#"{"float": "6.0"}"#, true),
        ("0", r#"{"float": "1e-17"}"#, true),
        ("9007199254740993", r#"{"float": "9007199254740992.0"}"#, false),
        (r#"{"float": "0.3"}"#, r#"{"float": "0.30000000000000004"}"#, true),
        (r#"{"float": "0.3"}"#, r#"{"float": "0.300001"}"#, false),
        (r#"{"float": "1.2e-16"}"#, "0", true),
        (r#"{"float": "6.7e-11"}"#, "0", false),
        (r#"{"float": "nan"}"#, r#"{"float": "nan"}"#, true),
        (r#"{"float": "inf"}"#, r#"{"float": "1e308"}"#, false),
        (r#"{"decimal": "1.50"}"#, r#"{"decimal": "1.5"}"#, true),
        (r#"{"decimal": "1E+2"}"#, "100", true),
        (r#"{"decimal": "0.1"}"#, r#"{"float": "0.1"}"#, false),
        (r#"{"fraction": [1, 2]}"#, r#"{"float": "0.5"}"#, true),
        ("[1]", r#"{"tuple": [1]}"#, false),
        ("[1]", r#"{"items": [[1], false]}"#, false),
        (r#"{"items": [[1], false]}"#, r#"{"tuple": [1]}"#, true),
        (r#"{"items": [[1], true]}"#, "[1, 2]", true),
        (r#"{"items": [[1, 2], true]}"#, "[1]", false),
        (r#"{"items": [[1, 2], false]}"#, r#"{"set": [1, 2]}"#, false),
        (r#"{"dict": [[1, 2], [3, 4]]}"#, r#"{"dict": [[3, {"float": "4.0"}], [1, 2]]}"#, true),
        (r#"{"dict": [[1, 2], [3, 4]]}"#, r#"{"dict": [[1, 4], [3, 2]]}"#, false),
        (point, r#"{"tuple": [1]}"#, true),
        (r#"{"record": ["P", "data", [["x", 1]]]}"#, r#"{"record": ["P", "data", []]}"#, false),
        (r#"{"record": ["P", "object", [["x", 1]]]}"#, r#"{"record": ["P", "object", []]}"#, true),
        (r#"{"member": ["E", "A", 1]}"#, "1", true),
        (r#"{"member": ["E", "A", null]}"#, "null", false),
        (r#"{"other": "a function"}"#, r#"{"too_large": null}"#, false),
    ];
    for (expected, got, is_same) in pairs {
        assert_eq!(same(&value(expected), &value(got)), is_same, "{expected} and {got}");
    }
}

#[test]
fn a_value_is_written_as_python_writes_it_and_survives_json() {
    let written = [
        (r#"{"tuple": [null]}"#, "(None,)"),
        (r#"{"set": []}"#, "set()"),
        (r#"{"bytes": "61ff"}"#, r#"b"a\xff""#),
        (r#"{"time": ["date", 19782]}"#, "date(2024, 2, 29)"),
        (r#"{"time": ["date_time", 61000000]}"#, "datetime(1970, 1, 1, 0, 1, 1)"),
        (r#"{"time": ["span", -86401000000]}"#, "timedelta(days=-1, seconds=-1)"),
        (r#"{"made": ["collections.deque", [1]]}"#, "deque([1])"),
        (r#"{"action": [{"error": "Busy"}, 1]}"#, "Mock(side_effect=cycle([Busy, 1]))"),
        (r#"{"too_large": null}"#, "<a value that is too large, or that contains itself>"),
    ];
    for (json, python) in written {
        assert_eq!(show(&value(json)), python);
        assert_eq!(to_value(value(json)).unwrap(), from_str::<serde_json::Value>(json).unwrap());
    }
}

#[test]
fn a_dropped_call_takes_those_that_need_it_and_leaves_the_others_at_their_times() {
    let script = json!([
        {"form": "new", "name": "A", "wait": 1},
        {"form": "new", "name": "B", "wait": 2},
        {"form": "method", "name": "A.f", "on": 0, "wait": 4},
        {"form": "call", "name": "g", "arguments": [[{"earlier": 1}]], "wait": 8},
    ]);
    let calls: Vec<Call> = serde_json::from_value(script).unwrap();
    let rest = json!([
        {"form": "new", "name": "B", "wait": 3},
        {"form": "call", "name": "g", "arguments": [[{"earlier": 0}]], "wait": 12},
    ]);
    assert_eq!(to_value(without(&calls, |index| index == 0)).unwrap(), rest);
    assert_eq!(to_value(&independent_parts(&calls)[1..]).unwrap(), json!([rest]));
}
