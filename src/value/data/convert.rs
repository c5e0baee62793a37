//! Between data and the values that an answer works on.

use super::Data;
use crate::value::{Integer, Value};

/// Deeper than any law nests a value, and shallow enough for `from_json` to read.
pub const DEEPEST_OBSERVED: usize = 110;

/// A new value, which shares nothing with any other.
pub fn build(data: &Data) -> Value {
    build_inside(data, &mut Vec::new())
}

fn build_inside(data: &Data, above: &mut Vec<Value>) -> Value {
    let container = match data {
        Data::Null => return Value::Null,
        Data::Bool(truth) => return Value::Bool(*truth),
        Data::Int(digits) => return Value::Int(Integer::parse(digits).expect("checked when read")),
        Data::Float(number) => return Value::Float(number.get()),
        Data::Str(text) => return text.as_str().into(),
        Data::Other(kind) => return Value::Other(kind.as_str().into()),
        Data::Cycle(levels) => return above[above.len() - 1 - levels].clone(),
        Data::List(_) | Data::Twice(_) => Value::list([]),
        Data::Dict(_) => Value::dict([]),
    };
    above.push(container.clone());
    match data {
        Data::List(items) => {
            items.iter().for_each(|item| container.push(build_inside(item, above)))
        }
        Data::Twice(item) => {
            let item = build_inside(item, above);
            container.push(item.clone());
            container.push(item);
        }
        Data::Dict(members) => {
            for (name, value) in members {
                container.set(name.as_str(), build_inside(value, above));
            }
        }
        _ => {}
    }
    above.pop();
    container
}

/// What a value is now.
pub fn data_of(value: &Value) -> Data {
    snapshot(value, &mut Vec::new())
}

fn snapshot(value: &Value, above: &mut Vec<Option<usize>>) -> Data {
    if let Some(levels) = above.iter().rev().position(|id| *id == value.id()) {
        return Data::Cycle(levels);
    }
    if above.len() == DEEPEST_OBSERVED {
        return Data::Other("too deep".to_owned());
    }
    above.push(value.id());
    let data = match value {
        Value::Null => Data::Null,
        Value::Bool(truth) => Data::Bool(*truth),
        Value::Int(number) => Data::Int(number.as_str().to_owned()),
        Value::Float(number) => Data::float(*number),
        Value::Str(text) => Data::text(&**text),
        Value::Other(kind) => Data::Other(kind.to_string()),
        Value::List(list) => {
            Data::List(list.items().iter().map(|item| snapshot(item, above)).collect())
        }
        Value::Dict(dict) => {
            let members = dict.members().into_iter();
            Data::Dict(
                members.map(|(name, value)| (name.to_string(), snapshot(&value, above))).collect(),
            )
        }
    };
    above.pop();
    data
}
