//! The literals in a crate: those in its code are constants, and those in its tests and doc examples are examples.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::Lit;

use crate::labs::own::reading::Constants;
use crate::labs::own::value::Value;

const LONGEST: usize = 200;
/// Of each kind.
const MOST: usize = 120;

#[derive(Default)]
pub struct Examples {
    /// By the word before the brackets that they are in, such as a function's name.
    by_word: BTreeMap<String, Vec<Value>>,
    all: Vec<Value>,
}

impl Examples {
    pub fn read(&mut self, text: &str) {
        let docs = text
            .lines()
            .map(str::trim_start)
            .filter_map(|line| line.strip_prefix("///").or(line.strip_prefix("//!")));
        let docs = Vec::from_iter(docs).join("\n");
        for code in docs.split("```").skip(1).step_by(2).chain([text]) {
            each_literal(code.parse().unwrap_or_default(), "", &mut |word, value| {
                self.by_word.entry(word.to_owned()).or_default().push(value.clone());
                self.all.push(value);
            });
        }
    }

    /// Those that the function is called with or, if they are few, any. Text is given as bytes too.
    pub fn of(&self, function: &str) -> Vec<Value> {
        let own = self.by_word.get(function).map_or(&[][..], Vec::as_slice);
        let is_short =
            |value: &&Value| value.as_str().is_none_or(|text| text.matches(' ').count() < 3);
        let others = self.all.iter().filter(is_short).filter(|_| own.len() < 12);
        let mut seen = std::collections::HashSet::new();
        let all = Vec::from_iter(own.iter().chain(others).filter(|value| seen.insert(*value)));
        let sample = all.iter().step_by(all.len().div_ceil(MOST / 2).max(1));
        let twin = |value: &Value| match value {
            Value::Str(text) => Some(Value::Bytes(text.clone().into_bytes())),
            Value::Bytes(bytes) => str::from_utf8(bytes).ok().map(Value::text),
            _ => None,
        };
        sample.flat_map(|value| [Some((*value).clone()), twin(value)]).flatten().collect()
    }
}

/// The first of these pieces of code matter most.
pub fn constants<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Constants {
    let (mut found, mut seen) =
        (Constants { has_unicode: true, ..Constants::default() }, BTreeSet::new());
    for code in pieces {
        found.has_nan |=
            ["is_nan", "is_finite", "is_infinite"].iter().any(|word| code.contains(word));
        each_literal(code.parse().unwrap_or_default(), "", &mut |word, value| {
            let is_message = ["panic", "expect", "unreachable", "bail", "assert"]
                .iter()
                .any(|own| word.starts_with(own));
            match value {
                _ if !seen.insert(format!("{value:?}")) => {}
                Value::Int(number) if found.integers.len() < MOST => found.integers.push(number),
                Value::Float(number) => found.floats.push(number.get()),
                _ if is_message || found.texts.len() >= MOST => {}
                Value::Str(text) => found.texts.push(text),
                Value::Bytes(bytes) => found.texts.extend(String::from_utf8(bytes)),
                _ => {}
            }
        });
    }
    found
}

/// Attributes, and so doc comments, are left out.
fn each_literal(tokens: TokenStream, outer: &str, take: &mut dyn FnMut(&str, Value)) {
    let (mut word, mut is_attribute) = (outer.to_owned(), false);
    for token in tokens {
        match token {
            TokenTree::Group(group) if !std::mem::take(&mut is_attribute) => {
                each_literal(group.stream(), &word, take)
            }
            TokenTree::Ident(own) => word = own.to_string(),
            TokenTree::Punct(sign) if sign.as_char() == '#' => is_attribute = true,
            TokenTree::Punct(sign) if sign.as_char() != '!' => outer.clone_into(&mut word),
            TokenTree::Literal(own) => {
                let values = match Lit::new(own) {
                    Lit::Str(text) => vec![Value::Str(text.value())],
                    Lit::ByteStr(bytes) => vec![Value::Bytes(bytes.value())],
                    Lit::Char(own) => vec![Value::text(own.value())],
                    Lit::Byte(own) => {
                        vec![Value::Bytes(vec![own.value()]), Value::Int(own.value().into())]
                    }
                    Lit::Int(own) => Vec::from_iter(
                        own.base10_parse().ok().filter(|it| *it < 1 << 60).map(Value::Int),
                    ),
                    Lit::Float(own) => Vec::from_iter(own.base10_parse().map(Value::float)),
                    _ => Vec::new(),
                };
                values
                    .into_iter()
                    .filter(|it| it.length().unwrap_or(0) <= LONGEST)
                    .for_each(|value| take(outer, value));
            }
            _ => {}
        }
    }
}
