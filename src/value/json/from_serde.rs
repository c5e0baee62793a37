//! From any `Serialize` type to a value, shaped as `serde_json` would shape it.
//!
//! `serde_json::to_value` will not do: it turns NaN into `null`, so two bodies would get one
//! fingerprint, and it has no limit on depth.

use std::fmt::Display;
use std::sync::Arc;

use serde::ser::{self, Serialize};

use crate::value::{Dict, Error, List, MAX_DEPTH, Value};

impl Value {
    /// The value that `source` would be sent as in JSON.
    ///
    /// # Errors
    /// For NaN and the infinities, a map key that JSON cannot spell, a name used twice in one
    /// object, and nesting past [`MAX_DEPTH`].
    pub fn from_serialize(source: &(impl Serialize + ?Sized)) -> Result<Value, Error> {
        source.serialize(Level::default())
    }
}

impl ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Error::NotJson(format!("this value: {message}"))
    }
}

/// A serializer that knows how deep it is.
#[derive(Clone, Copy, Default)]
struct Level {
    containers: usize,
    /// `Option`s and newtypes leave no trace in JSON, but a chain of them still uses the stack.
    wrappers: usize,
}

impl Level {
    fn inside_container(self) -> Result<Level, Error> {
        Ok(Level { containers: deeper(self.containers, MAX_DEPTH)?, ..self })
    }

    fn inside_wrapper(self) -> Result<Level, Error> {
        const MOST_WRAPPERS: usize = 1024;
        Ok(Level { wrappers: deeper(self.wrappers, MOST_WRAPPERS)?, ..self })
    }

    fn open<T: Default>(self, variant: Option<&'static str>) -> Result<Open<T>, Error> {
        let outer = variant.map_or(Ok(self), |_| self.inside_container())?;
        Ok(Open { inner: outer.inside_container()?, variant, node: T::default(), name: None })
    }
}

fn deeper(depth: usize, limit: usize) -> Result<usize, Error> {
    if depth == limit { Err(Error::TooDeep) } else { Ok(depth + 1) }
}

fn parsed(text: &str) -> Result<Value, Error> {
    text.parse().map_err(|_| Error::NotJson(Value::from(text).brief()))
}

macro_rules! scalars {
    ($($method:ident($($argument:ident: $kind:ty),*) => $value:expr;)*) => {$(
        fn $method(self, $($argument: $kind),*) -> Result<Value, Error> {
            Ok($value)
        }
    )*};
}

macro_rules! containers {
    ($($method:ident($($argument:ident: $kind:ty),*) => $node:ty, $variant:expr;)*) => {$(
        fn $method(self, $($argument: $kind),*) -> Result<Open<$node>, Error> {
            self.open($variant)
        }
    )*};
}

type Name = &'static str;

impl ser::Serializer for Level {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Open<List>;
    type SerializeTuple = Open<List>;
    type SerializeTupleStruct = Open<List>;
    type SerializeTupleVariant = Open<List>;
    type SerializeMap = Open<Dict>;
    type SerializeStruct = Open<Dict>;
    type SerializeStructVariant = Open<Dict>;

    scalars! {
        serialize_bool(truth: bool) => truth.into();
        serialize_i8(number: i8) => i128::from(number).into();
        serialize_i16(number: i16) => i128::from(number).into();
        serialize_i32(number: i32) => number.into();
        serialize_i64(number: i64) => number.into();
        serialize_i128(number: i128) => number.into();
        serialize_u8(number: u8) => i128::from(number).into();
        serialize_u16(number: u16) => i128::from(number).into();
        serialize_u32(number: u32) => i128::from(number).into();
        serialize_u64(number: u64) => i128::from(number).into();
        serialize_u128(number: u128) => parsed(&number.to_string())?;
        serialize_char(character: char) => character.to_string().into();
        serialize_str(text: &str) => text.into();
        serialize_none() => Value::Null;
        serialize_unit() => Value::Null;
        serialize_unit_struct(_name: Name) => Value::Null;
        serialize_unit_variant(_name: Name, _index: u32, variant: Name) => variant.into();
    }

    containers! {
        serialize_seq(_length: Option<usize>) => List, None;
        serialize_tuple(_length: usize) => List, None;
        serialize_tuple_struct(_name: Name, _length: usize) => List, None;
        serialize_tuple_variant(_name: Name, _index: u32, tag: Name, _length: usize) => List, Some(tag);
        serialize_map(_length: Option<usize>) => Dict, None;
        serialize_struct(_name: Name, _length: usize) => Dict, None;
        serialize_struct_variant(_name: Name, _index: u32, tag: Name, _length: usize) => Dict, Some(tag);
    }

    fn serialize_f64(self, number: f64) -> Result<Value, Error> {
        if number.is_finite() { Ok(number.into()) } else { Err(Error::NotJson(number.to_string())) }
    }

    /// `0.1_f32` is sent as `0.1`, not as the `0.10000000149011612` that widening it gives.
    fn serialize_f32(self, number: f32) -> Result<Value, Error> {
        self.serialize_f64(format!("{number:e}").parse().map_err(ser::Error::custom)?)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value, Error> {
        self.collect_seq(bytes)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<Value, Error> {
        inner.serialize(self.inside_wrapper()?)
    }

    fn serialize_newtype_struct<T>(self, _name: Name, inner: &T) -> Result<Value, Error>
    where
        T: Serialize + ?Sized,
    {
        self.serialize_some(inner)
    }

    fn serialize_newtype_variant<T>(
        self,
        _name: Name,
        _index: u32,
        variant: Name,
        inner: &T,
    ) -> Result<Value, Error>
    where
        T: Serialize + ?Sized,
    {
        Ok(Value::dict([(variant, inner.serialize(self.inside_container()?)?)]))
    }
}

/// A list or dict that is being filled.
struct Open<Node> {
    inner: Level,
    variant: Option<Name>,
    node: Node,
    name: Option<Arc<str>>,
}

fn tagged(variant: Option<Name>, value: Value) -> Value {
    match variant {
        Some(variant) => Value::dict([(variant, value)]),
        None => value,
    }
}

macro_rules! list_builders {
    ($($builder:ident::$method:ident),*) => {$(
        impl ser::$builder for Open<List> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
                item.serialize(self.inner).map(|item| self.node.push(item))
            }

            fn end(self) -> Result<Value, Error> {
                Ok(tagged(self.variant, Value::List(self.node)))
            }
        }
    )*};
}

list_builders!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

impl ser::SerializeMap for Open<Dict> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.name = Some(match key.serialize(self.inner)? {
            Value::Str(name) => name,
            Value::Int(number) => number.as_str().into(),
            Value::Bool(truth) => truth.to_string().into(),
            other => return Err(Error::NotJson(format!("{} as a name", other.brief()))),
        });
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let name = self.name.take().expect("serde gives a key before each value");
        if self.node.get(&name).is_some() {
            return Err(Error::NotJson(format!("two members named {}", Value::Str(name).brief())));
        }
        value.serialize(self.inner).map(|value| self.node.insert(name, value))
    }

    fn end(self) -> Result<Value, Error> {
        Ok(tagged(self.variant, Value::Dict(self.node)))
    }
}

/// With `arbitrary_precision` or `raw_value` on anywhere in a build, `serde_json` passes JSON text
/// as a struct whose one field has a name that starts so.
const SERDE_JSON_TEXT: &str = "$serde_json::private::";

macro_rules! struct_builders {
    ($($builder:ident),*) => {$(
        impl ser::$builder for Open<Dict> {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T>(&mut self, name: Name, value: &T) -> Result<(), Error>
            where
                T: Serialize + ?Sized,
            {
                ser::SerializeMap::serialize_entry(self, name, value)
            }

            fn end(self) -> Result<Value, Error> {
                match self.node.members().as_slice() {
                    [(name, Value::Str(text))] if name.starts_with(SERDE_JSON_TEXT) => parsed(text),
                    _ => ser::SerializeMap::end(self),
                }
            }
        }
    )*};
}

struct_builders!(SerializeStruct, SerializeStructVariant);
