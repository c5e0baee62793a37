//! CSV and TSV: a header, and rows of text.

use std::io::Read;

use anyhow::{Result, bail, ensure};
use memchr::memchr_iter;

use super::records::{Records, Start};
use super::{NOT_UTF8, Purpose, Record, RowProblem, Source, stored_key};
use crate::facts::{Cell, folded};
use crate::load::error::LoadErrorKind;
use crate::load::row::{Columns, KEY_COLUMN, listed, push_cell, push_delimited};

const DELIMITERS: [u8; 4] = *b",\t;|";
/// How far down a header is looked for, to name the cause of a missing column.
const TITLE_ROWS: usize = 30;

pub struct Csv<'a, R> {
    records: Records<'a, R>,
    purpose: Purpose<'a>,
    header: Vec<u8>,
    fields: Vec<Field>,
    /// The fields are the first columns, in order, after a target's key.
    is_in_order: bool,
}

struct Field {
    name: String,
    /// Not set for the key of a target's file, nor for an unnamed field, which may never have a value.
    column: Option<usize>,
}

/// The delimiter by which the first row has every key column.
pub fn find_delimiter(
    head: &[u8],
    chosen: Option<u8>,
    start: Start,
    purpose: Purpose,
) -> Result<u8> {
    if purpose.is_target {
        return Ok(chosen.unwrap_or(b','));
    }
    let mut rows = Vec::new();
    for delimiter in chosen.map_or(DELIMITERS.to_vec(), |chosen| vec![chosen]) {
        let mut records = Records::new(head, Start { delimiter, ..start }, purpose);
        for place in 0..TITLE_ROWS {
            let Some(line) = records.advance(&mut Vec::new())? else { break };
            let names: Vec<_> = records
                .fields()
                .map(|name| String::from_utf8_lossy(name).trim().to_owned())
                .collect();
            rows.push((place, delimiter, line, names));
        }
    }
    rows.sort_by_key(|(place, .., names)| (*place, usize::MAX - names.len()));
    let lacking = |names: &[String]| {
        purpose
            .recipe
            .fields
            .iter()
            .find(|field| !names.iter().any(|name| folded(name) == folded(field)))
    };
    match (rows.iter().find(|(.., names)| lacking(names).is_none()), rows.first()) {
        (Some((0, delimiter, ..)), _) => Ok(*delimiter),
        (Some((_, _, line, _)), _) => {
            bail!("the header seems to be on line {line}, below a title; pass --skip {}", line - 1)
        }
        (None, Some((_, _, line, names))) => {
            let advice = match names.concat() {
                text if text.starts_with("PK\u{3}") || text.starts_with('\u{1f}') => {
                    "; this is a workbook or a compressed file, so export or unpack it first"
                }
                text if text.contains('\0') => "; if this is UTF-16, pass --encoding utf-16le",
                text if text.contains('\u{fffd}') => "; it is not UTF-8, so pass --encoding",
                _ if names.len() == 1 => "; if they are split by something else, pass --delimiter",
                _ => "",
            };
            let missing = lacking(names).map_or("", String::as_str);
            bail!(LoadErrorKind::MissingColumn { name: missing.to_owned() }.saying(format!(
                "line {line}: there is no key column {missing:?}; the columns are {}{advice}",
                listed(names.iter().map(String::as_str))
            )))
        }
        // Nothing at all, which is no rows.
        (None, None) => Ok(b','),
    }
}

impl<'a, R: Read> Csv<'a, R> {
    pub fn new(
        mut records: Records<'a, R>,
        purpose: Purpose<'a>,
        columns: &mut Columns,
    ) -> Result<Self> {
        let (mut header, mut fields) = (Vec::new(), Vec::<Field>::new());
        let line = records.advance(&mut header)?.unwrap_or(1);
        ensure!(
            records.misquoted(&header).is_none(),
            "line {line}: the header has a quote that is not closed"
        );
        for (place, name) in (1..).zip(records.fields()) {
            let Ok(name) = str::from_utf8(name) else {
                bail!("line {line}, column {place}: the name {NOT_UTF8}")
            };
            let name = if purpose.is_target { name } else { name.trim() };
            let is_stored = !(name.is_empty() || purpose.is_target && name == KEY_COLUMN);
            let column = is_stored.then(|| columns.add(name, purpose.recipe, false)).transpose()?;
            ensure!(
                column.is_none() || fields.iter().all(|field| field.column != column),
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
        Ok(Csv { records, purpose, header, fields, is_in_order })
    }

    /// Takes the next row as it stands, and leaves its splitting to whoever reads its cells. One
    /// that is unusual in any way is left for [`Csv::pack`].
    fn take_plain(&mut self, record: &mut Record) -> Option<u64> {
        let delimiter = self.records.delimiter();
        self.records.offer_plain(|text| {
            let is_usual = text.starts_with(|first: char| first > ' ' && first != '\u{feff}')
                && text.as_bytes()[0] != delimiter
                && memchr_iter(delimiter, text.as_bytes()).count() + 1 == self.fields.len()
                && text.as_bytes() != self.header;
            let (key, values) = match self.purpose.is_target {
                true => text.split_once(char::from(delimiter)).unwrap_or_default(),
                false => ("", text),
            };
            record.key = self.purpose.is_target.then(|| stored_key(key).ok()).flatten();
            record.raw.clear();
            record.raw.extend_from_slice(text.as_bytes());
            record.row.clear();
            push_delimited(&mut record.row, delimiter, values);
            is_usual && record.key.is_some() == self.purpose.is_target
        })
    }

    fn pack(&self, record: &mut Record, columns: &mut Columns) -> Result<(), (usize, String)> {
        if let Some(place) = self.records.misquoted(&record.raw) {
            return Err((place, "a quote is not closed, or has text after it".to_owned()));
        }
        let (found, wanted) = (self.records.fields().len(), self.fields.len());
        let named =
            self.fields.iter().rposition(|field| field.column.is_some()).map_or(0, |last| last + 1);
        if found < named || self.records.fields().skip(wanted).any(|extra| !extra.is_empty()) {
            return Err((
                found.min(wanted),
                format!("the row has {found} cells, and the header {wanted}"),
            ));
        }
        if record.raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&record.raw) == self.header
            && wanted > 1
        {
            return Err((0, "the header is repeated; give the files one by one".to_owned()));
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
            push_cell(&mut record.row, column, &Cell::Text(text.into()));
        }
        Ok(())
    }
}

impl<R: Read + Send> Source for Csv<'_, R> {
    fn next_into(&mut self, record: &mut Record, columns: &mut Columns) -> Result<bool> {
        if let Some(line) = self.is_in_order.then(|| self.take_plain(record)).flatten() {
            (record.line, record.problem) = (line, None);
            return Ok(true);
        }
        let Some(line) = self.records.advance(&mut record.raw)? else { return Ok(false) };
        // Set aside as one row, it would take all the rows that it swallowed with it.
        let swallows = self.records.misquoted(&record.raw).is_some()
            && record.raw.iter().any(|byte| b"\r\n".contains(byte));
        record.row.clear();
        (record.line, record.key) = (line, None);
        record.problem = self.pack(record, columns).err().map(|(place, cause)| RowProblem {
            column: self
                .fields
                .get(place)
                .map_or_else(|| (place + 1).to_string(), |field| field.name.clone()),
            cause,
        });
        match &record.problem {
            Some(RowProblem { column, cause }) if swallows => {
                bail!("line {line}, column {column}: {cause}, so where the row ends is not known")
            }
            _ => Ok(true),
        }
    }
}
