//! The values that scripts pass and observe: plain trees that share nothing.
//!
//! In JSON, `None`, booleans, integers, strings and lists are themselves. Any other value is an object with one
//! member, such as `{"tuple": [1, 2]}`.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::value::data::Float;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "snake_case")]
pub enum Value {
    None,
    Bool(bool),
    Int(i64),
    Str(String),
    List(Vec<Value>),
    /// An integer's digits.
    Big(String),
    Float(#[serde(with = "as_text")] Float),
    Bytes(#[serde(with = "as_hex")] Vec<u8>),
    Decimal(String),
    /// The numerator and the denominator.
    Fraction(Vec<Value>),
    Time(Unit, i64),
    Tuple(Vec<Value>),
    Set(Vec<Value>),
    Dict(Vec<(Value, Value)>),
    /// An enum's name, the member's, and the integer or string that it also is, or else `None`.
    Member(String, String, Box<Value>),
    /// A class's name, and the fields.
    Record(String, RecordKind, Vec<(String, Value)>),
    /// What a library's function, such as `iter`, makes of a value.
    Made(String, Box<Value>),
    /// What another iterable gave, and whether it had more.
    Items(Vec<Value>, bool),
    /// The source of a function that gives equal results for equal arguments.
    Function(String),
    /// A stub that tells the script's time.
    Clock(ClockKind),
    /// A stub whose calls are judged. It gives these outcomes in turn, again and again.
    Action(Vec<Value>),
    /// The outcome of an action that raises this error.
    Error(String),
    /// What the call at this index gave: an object, or shared state.
    Earlier(usize),
    /// A value with too many parts to be observed, or one that contains itself.
    TooLarge,
    /// A Rust value, as `Debug` shows it.
    Shown(String),
    /// It is not the same in two runs of the original, so anything that is not empty may stand in its place.
    Varying(()),
    /// In words, something that is not plain data.
    Other(String),
}

/// A date counts days from 1970. The others count microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Date,
    DateTime,
    Utc,
    TimeOfDay,
    Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClockKind {
    Float,
    Int,
    Date,
    DateTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordKind {
    Data,
    /// It equals the tuple of its fields.
    Tuple,
    /// An instance of a step. An answer's need not have the fields.
    Object,
}

pub const SECOND: i64 = 1_000_000;
pub const DAY: i64 = 86_400 * SECOND;

/// The moment so many microseconds after the start of 1970.
pub fn moment(micros: i64) -> Option<DateTime> {
    date(1970, 1, 1).at(0, 0, 0, 0).checked_add(SignedDuration::from_micros(micros)).ok()
}

pub fn day_number(day: Date) -> i64 {
    day.duration_since(date(1970, 1, 1)).as_secs() / 86_400
}

impl Value {
    pub fn float(number: f64) -> Value {
        Value::Float(Float::new(number))
    }

    pub fn text(text: impl Into<String>) -> Value {
        Value::Str(text.into())
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::Str(text) = self { Some(text) } else { None }
    }

    /// The nearest float, if it is a number.
    pub fn number(&self) -> Option<f64> {
        match self {
            Value::Int(number) => Some(*number as f64),
            Value::Float(number) => Some(number.get()),
            Value::Big(digits) | Value::Decimal(digits) => digits.parse().ok(),
            Value::Fraction(parts) => Some(parts.first()?.number()? / parts.get(1)?.number()?),
            _ => None,
        }
    }

    /// How many items or characters it has, if it has any such thing.
    pub fn length(&self) -> Option<usize> {
        match self {
            Value::Str(text) => Some(text.chars().count()),
            Value::Bytes(bytes) => Some(bytes.len()),
            Value::List(items) | Value::Tuple(items) | Value::Set(items) => Some(items.len()),
            Value::Items(items, _) | Value::Action(items) => Some(items.len()),
            Value::Dict(pairs) => Some(pairs.len()),
            _ => None,
        }
    }

    /// The values directly inside it. A dict's keys and values take turns.
    pub fn children(&self) -> Vec<&Value> {
        match self {
            Value::List(items) | Value::Tuple(items) | Value::Set(items) => items.iter().collect(),
            Value::Items(items, _) | Value::Action(items) | Value::Fraction(items) => {
                items.iter().collect()
            }
            Value::Dict(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).collect(),
            Value::Record(_, _, fields) => fields.iter().map(|(_, value)| value).collect(),
            Value::Made(_, inner) => vec![inner],
            _ => Vec::new(),
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Value::List(items) | Value::Tuple(items) | Value::Set(items) => {
                items.iter_mut().collect()
            }
            Value::Items(items, _) | Value::Action(items) | Value::Fraction(items) => {
                items.iter_mut().collect()
            }
            Value::Dict(pairs) => pairs.iter_mut().flat_map(|(key, value)| [key, value]).collect(),
            Value::Record(_, _, fields) => fields.iter_mut().map(|(_, value)| value).collect(),
            Value::Made(_, inner) => vec![inner],
            _ => Vec::new(),
        }
    }

    /// Itself, and every value inside it.
    pub fn parts(&self) -> Vec<&Value> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(&value) = all.get(next) {
            all.extend(value.children());
            next += 1;
        }
        all
    }

    /// Applies `edit` to itself, and then to every value inside it.
    pub fn edit_parts(&mut self, edit: &mut dyn FnMut(&mut Value)) {
        edit(self);
        self.children_mut().into_iter().for_each(|child| child.edit_parts(edit));
    }

    /// Puts `new` wherever `old` is in it.
    pub fn replace(&mut self, old: &Value, new: &Value) {
        match self == old {
            true => *self = new.clone(),
            false => self.children_mut().into_iter().for_each(|child| child.replace(old, new)),
        }
    }

    /// Whether it can be a dict's key, or in a set.
    pub fn is_hashable(&self) -> bool {
        match self {
            Value::List(_) | Value::Dict(_) | Value::Set(_) => false,
            Value::Made(maker, _) => maker == "frozenset",
            Value::Float(number) => !number.get().is_nan(),
            _ => self.children().into_iter().all(Value::is_hashable),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::None => out.serialize_unit(),
            Value::Bool(truth) => out.serialize_bool(*truth),
            Value::Int(number) => out.serialize_i64(*number),
            Value::Str(text) => out.serialize_str(text),
            Value::List(items) => items.serialize(out),
            Value::TooLarge => out.collect_map([("too_large", ())]),
            tagged => Value::serialize(tagged, out),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
        input.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(r#"null, a boolean, an integer, a string, an array or a tagged value such as {"float":"0.5"}"#)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        number.try_into().map(Value::Int).map_err(E::custom)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value, A::Error> {
        Value::deserialize(MapAccessDeserializer::new(map))
    }
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use crate::value::data::Float;

    pub fn serialize<S: Serializer>(number: &Float, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Float, D::Error> {
        String::deserialize(input)?.parse().map(Float::new).map_err(de::Error::custom)
    }
}

mod as_hex {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&hex::encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u8>, D::Error> {
        hex::decode(String::deserialize(input)?).map_err(de::Error::custom)
    }
}
