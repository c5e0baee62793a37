//! In which ways one JSON text differs from another, so that a fault in spacing does not also cost
//! the marks for order.

use crate::labs::common::value::DEEPEST;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// Not JSON, or with members, items or containers added or lost.
    Structure,
    Spacing,
    MemberOrder,
    ItemOrder,
    /// A string or a name is changed, or escaped in another way.
    Text,
    /// A number, `true`, `false` or `null` is changed.
    Scalar,
    /// The same float, still spelled as a float, but not as Python spells it.
    FloatSpelling,
}

pub fn differences(expected: &str, observed: &str) -> Vec<Difference> {
    let (Some((expected, _)), Some((observed, spaced))) = (read(expected), read(observed)) else {
        return vec![Difference::Structure];
    };
    let mut found = if spaced { vec![Difference::Spacing] } else { Vec::new() };
    compare(&expected, &observed, &mut found);
    found
}

/// A JSON value with its strings and numbers as they were spelled.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Shape<'a> {
    Token(&'a str),
    List(Vec<Shape<'a>>),
    Dict(Vec<(&'a str, Shape<'a>)>),
}

fn compare(expected: &Shape, observed: &Shape, found: &mut Vec<Difference>) {
    match (expected, observed) {
        _ if expected == observed => {}
        (Shape::Token(left), Shape::Token(right)) => found.push(token_difference(left, right)),
        (Shape::List(left), Shape::List(right)) if left.len() == right.len() => {
            if sorted(left) == sorted(right) {
                return found.push(Difference::ItemOrder);
            }
            left.iter().zip(right).for_each(|(left, right)| compare(left, right, found));
        }
        (Shape::Dict(left), Shape::Dict(right)) if left.len() == right.len() => {
            let decoded = |name: &str| serde_json::from_str::<String>(name).ok();
            for ((name, value), beside) in left.iter().zip(right) {
                let wanted = decoded(name);
                let twin = [beside].into_iter().chain(right).find(|twin| decoded(twin.0) == wanted);
                let Some(twin) = twin else { return found.push(Difference::Text) };
                found.extend((twin.0 != beside.0).then_some(Difference::MemberOrder));
                found.extend((twin.0 != *name).then_some(Difference::Text));
                compare(value, &twin.1, found);
            }
        }
        _ => found.push(Difference::Structure),
    }
}

fn sorted<'a>(items: &'a [Shape<'a>]) -> Vec<&'a Shape<'a>> {
    let mut items: Vec<_> = items.iter().collect();
    items.sort();
    items
}

fn token_difference(expected: &str, observed: &str) -> Difference {
    let float = |token: &str| {
        serde_json::from_str::<serde::de::IgnoredAny>(token).ok()?;
        token.contains(['.', 'e', 'E']).then(|| token.parse().ok().map(f64::to_bits))?
    };
    if expected.starts_with('"') {
        Difference::Text
    } else if float(expected).is_some() && float(expected) == float(observed) {
        Difference::FloatSpelling
    } else {
        Difference::Scalar
    }
}

/// The shape of `text`, and whether it has white space between tokens.
fn read(text: &str) -> Option<(Shape<'_>, bool)> {
    let mut reader = Reader { rest: text, spaced: false };
    let shape = reader.shape(0)?;
    reader.token().is_none().then_some((shape, reader.spaced))
}

struct Reader<'a> {
    rest: &'a str,
    spaced: bool,
}

impl<'a> Reader<'a> {
    fn shape(&mut self, depth: usize) -> Option<Shape<'a>> {
        match self.token().filter(|_| depth <= DEEPEST)? {
            "[" => self.until("]", |reader| reader.shape(depth + 1)).map(Shape::List),
            "{" => {
                let member = |reader: &mut Self| {
                    let name = reader.token().filter(|name| name.starts_with('"'))?;
                    reader.token().filter(|colon| *colon == ":")?;
                    Some((name, reader.shape(depth + 1)?))
                };
                self.until("}", member).map(Shape::Dict)
            }
            "]" | "}" | "," | ":" => None,
            token => Some(Shape::Token(token)),
        }
    }

    fn until<T>(&mut self, close: &str, part: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        if self.rest.trim_start().starts_with(close) {
            return self.token().map(|_| Vec::new());
        }
        let mut parts = Vec::new();
        loop {
            parts.push(part(self)?);
            match self.token()? {
                "," => {}
                token => return (token == close).then_some(parts),
            }
        }
    }

    fn token(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        self.spaced |= text.len() != self.rest.len();
        let ends_word = |next: char| "[]{},:\"".contains(next) || next.is_whitespace();
        let length = match text.chars().next()? {
            '"' => string_length(text),
            first if ends_word(first) => 1,
            _ => text.find(ends_word).unwrap_or(text.len()),
        };
        self.rest = &text[length..];
        Some(&text[..length])
    }
}

fn string_length(text: &str) -> usize {
    let mut escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    };
    text.bytes().skip(1).position(closes).map_or(text.len(), |inside| inside + 2)
}
