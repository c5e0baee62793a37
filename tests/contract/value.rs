use samekey::lab::{Integer, Lab, Reference, Value, spell_float};
use samekey::{Error, MAX_DEPTH, Records};

pub fn parse(json: &str) -> Value {
    json.parse().unwrap()
}

pub fn nested(levels: usize, wrap: fn(Value) -> Value) -> Value {
    (0..levels).fold(Value::Null, |inner, _| wrap(inner))
}

pub const WRAPPERS: [fn(Value) -> Value; 2] =
    [|inner| Value::list([inner]), |inner| Value::dict([("a", inner)])];

fn ring() -> Value {
    let ring = Value::dict([("a", Value::list([]))]);
    ring.at("a").push(ring.clone());
    ring
}

#[test]
fn a_clone_is_the_same_object_and_a_deep_copy_is_not() {
    let original = parse(r#"{"a":[1]}"#);
    let (alias, copy) = (original.clone(), original.deep_copy());
    original.at("a").push(2.into());
    original.at("a").set(0, "x".into());
    assert_eq!(alias, parse(r#"{"a":["x",2]}"#));
    assert_eq!(copy, parse(r#"{"a":[1]}"#));
    assert_eq!(alias.id(), original.id());
    assert_ne!(copy.id(), original.id());
}

#[test]
fn a_dict_keeps_its_members_where_they_were_first_put() {
    let dict = parse(r#"{"b":1,"c":2,"a":3}"#);
    dict.set("c", Value::Null);
    assert_eq!(format!("{dict:?}"), r#"{"b": 1, "c": null, "a": 3}"#);
}

#[test]
fn equality_ignores_member_order_and_nothing_else() {
    assert_eq!(parse(r#"{"a":1,"b":[2.0]}"#), parse(r#"{"b":[2.0],"a":1}"#));
    let distinct = r#"[null,true,false,0,1,0.0,-0.0,1.0,"","1",[],[1],[2],[1,1],{},{"a":1},
        {"a":2},{"b":1},{"a":1,"b":1}]"#;
    let [left, right] = [(); 2].map(|()| {
        let Value::List(list) = parse(distinct) else { unreachable!() };
        [list.items(), vec![Value::Other("1".into()), Value::Other("set".into())]].concat()
    });
    for (row, left) in left.iter().enumerate() {
        for (column, right) in right.iter().enumerate() {
            assert_eq!(left == right, row == column, "{left:?} and {right:?}");
        }
    }
}

#[test]
fn a_cycle_is_refused_copied_compared_and_shown() {
    let ring = ring();
    assert_eq!(Reference.canonical(&ring), Err(Error::Cycle));
    assert_eq!(ring.to_json(), Err(Error::Cycle));
    let copy = ring.deep_copy();
    assert_eq!(copy.at("a").at(0).id(), copy.id());
    assert_eq!(copy, ring);
    assert_eq!(format!("{ring:?}"), r#"{"a": [...]}"#);
}

#[test]
fn nesting_is_refused_just_past_the_limit() {
    for wrap in WRAPPERS {
        let body = |levels| Value::dict([("a", nested(levels - 1, wrap))]);
        assert!(Reference.canonical(&body(MAX_DEPTH)).is_ok());
        assert_eq!(Reference.canonical(&body(MAX_DEPTH + 1)), Err(Error::TooDeep));
    }
}

#[test]
fn no_depth_overflows_the_stack() {
    for wrap in WRAPPERS {
        let (deep, mut records) = (nested(30_000, wrap), Records::new());
        Reference.remember(&mut records, "a", "a", &deep).unwrap();
        assert!(records["a"].response == deep);
        assert_eq!(deep.to_json(), Err(Error::TooDeep));
        assert_eq!(format!("{deep:?}").matches(['[', '{']).count(), 32);
    }
}

#[test]
fn a_long_value_is_cut_short_in_a_message() {
    assert_eq!(Value::from("é".repeat(78)).brief(), format!("\"{}\"", "é".repeat(78)));
    assert_eq!(Value::from("é".repeat(79)).brief(), format!("\"{}...", "é".repeat(79)));
    assert_eq!(
        Value::list([true.into(), 1.5.into(), Value::Other("set".into())]).brief(),
        "[true, 1.5, <set>]"
    );
}

#[test]
#[should_panic(expected = "nothing is at Index(1) in [0]")]
fn reading_past_the_end_panics() {
    parse("[0]").at(1);
}

#[test]
fn an_integer_has_one_spelling() {
    assert_eq!(Integer::parse("-0"), Some(Integer::from(0)));
    assert_eq!(Integer::parse("-120").unwrap().to_string(), "-120");
    for text in ["", "-", "01", "+1", "1.0", "1a", "--1"] {
        assert_eq!(Integer::parse(text), None, "{text}");
    }
}

#[test]
fn floats_are_spelled_as_python_spells_them() {
    let spellings = [
        (1e-5, "1e-05"),
        (1e-4, "0.0001"),
        (-1.5e-7, "-1.5e-07"),
        (1e15, "1000000000000000.0"),
        (1e16, "1e+16"),
        (12.5, "12.5"),
        (-0.0, "-0.0"),
        (2_f64.powi(-25), "2.9802322387695312e-08"),
        (2_f64.powi(-44), "5.684341886080802e-14"),
    ];
    for (number, spelling) in spellings {
        assert_eq!(spell_float(number).as_deref(), Some(spelling));
    }
    assert_eq!([f64::NAN, f64::INFINITY].map(spell_float), [None, None]);
}
