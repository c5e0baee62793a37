use std::collections::BTreeMap;

use samekey::lab::Value;
use samekey::{Error, MAX_DEPTH, canonical};
use serde::Serialize;
use serde_json::json;

use crate::value::parse;

#[derive(Serialize)]
enum Shape {
    Unit,
    Newtype(u8),
    Tuple(i8, u16),
    Struct { one: char },
}

#[derive(Serialize)]
struct Unit;

#[derive(Serialize)]
struct Pair(i16, u32);

#[derive(Serialize)]
struct Bytes(#[serde(serialize_with = "as_bytes")] [u8; 2]);

fn as_bytes<S: serde::Serializer>(bytes: &[u8; 2], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bytes(bytes)
}

#[test]
fn every_shape_is_the_value_that_serde_json_would_send() {
    let shapes = [Shape::Unit, Shape::Newtype(1), Shape::Tuple(-2, 3), Shape::Struct { one: 'é' }];
    let numbers = (0.1_f32, 1.0_f64, -1_i32, i64::MIN, u64::MAX, i128::MIN, u128::MAX);
    let maps = (BTreeMap::from([(1, "a")]), BTreeMap::from([(true, ())]));
    let source = (shapes, numbers, maps, Unit, Pair(1, 2), Bytes([1, 2]), Some(false), None::<u8>);
    let sent = serde_json::to_string(&source).unwrap();
    assert_eq!(Value::from_serialize(&source), Ok(parse(&sent)));
}

#[test]
fn what_serde_json_would_turn_into_null_is_an_error() {
    let refusal = |found: &str| Err(Error::NotJson(found.to_owned()));
    assert_eq!(canonical(&BTreeMap::from([("a", [f64::NAN])])), refusal("NaN"));
    assert_eq!(Value::from_serialize(&f32::INFINITY).map(|_| String::new()), refusal("inf"));
    assert_eq!(canonical(&BTreeMap::from([([1], 1)])), refusal("[1] as a name"));
}

#[test]
fn a_name_used_twice_is_an_error() {
    #[derive(Serialize)]
    struct Clash {
        a: u8,
        #[serde(flatten)]
        rest: BTreeMap<&'static str, u8>,
    }

    let clash = Clash { a: 1, rest: BTreeMap::from([("a", 2)]) };
    assert_eq!(canonical(&clash), Err(Error::NotJson("two members named \"a\"".to_owned())));
}

#[test]
fn a_types_own_error_is_passed_on() {
    let (cell, message) = (std::cell::RefCell::new(1), "this value: already mutably borrowed");
    let _held = cell.borrow_mut();
    assert_eq!(canonical(&cell), Err(Error::NotJson(message.to_owned())));
}

#[test]
fn a_number_from_a_build_with_arbitrary_precision_is_a_number() {
    #[derive(Serialize)]
    struct Number {
        #[serde(rename = "$serde_json::private::Number")]
        text: &'static str,
    }

    assert_eq!(Value::from_serialize(&Number { text: "12" }), Ok(12.into()));
    let lookalike = json!({"$serde_json::private::Number": "12"});
    assert_eq!(canonical(&lookalike), Ok(lookalike.to_string()));
}

#[test]
fn nesting_is_refused_just_past_the_limit() {
    #[derive(Serialize)]
    enum Tree {
        Leaf,
        Newtype(Box<Tree>),
        Struct { inner: Box<Tree> },
    }

    let depth = |steps: usize, wrap: fn(Box<Tree>) -> Tree| {
        Value::from_serialize(&(0..steps).fold(Tree::Leaf, |inner, _| wrap(inner.into()))).map(drop)
    };
    assert_eq!(depth(MAX_DEPTH, Tree::Newtype), Ok(()));
    assert_eq!(depth(MAX_DEPTH + 1, Tree::Newtype), Err(Error::TooDeep));
    assert_eq!(depth(MAX_DEPTH / 2, |inner| Tree::Struct { inner }), Ok(()));
    assert_eq!(depth(MAX_DEPTH / 2 + 1, |inner| Tree::Struct { inner }), Err(Error::TooDeep));
}

#[test]
fn a_type_that_holds_itself_is_an_error() {
    struct Endless;

    impl Serialize for Endless {
        fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            out.serialize_some(self)
        }
    }

    assert_eq!(canonical(&Endless), Err(Error::TooDeep));
}
