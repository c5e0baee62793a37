//! Whole numbers of any size.

use std::fmt;
use std::sync::Arc;

/// A whole number of any size, kept as its digits: 2^64 and 2^64 + 1 must not become one float.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Integer(Arc<str>);

impl Integer {
    /// Reads JSON's spelling of a whole number. As in Python, `-0` is `0`.
    pub fn parse(text: &str) -> Option<Integer> {
        match text.strip_prefix('-').unwrap_or(text).as_bytes() {
            b"0" => Some(Integer::from(0)),
            [b'1'..=b'9', rest @ ..] if rest.iter().all(u8::is_ascii_digit) => {
                Some(Integer(text.into()))
            }
            _ => None,
        }
    }

    /// The decimal digits, after a `-` if the number is negative.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<i128> for Integer {
    fn from(number: i128) -> Self {
        Integer(number.to_string().into())
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
