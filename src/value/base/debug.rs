//! How a value looks in a message.

use std::fmt::{self, Debug, Formatter};

use super::Value;

const DEEPEST_SHOWN: usize = 32;
const LONGEST_BRIEF: usize = 80;

impl Value {
    /// The start of the `Debug` form, short enough for an error message.
    pub fn brief(&self) -> String {
        let mut text = format!("{self:?}");
        if let Some((cut, _)) = text.char_indices().nth(LONGEST_BRIEF) {
            text.replace_range(cut.., "...");
        }
        text
    }
}

impl Debug for Value {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Inside { value: self, ancestors: &[] }.fmt(out)
    }
}

struct Inside<'a> {
    value: &'a Value,
    ancestors: &'a [Option<usize>],
}

impl Debug for Inside<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.ancestors.len() == DEEPEST_SHOWN || self.ancestors.contains(&self.value.id()) {
            return out.write_str("...");
        }
        let ancestors = &[self.ancestors, &[self.value.id()]].concat();
        match self.value {
            Value::Null => out.write_str("null"),
            Value::Bool(truth) => write!(out, "{truth}"),
            Value::Int(number) => write!(out, "{number}"),
            Value::Float(number) => write!(out, "{number:?}"),
            Value::Str(text) => write!(out, "{text:?}"),
            Value::Other(kind) => write!(out, "<{kind}>"),
            Value::List(list) => {
                let items = list.items();
                out.debug_list()
                    .entries(items.iter().map(|value| Inside { value, ancestors }))
                    .finish()
            }
            Value::Dict(dict) => {
                let members = dict.members();
                let inside =
                    members.iter().map(|(name, value)| (name, Inside { value, ancestors }));
                out.debug_map().entries(inside).finish()
            }
        }
    }
}
