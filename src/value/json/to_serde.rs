//! From a value to a `serde_json::Value`.

use serde_json::{Number, Value as Json};

use super::ancestors::Ancestors;
use crate::value::{Error, Value};

impl Value {
    /// This value as `serde_json` holds it.
    ///
    /// # Errors
    /// For whatever JSON cannot hold, for nesting past [`MAX_DEPTH`](crate::MAX_DEPTH), and for an
    /// integer beyond 64 bits, which `serde_json` would round.
    pub fn to_json(&self) -> Result<Json, Error> {
        convert(self, &mut Ancestors::default())
    }
}

fn convert(value: &Value, above: &mut Ancestors) -> Result<Json, Error> {
    let not_json = || Error::NotJson(value.brief());
    match value {
        Value::Null => Ok(Json::Null),
        Value::Bool(truth) => Ok(Json::Bool(*truth)),
        Value::Int(number) => {
            let exact = number.as_str().parse().ok().and_then(Number::from_i128);
            let too_big = || Error::NotJson(format!("{} in 64 bits", value.brief()));
            exact.map(Json::Number).ok_or_else(too_big)
        }
        Value::Float(number) => Number::from_f64(*number).map(Json::Number).ok_or_else(not_json),
        Value::Str(text) => Ok(Json::from(&**text)),
        Value::Other(_) => Err(not_json()),
        Value::List(list) => above
            .inside(value, |above| list.items().iter().map(|item| convert(item, above)).collect()),
        Value::Dict(dict) => above.inside(value, |above| {
            let members = dict.members().into_iter();
            members.map(|(name, member)| Ok((name.to_string(), convert(&member, above)?))).collect()
        }),
    }
}
