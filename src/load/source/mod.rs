//! Reads rows from CSV, TSV and JSON, as a stream, which may be compressed.

mod csv;
mod header;
mod json;
mod records;

use std::io::{self, Cursor, Read};

use anyhow::{Context, Result};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::columns::Columns;
use super::doubts::text::NotUtf8;
use super::error::RowProblem;
use super::row::{Key, key_of_hex};
use crate::facts::Recipe;
use records::{Records, Start};

const DELIMITERS: [u8; 4] = *b",\t;|";
const LARGEST_RECORD_MIB: usize = 8;
/// Enough to find a header in.
const HEAD_BYTES: u64 = 1 << 20;

/// What cannot be told from a source itself.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    pub delimiter: Option<u8>,
    /// Whether a cell may be in quotes, if the user has said.
    pub has_quotes: Option<bool>,
    pub skip: usize,
    pub encoding: Option<&'static Encoding>,
}

/// One record, read.
#[derive(Default)]
pub struct Record {
    pub line: u64,
    /// As it stands in the source. It is left empty if `row` holds just that.
    pub raw: Vec<u8>,
    pub row: String,
    /// Set in a target's own file.
    pub key: Option<Key>,
    pub problem: Option<RowProblem>,
}

pub trait Source: Send {
    /// Gives false at the end. An error is one that no row can be set aside for.
    fn next_into(&mut self, record: &mut Record, columns: &mut Columns) -> Result<bool>;

    /// What was left out or renamed, which a table does not show.
    fn warnings(&self) -> &[String] {
        &[]
    }
}

/// What a source is read for.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    pub recipe: &'a Recipe,
    /// The column that `--keep` names.
    pub deciding: Option<&'a str>,
    /// It is a target's own file, whose rows have their keys.
    pub is_target: bool,
    /// Values are meant just as they are written.
    pub is_exact: bool,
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
    let mut bytes = unpacked(bytes).context("cannot read it")?;
    if let Some(named) =
        dialect.encoding.filter(|named| named.is_ascii_compatible() && !purpose.is_exact)
    {
        bytes = Box::new(NotUtf8::new(bytes, named));
    }
    let mut text = DecodeReaderBytesBuilder::new()
        .encoding(dialect.encoding)
        .utf8_passthru(true)
        .bom_override(true)
        .strip_bom(true)
        .build(bytes);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).context("cannot read it")?;
    let newline = if head.contains(&b'\r') && !head.contains(&b'\n') { b'\r' } else { b'\n' };
    let mut start =
        Start { line: 1, newline, delimiter: b',', has_quotes: dialect.has_quotes != Some(false) };
    let sep_line = |head: &[u8]| {
        head.split_inclusive(|byte| *byte == newline).next().and_then(header::named_delimiter)
    };
    let named_at_top = sep_line(&head);
    skip_to(&mut head, &mut start, (dialect.skip as u64).saturating_add(1));
    anyhow::ensure!(dialect.skip == 0 || !head.is_empty(), "--skip leaves nothing of it");
    let name = name.to_lowercase();
    let extension = name.rsplit('.').find(|part| !["gz", "gzip", "zst", "zstd"].contains(part));
    if let Some(is_by_line) = json_layout(extension.unwrap_or_default(), &head) {
        let input = Cursor::new(head).chain(text);
        let may_be_envelope = !matches!(extension, Some("jsonl" | "ndjson"));
        return Ok(Box::new(json::Json::new(
            input,
            start.line,
            purpose,
            is_by_line,
            may_be_envelope,
        )));
    }
    let mut warnings = Vec::new();
    if purpose.is_target {
        start.delimiter = dialect.delimiter.unwrap_or(b',');
    } else {
        let named = sep_line(&head);
        let below = start.line + u64::from(named.is_some());
        skip_to(&mut head, &mut start, below);
        let mut delimiters = dialect
            .delimiter
            .or(named)
            .or(named_at_top)
            .map_or(DELIMITERS.to_vec(), |only| vec![only]);
        delimiters.sort_by_key(|delimiter| (*delimiter == b'\t') != (extension == Some("tsv")));
        let Start { line, delimiter, .. } = header::find(&head, &delimiters, start, purpose)?;
        warnings.extend((line > start.line).then(|| {
            format!("the header is on line {line}, and what stands above it is left out.")
        }));
        skip_to(&mut head, &mut start, line);
        start.delimiter = delimiter;
    }
    let records = Records::new(Cursor::new(head).chain(text), start, purpose);
    let doubts_quotes = dialect.has_quotes.is_none() && !purpose.is_target;
    Ok(Box::new(csv::Csv::new(records, purpose, columns, doubts_quotes, warnings)?))
}

/// gzip and zstd are known by their first bytes, so standard input may be either.
fn unpacked<'a>(mut bytes: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut magic = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut magic)?;
    let bytes = Cursor::new(magic.clone()).chain(bytes);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(Packed("gzip", MultiGzDecoder::new(bytes))),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(Packed("zstd", zstd::Decoder::new(bytes)?))
        }
        _ => Box::new(bytes),
    })
}

/// Names the format in an error, which the decoders do not.
struct Packed<R>(&'static str, R);

impl<R: Read> Read for Packed<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let named = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!(
                    "its {} data cannot be unpacked, and may be damaged or cut short: {error}",
                    self.0
                ),
            )
        };
        self.1.read(out).map_err(named)
    }
}

fn skip_to(head: &mut Vec<u8>, start: &mut Start, line: u64) {
    let lines =
        head.split_inclusive(|byte| *byte == start.newline).take((line - start.line) as usize);
    let skipped: usize = lines.map(<[u8]>::len).sum();
    head.drain(..skipped);
    start.line = line;
}

/// If it is JSON: whether it has an object on each line.
fn json_layout(extension: &str, head: &[u8]) -> Option<bool> {
    let head = head.trim_ascii_start();
    let second = head.get(1..).unwrap_or_default().trim_ascii_start().first();
    let is_named_by_line = ["jsonl", "ndjson"].contains(&extension);
    match (extension, head) {
        ("csv" | "tsv", _) => None,
        ("json", [b'[', ..]) => Some(false),
        (_, [b'[', ..]) if matches!(second, Some(b'{' | b']')) => Some(false),
        (_, [b'{', b'\r' | b'\n', ..]) if !is_named_by_line => Some(false),
        _ => (is_named_by_line || extension == "json" || head.starts_with(b"{")).then_some(true),
    }
}

fn stored_key(text: &str) -> Result<Key, String> {
    key_of_hex(text.as_bytes()).ok_or_else(|| "is no key of 64 hex digits".to_owned())
}

const NOT_UTF8: &str = "is not UTF-8; name the file's encoding, as in --encoding windows-1252";
