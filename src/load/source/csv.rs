//! CSV and TSV: a header, and rows of text.

use std::borrow::Cow;
use std::io::Read;

use anyhow::{Result, bail, ensure};
use memchr::memchr_iter;

use super::header::name_in;
use super::records::Records;
use super::{NOT_UTF8, Purpose, Record, Source, stored_key};
use crate::facts::{Cell, folded};
use crate::load::columns::{Columns, KEY_COLUMN, MOST_COLUMNS, unused};
use crate::load::doubts::Doubt;
use crate::load::doubts::text::{NO_QUOTES, swallows_rows};
use crate::load::error::RowProblem;
use crate::load::row::{push_cell, push_delimited};

pub struct Csv<'a, R> {
    records: Records<'a, R>,
    purpose: Purpose<'a>,
    fields: Vec<Field>,
    /// The fields are the first columns, in order, after a target's key.
    is_in_order: bool,
    /// Nobody has said whether quotes have a meaning here.
    doubts_quotes: bool,
    /// The first row's line, and how many empty cells it has beyond the header's.
    first_extra: Option<(u64, usize)>,
    warnings: Vec<String>,
}

struct Field {
    name: String,
    /// Not set for the key of a target's file, nor for an unnamed field, which may never have a value.
    column: Option<usize>,
}

impl<'a, R: Read> Csv<'a, R> {
    pub fn new(
        mut records: Records<'a, R>,
        purpose: Purpose<'a>,
        columns: &mut Columns,
        doubts_quotes: bool,
        mut warnings: Vec<String>,
    ) -> Result<Self> {
        let (mut header, mut fields) = (Vec::new(), Vec::<Field>::new());
        let line = records.advance(&mut header)?.unwrap_or(1);
        ensure!(
            records.misquoted(&header).is_none(),
            "line {line}: the header has a quote that is not closed; {NO_QUOTES}"
        );
        let mut names = Vec::new();
        for (place, name) in (1..).zip(records.fields()) {
            let Ok(name) = str::from_utf8(name) else {
                bail!("line {line}, column {place}: the name {NOT_UTF8}")
            };
            names.push(name_in(name, purpose).to_owned());
        }
        ensure!(
            names.iter().filter(|name| !name.is_empty()).count() <= MOST_COLUMNS + 1,
            "there are more than {MOST_COLUMNS} columns"
        );
        for place in 0..names.len() {
            let name = names[place].clone();
            if !name.is_empty() && names[..place].contains(&name) {
                let recipe = purpose.recipe;
                let mut named = recipe
                    .fields
                    .iter()
                    .chain(recipe.kinds.iter().map(|(name, _)| name))
                    .map(String::as_str)
                    .chain(purpose.deciding);
                ensure!(
                    !purpose.is_target && !named.any(|named| folded(named) == folded(&name)),
                    "line {line}: two columns are named {name:?}, so it is not known which one the options mean; rename one"
                );
                names[place] = unused(&name, |other| {
                    names.iter().any(|name| name.eq_ignore_ascii_case(other))
                });
                warnings.push(format!(
                    "two columns are named {name:?}, so one is loaded as {:?}.",
                    names[place]
                ));
            }
        }
        for (place, name) in (1..).zip(&names) {
            let is_stored = !(name.is_empty() || purpose.is_target && name == KEY_COLUMN);
            let taken = Vec::from_iter(
                fields
                    .iter()
                    .take(if is_stored { place } else { 0 })
                    .filter_map(|field| field.column),
            );
            let is_beside = |other: &str| names.iter().any(|name| name == other);
            let add = || columns.add_among(name, is_beside, &taken, purpose.recipe, false);
            let column = is_stored.then(add).transpose()?;
            ensure!(
                column.is_none_or(|column| !taken.contains(&column)),
                "line {line}: two columns are named {name:?}"
            );
            fields.push(Field {
                name: if name.is_empty() { format!("column_{place}") } else { name.to_owned() },
                column,
            });
        }
        // A name made up for an unnamed field must not be a named one's.
        let named: Vec<_> = fields
            .iter()
            .filter(|field| field.column.is_some())
            .map(|field| folded(&field.name))
            .collect();
        for field in fields.iter_mut().filter(|field| field.column.is_none()) {
            while named.contains(&field.name) {
                field.name.push('_');
            }
        }
        let keys = usize::from(purpose.is_target);
        let is_in_order = fields.len() > keys
            && records.delimiter().is_ascii()
            && fields[..keys].iter().all(|field| field.name == KEY_COLUMN)
            && fields[keys..].iter().zip(0..).all(|(field, place)| field.column == Some(place));
        Ok(Csv {
            records,
            purpose,
            fields,
            is_in_order,
            doubts_quotes,
            first_extra: None,
            warnings,
        })
    }

    /// If rows differ in their extra empty cells, a delimiter with no quotes may have shifted the values.
    fn see_extra_cells(&mut self, line: u64, extra: usize) -> Result<()> {
        let (first, usual) = *self.first_extra.get_or_insert((line, extra));
        if extra != usual {
            let [long, short] = if extra > usual { [line, first] } else { [first, line] };
            let cause =
                format!("line {long} has more cells than the header, and than line {short}");
            Doubt::new(cause, "If a value there holds the delimiter, put it in quotes")
                .stop_unless(self.purpose.is_exact)?;
        }
        Ok(())
    }

    /// What to do about a quote that is out of place in this row.
    fn quote_advice(raw: &[u8]) -> &'static str {
        match memchr::memmem::find(raw, br#"\""#) {
            Some(_) => {
                r#"this row escapes a quote with a backslash, so save the file with "" in place of \""#
            }
            None => NO_QUOTES,
        }
    }

    /// Takes the next row as it stands, and leaves its splitting to whoever reads its cells. One
    /// that is unusual in any way is left for [`Csv::pack`].
    fn take_plain(&mut self, record: &mut Record) -> Option<u64> {
        let delimiter = self.records.delimiter();
        self.records.offer_plain(|text| {
            let is_usual = text.starts_with(|first: char| first > ' ' && first != '\u{feff}')
                && text.as_bytes()[0] != delimiter
                && memchr_iter(delimiter, text.as_bytes()).count() + 1 == self.fields.len();
            let (key, values) = match self.purpose.is_target {
                true => text.split_once(char::from(delimiter)).unwrap_or_default(),
                false => ("", text),
            };
            record.key = self.purpose.is_target.then(|| stored_key(key).ok()).flatten();
            record.raw.clear();
            record.row.clear();
            push_delimited(&mut record.row, delimiter, values);
            is_usual && record.key.is_some() == self.purpose.is_target
        })
    }

    fn pack(&self, record: &mut Record, columns: &mut Columns) -> Result<(), (usize, String)> {
        if let Some(place) = self.records.misquoted(&record.raw) {
            return Err((
                place,
                format!(
                    "a quote is not closed, or has text after it; {}",
                    Self::quote_advice(&record.raw)
                ),
            ));
        }
        let unquotes =
            self.purpose.recipe.trims && self.records.has_quotes() && !self.purpose.is_target;
        if let Some(place) =
            unquotes.then(|| self.records.fields().position(opens_after_space)).flatten()
        {
            let cause = "a quote after a space holds the delimiter or a line's end, or is not closed; save the file with no space before its quotes";
            return Err((place, cause.to_owned()));
        }
        let (found, wanted) = (self.records.fields().len(), self.fields.len());
        let named =
            self.fields.iter().rposition(|field| field.column.is_some()).map_or(0, |last| last + 1);
        if found < named || self.records.fields().skip(wanted).any(|extra| !extra.is_empty()) {
            let would_fit =
                memchr_iter(self.records.delimiter(), &record.raw).count() + 1 == wanted;
            let advice = if would_fit { format!("; {NO_QUOTES}") } else { String::new() };
            return Err((
                found.min(wanted),
                format!("the row has {found} cells, and the header {wanted}{advice}"),
            ));
        }
        for (place, (field, text)) in self.fields.iter().zip(self.records.texts()).enumerate() {
            let text = text.ok_or_else(|| (place, format!("the value {NOT_UTF8}")))?;
            let column = match field.column {
                Some(column) => column,
                None if field.name == KEY_COLUMN => {
                    record.key = Some(stored_key(text).map_err(|cause| (place, cause))?);
                    continue;
                }
                None if text.is_empty() => continue,
                None => columns
                    .add(&field.name, self.purpose.recipe, false)
                    .map_err(|error| (place, error.to_string()))?,
            };
            let quoted = unquotes.then(|| quoted_after_space(text, &record.raw));
            push_cell(
                &mut record.row,
                column,
                &Cell::Text(quoted.flatten().unwrap_or(text.into())),
            );
        }
        Ok(())
    }
}

fn opens_after_space(cell: &[u8]) -> bool {
    let is_odd = || memchr_iter(b'"', cell).count() % 2 == 1;
    cell.starts_with(b" ") && cell.trim_ascii_start().starts_with(b"\"") && is_odd()
}

/// Unquotes a cell such as `, "a"`, which the parser does not: it sees quotes only at a cell's start.
fn quoted_after_space<'a>(text: &'a str, raw: &[u8]) -> Option<Cow<'a, str>> {
    let inner = text.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"')?;
    memchr::memmem::find(raw, text.as_bytes()).map(|_| inner.replace("\"\"", "\"").into())
}

impl<R: Read + Send> Source for Csv<'_, R> {
    fn next_into(&mut self, record: &mut Record, columns: &mut Columns) -> Result<bool> {
        if let Some(line) = self.is_in_order.then(|| self.take_plain(record)).flatten() {
            (record.line, record.problem) = (line, None);
            return self.see_extra_cells(line, 0).map(|()| true);
        }
        let Some(line) = self.records.advance(&mut record.raw)? else { return Ok(false) };
        // An unclosed quote may have swallowed later rows. Setting it aside would lose them, so we stop.
        let swallows = self.records.misquoted(&record.raw).is_some()
            && record.raw.iter().any(|byte| b"\r\n".contains(byte));
        record.row.clear();
        (record.line, record.key) = (line, None);
        record.problem = self.pack(record, columns).err().map(|(place, cause)| {
            let column = self.fields.get(place).map(|field| field.name.clone());
            RowProblem::new(column.unwrap_or_else(|| (place + 1).to_string()), cause)
        });
        if let Some(RowProblem { column, .. }) = record.problem.as_ref().filter(|_| swallows) {
            bail!(
                "line {line}, column {column}: a quote is not closed, or has text after it, so where the row ends is not known; {}",
                Self::quote_advice(&record.raw)
            )
        }
        let (delimiter, newline) = (self.records.delimiter(), self.records.newline());
        if self.doubts_quotes
            && record.raw.contains(&newline)
            && swallows_rows(&record.raw, delimiter, newline, self.fields.len())
        {
            let cause = format!("line {line}: quotes join several lines that look like rows");
            bail!(Doubt::new(cause, "If quotes are only text in this file, pass --quote none, and otherwise --quote double").stop());
        }
        if record.problem.is_none() {
            let extra = self.records.fields().len().saturating_sub(self.fields.len());
            self.see_extra_cells(line, extra)?;
        }
        Ok(true)
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
