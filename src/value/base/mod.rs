//! The value that bodies and responses are made of. It behaves as a Python value does.

mod compare;
mod copy;
mod debug;
mod error;
mod float;
mod integer;
mod nodes;

use std::sync::Arc;

pub use error::{Error, MAX_DEPTH};
pub use float::spell_float;
pub use integer::Integer;
pub use nodes::{Dict, List};

/// Anything that a caller might pass to one of the eight steps, JSON or not.
///
/// As in Python, `clone` gives another name for the *same* list or dict, and a dict keeps its
/// members in the order they were added. [`Value::deep_copy`] gives one that shares nothing.
/// Equality ignores member order and tells `true`, `1` and `1.0` apart, as it does `0.0` and `-0.0`.
#[derive(Clone)]
pub enum Value {
    /// JSON's `null`, Python's `None`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number of any size.
    Int(Integer),
    /// A float, which may be NaN or infinite.
    Float(f64),
    /// Text.
    Str(Arc<str>),
    /// A list, shared between its clones.
    List(List),
    /// A dict with text for names, shared between its clones.
    Dict(Dict),
    /// Something that JSON cannot hold, known only by its type's name, such as `"set"`.
    Other(Arc<str>),
}

/// What [`Value::at`] and [`Value::set`] take: an index into a list, or a name in a dict.
#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    /// A position in a list.
    Index(usize),
    /// A member of a dict.
    Name(&'a str),
}

impl Value {
    /// A new list.
    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(items.into_iter().collect())
    }

    /// A new dict, with its members in the order given.
    pub fn dict<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
        Value::Dict(members.into_iter().collect())
    }

    /// The text, if this is text.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    /// Python's `value[place]`: the item or member itself, not a copy.
    ///
    /// # Panics
    /// If nothing is there.
    #[track_caller]
    pub fn at<'a>(&self, place: impl Into<Place<'a>>) -> Value {
        let place = place.into();
        let found = match (self, place) {
            (Value::List(list), Place::Index(index)) => list.get(index),
            (Value::Dict(dict), Place::Name(name)) => dict.get(name),
            _ => None,
        };
        let Some(found) = found else { panic!("nothing is at {place:?} in {}", self.brief()) };
        found
    }

    /// Python's `value[place] = new`.
    ///
    /// # Panics
    /// Unless this is a dict given a name, or a list given one of its indexes.
    #[track_caller]
    pub fn set<'a>(&self, place: impl Into<Place<'a>>, new: Value) {
        match (self, place.into()) {
            (Value::List(list), Place::Index(index)) => list.set(index, new),
            (Value::Dict(dict), Place::Name(name)) => dict.insert(name, new),
            (_, place) => panic!("cannot set {place:?} in {}", self.brief()),
        }
    }

    /// Python's `value.append(item)`.
    ///
    /// # Panics
    /// If this is not a list.
    #[track_caller]
    pub fn push(&self, item: Value) {
        let Value::List(list) = self else { panic!("cannot push onto {}", self.brief()) };
        list.push(item);
    }

    /// For a list or dict, a number that its clones share and nothing else alive has.
    pub fn id(&self) -> Option<usize> {
        match self {
            Value::List(list) => Some(list.id()),
            Value::Dict(dict) => Some(dict.id()),
            _ => None,
        }
    }
}

macro_rules! conversions {
    ($($from:ty => $to:ty: $convert:expr;)*) => {$(
        impl<'a> From<$from> for $to {
            fn from(from: $from) -> Self {
                $convert(from)
            }
        }
    )*};
}

conversions! {
    bool => Value: Value::Bool;
    f64 => Value: Value::Float;
    i32 => Value: |number| Value::Int(Integer::from(i128::from(number)));
    i64 => Value: |number| Value::Int(Integer::from(i128::from(number)));
    i128 => Value: |number| Value::Int(Integer::from(number));
    &'a str => Value: |text| Value::Str(Arc::from(text));
    String => Value: |text| Value::Str(Arc::from(text));
    usize => Place<'a>: Place::Index;
    &'a str => Place<'a>: Place::Name;
}
