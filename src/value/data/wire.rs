//! The JSON form of data. Numbers travel as text and dicts as pairs, so that no JSON library on the
//! way can merge `1` with `1.0` or reorder members.

use std::fmt;

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Data;
use crate::value::Integer;

/// A dict takes three levels of JSON, and the laws nest up to a hundred dicts.
const DEEPEST_JSON: usize = 400;

/// Reads a witness or a message, which may be nested deeper than `serde_json` allows by default.
pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    if nesting(json) > DEEPEST_JSON {
        return Err(de::Error::custom(format!("nested more than {DEEPEST_JSON} levels deep")));
    }
    let mut reader = serde_json::Deserializer::from_slice(json);
    reader.disable_recursion_limit();
    let read = T::deserialize(&mut reader)?;
    reader.end().map(|()| read)
}

fn nesting(json: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0_usize, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (in_string, byte) {
            (_, b'"') => in_string = !in_string,
            (true, b'\\') => drop(bytes.next()),
            (false, b'[' | b'{') => depth += 1,
            (false, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Data::Null => out.serialize_unit(),
            Data::Bool(truth) => out.serialize_bool(*truth),
            Data::Str(text) => out.serialize_str(text),
            Data::List(items) => items.serialize(out),
            Data::Int(digits) => tagged(out, "int", digits),
            Data::Float(number) => tagged(out, "float", &number.to_string()),
            Data::Dict(members) => tagged(out, "dict", members),
            Data::Twice(item) => tagged(out, "twice", item),
            Data::Cycle(levels) => tagged(out, "cycle", levels),
            Data::Other(kind) => tagged(out, "other", kind),
        }
    }
}

fn tagged<S: Serializer>(out: S, tag: &str, content: &impl Serialize) -> Result<S::Ok, S::Error> {
    let mut map = out.serialize_map(Some(1))?;
    map.serialize_entry(tag, content)?;
    map.end()
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Data, D::Error> {
        input.deserialize_any(DataVisitor)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tag {
    Int,
    Float,
    Dict,
    Twice,
    Cycle,
    Other,
}

struct DataVisitor;

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(
            r#"null, a boolean, a string, an array or a tagged value such as {"int":"1"}"#,
        )
    }

    fn visit_unit<E>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Data, E> {
        Ok(Data::Bool(truth))
    }

    fn visit_str<E>(self, text: &str) -> Result<Data, E> {
        Ok(Data::text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Data, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Data::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Data, A::Error> {
        let not_a = |kind: &str| de::Error::custom(format!("the text under `{kind}` is no {kind}"));
        match map.next_key()?.ok_or_else(|| de::Error::invalid_length(0, &self))? {
            Tag::Int => Integer::parse(&map.next_value::<String>()?)
                .map(Data::int)
                .ok_or_else(|| not_a("int")),
            Tag::Float => {
                map.next_value::<String>()?.parse().map(Data::float).map_err(|_| not_a("float"))
            }
            Tag::Dict => map.next_value().map(Data::Dict),
            Tag::Twice => map.next_value().map(Data::Twice),
            Tag::Cycle => map.next_value().map(Data::Cycle),
            Tag::Other => map.next_value().map(Data::Other),
        }
    }
}
