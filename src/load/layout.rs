//! A fact as a line of a CSV or JSON Lines file.

use std::cell::LazyCell;

use anyhow::{Result, anyhow};
use csv_core::{ReadRecordResult, ReaderBuilder};

use super::columns::{Columns, KEY_COLUMN};
use super::row::{Key, delimited, hex_of_key, key_of_hex, member_cell, push_cell, push_delimited};
use super::settle::AsStored;
use crate::facts::{CANONICAL, Cell};
use crate::value::json::Parser;

const KEY_DIGITS: usize = 2 * size_of::<Key>();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Delimited(u8),
    JsonLines,
}

impl Layout {
    pub fn delimiter(self) -> Option<u8> {
        match self {
            Layout::Delimited(delimiter) => Some(delimiter),
            Layout::JsonLines => None,
        }
    }

    /// For cells that [`Layout::reader`] gave. A delimited file cannot tell null from empty text.
    pub fn as_stored(self) -> AsStored {
        match self {
            Layout::Delimited(_) => {
                |cell, _| if cell.text().is_empty() { Cell::Null } else { cell }
            }
            Layout::JsonLines => |cell, _| cell,
        }
    }

    pub fn header(self, columns: &Columns) -> String {
        let Layout::Delimited(delimiter) = self else { return String::new() };
        let mut out = KEY_COLUMN.to_owned();
        columns.names().for_each(|name| push_field(name, delimiter, &mut out));
        out + "\n"
    }

    pub fn spell(self, key: &Key, row: &[(usize, Cell)], columns: &Columns, out: &mut String) {
        match self {
            Layout::Delimited(delimiter) => {
                push_key(key, out);
                push_fields(row, columns.all.len(), delimiter, out);
            }
            Layout::JsonLines => {
                out.extend(["{\"", KEY_COLUMN, "\":\""]);
                push_key(key, out);
                out.push('"');
                row.iter().for_each(|(column, cell)| push_member(columns, *column, cell, out));
                out.push('}');
            }
        }
        out.push('\n');
    }

    /// Spells a row with every column, if it came in this very layout, and says whether it did.
    pub fn copy(self, key: &Key, row: &str, out: &mut String) -> bool {
        let same = delimited(row).filter(|(delimiter, _)| self == Layout::Delimited(*delimiter));
        let Some((delimiter, texts)) = same else { return false };
        push_key(key, out);
        out.push(char::from(delimiter));
        out.push_str(texts);
        out.push('\n');
        true
    }

    /// The length of the line that `bytes` begin with, if they hold all of it. A quoted field may
    /// hold the ends of lines.
    pub fn line_length(self, bytes: &[u8]) -> Option<usize> {
        let mut is_quoted = false;
        let is_end = |place: &usize| {
            is_quoted ^= bytes[*place] == b'"';
            bytes[*place] == b'\n' && !is_quoted
        };
        let end = match self {
            Layout::JsonLines => memchr::memchr(b'\n', bytes),
            Layout::Delimited(_) => memchr::memchr2_iter(b'\n', b'"', bytes).find(is_end),
        };
        end.map(|end| end + 1)
    }

    /// The key of a line that was spelled here.
    pub fn key_in(self, line: &[u8]) -> Option<Key> {
        let start = if self == Layout::JsonLines { r#"{"":""#.len() + KEY_COLUMN.len() } else { 0 };
        key_of_hex(line.get(start..start + KEY_DIGITS)?)
    }

    /// Gives what packs a line that was spelled here back into a row.
    pub fn reader(self, columns: &Columns) -> impl FnMut(&str, &mut String) -> Result<()> {
        let delimiter = self.delimiter().unwrap_or(b',');
        let mut parser = LazyCell::new(move || ReaderBuilder::new().delimiter(delimiter).build());
        let (mut bytes, mut ends) = (Vec::new(), vec![0; columns.all.len() + 1]);
        move |line, row| {
            row.clear();
            if self == Layout::JsonLines {
                let members = Parser::new(line).spelled_members()?;
                for (name, value, spelled) in &members {
                    let cell = member_cell(value, spelled);
                    columns.find(name).into_iter().for_each(|column| push_cell(row, column, &cell));
                }
                return Ok(());
            }
            if let Some(plain) =
                line.get(KEY_DIGITS + 1..line.len() - 1).filter(|it| !it.contains('"'))
            {
                push_delimited(row, delimiter, plain);
                return Ok(());
            }
            bytes.resize(line.len(), 0);
            let (ReadRecordResult::Record, _, length, count) =
                parser.read_record(&line.as_bytes()[KEY_DIGITS..], &mut bytes, &mut ends)
            else {
                return Err(anyhow!("a line changed while the load wrote it"));
            };
            let text = str::from_utf8(&bytes[..length])?;
            for (column, span) in ends[..count].windows(2).enumerate() {
                push_cell(row, column, &Cell::Text(text[span[0]..span[1]].into()));
            }
            Ok(())
        }
    }
}

fn push_key(key: &Key, out: &mut String) {
    out.push_str(str::from_utf8(&hex_of_key(key)).expect("digits are text"));
}

fn push_fields(row: &[(usize, Cell)], width: usize, delimiter: u8, out: &mut String) {
    // Most rows have every column, in order, and need no quotes.
    let start = out.len();
    if row.iter().map(|(column, _)| *column).eq(0..width) {
        for (_, cell) in row {
            out.push(char::from(delimiter));
            out.push_str(cell.text());
        }
        if count_special(&out[start..], delimiter) == width {
            return;
        }
        out.truncate(start);
    }
    let mut texts = vec![""; width];
    row.iter().for_each(|(column, cell)| texts[*column] = cell.text());
    texts.into_iter().for_each(|text| push_field(text, delimiter, out));
}

fn push_field(text: &str, delimiter: u8, out: &mut String) {
    out.push(char::from(delimiter));
    match count_special(text, delimiter) {
        0 => out.push_str(text),
        _ => out.extend(["\"", &text.replace('"', "\"\""), "\""]),
    }
}

/// How many bytes would need quotes. It sums in single bytes, which the compiler can vectorise.
fn count_special(text: &str, delimiter: u8) -> usize {
    let is_special =
        |byte: u8| (byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r');
    let count = |part: &[u8]| part.iter().map(|byte| u8::from(is_special(*byte))).sum::<u8>();
    text.as_bytes().chunks(u8::MAX.into()).map(|part| usize::from(count(part))).sum()
}

fn push_member(columns: &Columns, column: usize, cell: &Cell, out: &mut String) {
    out.push(',');
    CANONICAL.quote(&columns.all[column].name, out);
    out.push(':');
    match cell {
        Cell::Json(json) => out.push_str(json),
        Cell::Text(text) => CANONICAL.quote(text, out),
        Cell::Null => out.push_str("null"),
    }
}
