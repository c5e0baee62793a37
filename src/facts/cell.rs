//! One value of a row.

use std::borrow::Cow;

use super::RuleError;
use crate::value::Value;
use crate::value::json::Dumps;

pub const CANONICAL: Dumps = Dumps { sort_keys: true, ensure_ascii: false };

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    Null,
    Text(Cow<'a, str>),
    /// A number, a boolean, an array or an object, as its source spelled it.
    Json(Cow<'a, str>),
}

impl Cell<'_> {
    pub fn of(value: &Value) -> Result<Cell<'_>, RuleError> {
        Ok(match value {
            Value::Null => Cell::Null,
            Value::Str(text) => Cell::Text(Cow::Borrowed(text)),
            _ => Cell::Json(
                CANONICAL.text(value).map_err(|error| RuleError(error.to_string()))?.into(),
            ),
        })
    }

    /// Empty for null.
    pub fn text(&self) -> &str {
        match self {
            Cell::Null => "",
            Cell::Text(text) | Cell::Json(text) => text,
        }
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        let text = self.text();
        !text.as_bytes().first().is_some_and(u8::is_ascii_graphic)
            && text.chars().all(char::is_whitespace)
    }

    /// Short enough for a message.
    pub fn brief(&self) -> String {
        Value::from(self.text()).brief()
    }
}
