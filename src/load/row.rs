//! A row packed into one string, and the columns that its cells are numbered by.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::facts::{Cell, Kind, Recipe, folded};
use crate::value::Value;

pub const KEY_COLUMN: &str = "fact_key";
/// Below what SQLite and PostgreSQL allow.
const MOST_COLUMNS: usize = 1_000;

pub type Key = [u8; 32];

/// Each cell is a letter for its kind, its column and its length, and then its text. The numbers
/// are written in ASCII, six bits a byte, so that the whole is checked as UTF-8 at once.
pub fn push_cell(row: &mut String, column: usize, cell: &Cell) {
    row.push(match cell {
        Cell::Null => 'n',
        Cell::Text(_) => 't',
        Cell::Json(_) => 'j',
    });
    for mut number in [column, cell.text().len()] {
        while number >= 64 {
            row.push(char::from(64 | (number % 64) as u8));
            number /= 64;
        }
        row.push(char::from((number % 64) as u8));
    }
    row.push_str(cell.text());
}

/// Packs a whole row at once: text for the first columns, in order, between ASCII delimiters, and
/// with no quote and no end of a line.
pub fn push_delimited(row: &mut String, delimiter: u8, texts: &str) {
    row.push('d');
    row.push(char::from(delimiter));
    row.push_str(texts);
}

/// What [`push_delimited`] packed, if it was that.
pub fn delimited(row: &str) -> Option<(u8, &str)> {
    let [b'd', delimiter, ..] = row.as_bytes() else { return None };
    Some((*delimiter, &row[2..]))
}

pub fn cells(row: &str) -> Cells<'_> {
    match delimited(row) {
        Some((delimiter, texts)) => Cells { rest: Some(texts), delimited: Some((delimiter, 0)) },
        None => Cells { rest: Some(row), delimited: None },
    }
}

/// A row's cells, each with its column.
pub struct Cells<'a> {
    rest: Option<&'a str>,
    /// The delimiter, and the next column.
    delimited: Option<(u8, usize)>,
}

impl<'a> Iterator for Cells<'a> {
    type Item = (usize, Cell<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        if let Some((delimiter, column)) = &mut self.delimited {
            let end = memchr::memchr(*delimiter, rest.as_bytes()).unwrap_or(rest.len());
            self.rest = rest.get(end + 1..);
            *column += 1;
            return Some((*column - 1, Cell::Text(rest[..end].into())));
        }
        let mut bytes = rest.bytes();
        let kind = bytes.next()?;
        let mut number = || {
            let (mut number, mut shift) = (0, 0);
            for byte in bytes.by_ref() {
                number |= usize::from(byte % 64) << shift;
                shift += 6;
                if byte < 64 {
                    break;
                }
            }
            number
        };
        let (column, length) = (number(), number());
        let (text, rest) = rest[rest.len() - bytes.len()..].split_at(length);
        self.rest = Some(rest);
        let cell = match kind {
            b't' => Cell::Text(text.into()),
            b'j' => Cell::Json(text.into()),
            _ => Cell::Null,
        };
        Some((column, cell))
    }
}

/// A JSON member's value, which its source `spelled` so.
pub fn member_cell<'a>(value: &'a Value, spelled: &'a str) -> Cell<'a> {
    match value {
        Value::Null => Cell::Null,
        Value::Str(text) => Cell::Text((**text).into()),
        _ => Cell::Json(spelled.into()),
    }
}

/// Puts each of the row's cells at its column's place in `slots`, and null in the rest.
pub fn spread<'a>(row: &'a str, slots: &mut [Cell<'a>]) {
    slots.fill(Cell::Null);
    cells(row).for_each(|(column, cell)| slots[column] = cell);
}

#[derive(Clone, Default)]
pub struct Columns {
    pub all: Vec<Column>,
    by_name: HashMap<String, usize>,
}

#[derive(Clone)]
pub struct Column {
    /// As it was first spelled.
    pub name: String,
    pub kind: Kind,
    /// SQLite keeps its numbers as numbers, and not as text.
    pub has_types: bool,
}

impl Columns {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).or_else(|| self.by_name.get(&folded(name))).copied()
    }

    pub fn add(&mut self, name: &str, recipe: &Recipe, is_json: bool) -> Result<usize> {
        if let Some(known) = self.find(name) {
            return Ok(known);
        }
        ensure!(self.all.len() < MOST_COLUMNS, "there are more than {MOST_COLUMNS} columns");
        ensure!(
            folded(name) != KEY_COLUMN,
            "{KEY_COLUMN} is the name of the column that the load adds; rename this one"
        );
        ensure!(!name.is_empty() && !name.contains('\0'), "a column cannot be named {name:?}");
        self.by_name.insert(folded(name), self.all.len());
        let kind = recipe.kind(name);
        let has_types = kind == Kind::Number || (is_json && kind != Kind::Time);
        self.all.push(Column { name: name.to_owned(), kind, has_types });
        Ok(self.all.len() - 1)
    }

    /// Forgets all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        self.all.truncate(count);
        self.by_name.retain(|_, column| *column < count);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|column| column.name.as_str())
    }
}

/// For a message.
pub fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names
        .take(40)
        .map(|name| format!("{:?}", name.chars().take(60).collect::<String>()))
        .collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
