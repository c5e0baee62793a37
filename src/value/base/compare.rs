//! Equality, which ends on values of any depth and on cycles.

use std::collections::HashSet;

use super::Value;

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        let mut pending = vec![(self.clone(), other.clone())];
        let mut compared = HashSet::new();
        while let Some((left, right)) = pending.pop() {
            let is_repeat = left.id().zip(right.id()).is_some_and(|pair| !compared.insert(pair));
            if !is_repeat && !alike(left, right, &mut pending) {
                return false;
            }
        }
        true
    }
}

impl Eq for Value {}

/// Compares one level, and leaves the pairs inside it in `pending`.
fn alike(left: Value, right: Value, pending: &mut Vec<(Value, Value)>) -> bool {
    match (left, right) {
        (Value::Null, Value::Null) => true,
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::Int(left), Value::Int(right)) => left == right,
        (Value::Float(left), Value::Float(right)) => left.to_bits() == right.to_bits(),
        (Value::Str(left), Value::Str(right)) | (Value::Other(left), Value::Other(right)) => {
            left == right
        }
        (Value::List(left), Value::List(right)) => {
            let (left, right) = (left.items(), right.items());
            let same_length = left.len() == right.len();
            pending.extend(left.into_iter().zip(right));
            same_length
        }
        (Value::Dict(left), Value::Dict(right)) => {
            let left = left.members();
            left.len() == right.members().len()
                && left.into_iter().all(|(name, value)| {
                    right.get(&name).map(|twin| pending.push((value, twin))).is_some()
                })
        }
        _ => false,
    }
}
