//! Reads rows from CSV, TSV and JSON Lines, as a stream.

mod csv;
mod json_lines;
mod records;

use std::io::{Cursor, Read};

use anyhow::{Context, Result};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::row::{Columns, Key};
use crate::facts::Recipe;

const LARGEST_RECORD_MIB: usize = 8;
/// Enough to find a header in.
const HEAD_BYTES: u64 = 1 << 20;

/// What cannot be told from a source itself.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    pub delimiter: Option<u8>,
    pub skip: usize,
    pub encoding: Option<&'static Encoding>,
}

/// One record, read.
#[derive(Default)]
pub struct Record {
    pub line: u64,
    /// As it stands in the source.
    pub raw: Vec<u8>,
    pub row: String,
    /// Set in a target's own file.
    pub key: Option<Key>,
    pub problem: Option<RowProblem>,
}

/// What is wrong with a row.
pub struct RowProblem {
    pub column: String,
    pub cause: String,
}

pub trait Source: Send {
    /// Gives false at the end. An error is one that no row can be set aside for.
    fn next_into(&mut self, record: &mut Record, columns: &mut Columns) -> Result<bool>;
}

/// What a source is read for.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    pub recipe: &'a Recipe,
    /// It is a target's own file, whose rows have their keys.
    pub is_target: bool,
}

impl Purpose<'_> {
    /// Escapes and added columns can make a stored row longer than it came.
    fn largest_record(self) -> usize {
        (LARGEST_RECORD_MIB << 20) * if self.is_target { 16 } else { 1 }
    }

    fn too_large(self, line: u64) -> anyhow::Error {
        anyhow::anyhow!(
            "line {line}: a record of more than {} MiB starts here; is a quote left open?",
            self.largest_record() >> 20
        )
    }
}

pub fn open<'a>(
    name: &str,
    bytes: impl Read + Send + 'a,
    dialect: Dialect,
    purpose: Purpose<'a>,
    columns: &mut Columns,
) -> Result<Box<dyn Source + 'a>> {
    let mut text = DecodeReaderBytesBuilder::new()
        .encoding(dialect.encoding)
        .utf8_passthru(true)
        .bom_override(true)
        .strip_bom(true)
        .build(bytes);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).context("cannot read it")?;
    let newline = if head.contains(&b'\r') && !head.contains(&b'\n') { b'\r' } else { b'\n' };
    let skipped: usize =
        head.split_inclusive(|byte| *byte == newline).take(dialect.skip).map(<[u8]>::len).sum();
    head.drain(..skipped);
    anyhow::ensure!(dialect.skip == 0 || !head.is_empty(), "--skip leaves nothing of it");
    let (extension, first_line) =
        (name.rsplit('.').next().unwrap_or_default().to_lowercase(), dialect.skip as u64 + 1);
    let is_json = match extension.as_str() {
        "jsonl" | "ndjson" | "json" => true,
        "csv" | "tsv" => false,
        _ => head.trim_ascii_start().starts_with(b"{"),
    };
    if is_json {
        return Ok(Box::new(json_lines::JsonLines::new(
            Cursor::new(head).chain(text),
            first_line,
            purpose,
        )));
    }
    let start = records::Start { line: first_line, newline, delimiter: b',' };
    let delimiter = csv::find_delimiter(&head, dialect.delimiter, start, purpose)?;
    let records = records::Records::new(
        Cursor::new(head).chain(text),
        records::Start { delimiter, ..start },
        purpose,
    );
    Ok(Box::new(csv::Csv::new(records, purpose, columns)?))
}

fn stored_key(text: &str) -> Result<Key, String> {
    let mut key = Key::default();
    hex::decode_to_slice(text, &mut key)
        .map(|()| key)
        .map_err(|_| "is no key of 64 hex digits".to_owned())
}

const NOT_UTF8: &str = "is not UTF-8; name the file's encoding, as in --encoding windows-1252";
