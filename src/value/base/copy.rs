//! Python's `copy.deepcopy`.

use std::collections::HashMap;

use super::Value;

impl Value {
    /// A value equal to this one that shares no list or dict with it, at any depth.
    pub fn deep_copy(&self) -> Value {
        let mut copier = Copier::default();
        let root = copier.twin_of(self);
        while let Some((original, twin)) = copier.unfilled.pop() {
            match original {
                Value::List(list) => {
                    list.items().iter().for_each(|item| twin.push(copier.twin_of(item)));
                }
                Value::Dict(dict) => {
                    for (name, value) in dict.members() {
                        twin.set(&*name, copier.twin_of(&value));
                    }
                }
                _ => unreachable!("only lists and dicts wait to be filled"),
            }
        }
        root
    }
}

/// Works from a queue, and copies each container once, so that depth and cycles are harmless.
#[derive(Default)]
struct Copier {
    twins: HashMap<Option<usize>, Value>,
    unfilled: Vec<(Value, Value)>,
}

impl Copier {
    fn twin_of(&mut self, original: &Value) -> Value {
        let empty = match original {
            Value::List(_) => Value::list([]),
            Value::Dict(_) => Value::dict([]),
            leaf => return leaf.clone(),
        };
        let twin = self.twins.entry(original.id()).or_insert_with(|| {
            self.unfilled.push((original.clone(), empty.clone()));
            empty
        });
        twin.clone()
    }
}
