//! How keys are made. Keys are for ever, so nothing here may change what a row's key is.

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::cell::CANONICAL;
use super::number::Decimal;
use super::time::Clock;
use super::{Cell, RuleError, folded};
use crate::value::Value;

/// Which fields make a fact, and how their values are read.
///
/// A name finds its column in any letter case, and stands in the key as it is spelled here.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// Sorted, as in the canonical text.
    pub(crate) fields: Vec<String>,
    pub(crate) kinds: Vec<(String, Kind)>,
    pub(crate) clock: Clock,
    pub(crate) trims: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    AsItCame,
    Number,
    Time,
}

impl Recipe {
    /// A key of these fields, each taken as it comes.
    pub fn new<S: Into<String>>(fields: impl IntoIterator<Item = S>) -> Recipe {
        let mut fields: Vec<String> = fields.into_iter().map(Into::into).collect();
        fields.sort();
        fields.dedup();
        Recipe { fields, kinds: Vec::new(), clock: Clock::default(), trims: false }
    }

    /// Reads this column by exact decimal value, so that `3`, `3.0` and `03` are one.
    pub fn number(mut self, column: &str) -> Recipe {
        self.kinds.push((column.to_owned(), Kind::Number));
        self
    }

    /// Reads this column as an instant. ISO 8601 needs no format.
    pub fn time(mut self, column: &str) -> Recipe {
        self.kinds.push((column.to_owned(), Kind::Time));
        self
    }

    /// Takes the white space off both ends of every text.
    pub fn trim(self) -> Recipe {
        Recipe { trims: true, ..self }
    }

    /// Also reads times in this `strftime` format, or in `unix`, `unix-ms` or `unix-us`.
    pub fn time_format(mut self, format: &str) -> Recipe {
        self.clock.formats.push(format.to_owned());
        self
    }

    /// The zone of times that name no offset, such as `Europe/Oslo` or `+01:00`. The default is UTC.
    ///
    /// # Errors
    /// If no zone has that name.
    pub fn timezone(mut self, name: &str) -> Result<Recipe, RuleError> {
        self.clock.set_zone(name).map(|()| self)
    }

    /// A row's key: 64 hex digits.
    ///
    /// # Errors
    /// If the row is no object, lacks a field, or holds a time or number that cannot be read.
    pub fn key(&self, row: &(impl Serialize + ?Sized)) -> Result<String, RuleError> {
        self.key_of(&Value::from_serialize(row).map_err(|error| RuleError(error.to_string()))?)
    }

    pub(crate) fn key_of(&self, row: &Value) -> Result<String, RuleError> {
        let mut text = KeyText::new(self);
        for (index, field) in self.fields.iter().enumerate() {
            let value = member(row, field)
                .ok_or_else(|| RuleError(format!("the row has no field {field:?}")))?;
            let kind = self.kind(field);
            let cell = self
                .normalise(kind, Cell::of(&value)?)
                .map_err(|cause| RuleError(format!("{field}: {cause}")))?;
            text.add(index, kind, &cell);
        }
        Ok(hex::encode(text.finish()))
    }

    pub(crate) fn kind(&self, column: &str) -> Kind {
        let named = || self.kinds.iter();
        let in_any_case = || named().find(|(name, _)| folded(name) == folded(column));
        named()
            .find(|(name, _)| name == column)
            .or_else(in_any_case)
            .map_or(Kind::AsItCame, |(_, kind)| *kind)
    }

    /// A blank is no time and no number, and stays as it is.
    #[inline]
    pub(crate) fn normalise<'a>(&self, kind: Kind, cell: Cell<'a>) -> Result<Cell<'a>, String> {
        let cell = match cell {
            Cell::Text(text) if self.trims && text.trim() != text => {
                Cell::Text(text.trim().to_owned().into())
            }
            cell => cell,
        };
        let normal = match kind {
            Kind::AsItCame => return Ok(cell),
            _ if cell.is_blank() => return Ok(cell),
            Kind::Number => Decimal::parse(cell.text())
                .map(|number| Some(Cell::Json(number.to_string().into())))
                .ok_or_else(|| match cell.text().contains(|next: char| next.is_ascii_digit()) {
                    true => "is no number; write one as -1234.5 is written, with no separators"
                        .to_owned(),
                    false => "is no number; leave the cell blank where there is none".to_owned(),
                }),
            Kind::Time
                if matches!(cell, Cell::Text(_)) && self.clock.leaves_as_it_is(cell.text()) =>
            {
                return Ok(cell);
            }
            Kind::Time => self.clock.normalise(cell.text()).map(|time| {
                (cell != Cell::Text(time.as_ref().into()))
                    .then(|| Cell::Text(time.into_owned().into()))
            }),
        };
        match normal {
            Ok(changed) => Ok(changed.unwrap_or(cell)),
            Err(cause) => Err(format!("{} {cause}", cell.brief())),
        }
    }
}

pub fn member(row: &Value, name: &str) -> Option<Value> {
    let Value::Dict(row) = row else { return None };
    row.get(name).or_else(|| {
        row.members()
            .into_iter()
            .find(|(own, _)| folded(own) == folded(name))
            .map(|(_, value)| value)
    })
}

/// The canonical text of a key's fields, written without building the object. One serves for many rows.
pub struct KeyText {
    /// What stands before each field's value.
    openings: Vec<String>,
    text: String,
}

impl KeyText {
    pub fn new(recipe: &Recipe) -> KeyText {
        let opening = |(index, field): (usize, &String)| {
            let mut opening = if index == 0 { "" } else { "," }.to_owned();
            CANONICAL.quote(field, &mut opening);
            opening + ":"
        };
        let openings = recipe.fields.iter().enumerate().map(opening).collect();
        KeyText { openings, text: "{".to_owned() }
    }

    /// Adds a normalised field. Fields must come in the recipe's order, and index 0 starts a new text.
    #[inline]
    pub fn add(&mut self, index: usize, kind: Kind, cell: &Cell) {
        let out = &mut self.text;
        if index == 0 {
            out.truncate("{".len());
        }
        out.push_str(&self.openings[index]);
        match (cell, kind) {
            (Cell::Null, _) => out.push_str("null"),
            (Cell::Text(text), _) => CANONICAL.quote(text, out),
            (Cell::Json(number), Kind::Number) => {
                out.extend(Decimal::parse(number).map(|number| number.in_key()))
            }
            (Cell::Json(json), _) => {
                out.extend(json.parse().ok().and_then(|value| CANONICAL.text(&value).ok()))
            }
        }
    }

    pub fn finish(&mut self) -> [u8; 32] {
        self.text.push('}');
        Sha256::digest(&self.text).into()
    }
}
