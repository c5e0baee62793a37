//! Finds the header of delimited text, and with it the delimiter.

use anyhow::{Result, bail};

use super::Purpose;
use super::records::{Records, Start};
use crate::facts::folded;
use crate::load::columns::listed;
use crate::load::doubts::Doubt;
use crate::load::error::LoadErrorKind;

/// How far down a header is looked for.
const TITLE_ROWS: usize = 30;

struct Row {
    /// Among the rows that its delimiter gives.
    place: usize,
    start: Start,
    cells: Vec<String>,
}

impl Row {
    fn width(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The same with the gaps, since a column of row numbers often has no name.
    fn end(&self) -> Option<usize> {
        self.cells.iter().rposition(|cell| !cell.is_empty())
    }
}

/// The delimiter that a spreadsheet's `sep=;` line names.
pub fn named_delimiter(line: &[u8]) -> Option<u8> {
    let line = line.strip_prefix(b"\"").unwrap_or(line);
    let (word, [delimiter, rest @ ..]) = line.split_at_checked(4)? else { return None };
    let is_padding = |byte: &u8| byte == delimiter || b"\",\r\n ".contains(byte);
    let fits = word.eq_ignore_ascii_case(b"sep=")
        && !b"\"\r\n".contains(delimiter)
        && rest.iter().all(is_padding);
    fits.then_some(*delimiter)
}

/// The name that a header's cell gives its column.
pub fn name_in<'a>(cell: &'a str, purpose: Purpose) -> &'a str {
    let inner = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inner.filter(|_| purpose.recipe.trims && cell.starts_with(' ')) {
        _ if purpose.is_target => cell,
        inner => inner.unwrap_or(cell).trim(),
    }
}

/// The first row that has every key column. In a tie, the earlier of the `delimiters` wins.
pub fn find(head: &[u8], delimiters: &[u8], start: Start, purpose: Purpose) -> Result<Start> {
    let is_tar = head.get(257..262) == Some(b"ustar") && head[..257].contains(&0);
    anyhow::ensure!(!is_tar, "this is a tar archive, so unpack it first");
    let mut rows = Vec::new();
    for delimiter in delimiters.iter().copied() {
        let mut records = Records::new(head, Start { delimiter, ..start }, purpose);
        for place in 0..TITLE_ROWS {
            let Some(line) = records.advance(&mut Vec::new())? else { break };
            let cells = records
                .fields()
                .map(|cell| name_in(&String::from_utf8_lossy(cell), purpose).to_owned());
            rows.push(Row {
                place,
                start: Start { delimiter, line, ..start },
                cells: cells.collect(),
            });
        }
    }
    rows.sort_by_key(|row| (row.place, usize::MAX - row.cells.len()));
    let lacking = |row: &Row| {
        let is_there = |field: &&String| row.cells.iter().any(|cell| folded(cell) == folded(field));
        purpose.recipe.fields.iter().find(|field| !is_there(field))
    };
    let mut candidates = rows.iter().filter(|row| lacking(row).is_none());
    let header = candidates.next();
    // A title may have a key's name among its words.
    let is_wider =
        |row: &&Row| header.is_some_and(|it| row.place > it.place && row.end() > it.end());
    if let Some((header, wider)) = header.zip(candidates.find(is_wider)) {
        let (taken, other) = (header.start.line, wider.start.line);
        let cause =
            format!("line {taken} has the key's columns, and so has line {other}, which is wider");
        Doubt::new(cause, format!("If that is the header, pass --skip {}", other - 1))
            .stop_unless(purpose.is_exact)?;
    }
    match (header, rows.first()) {
        (Some(header), _) if header.place == 0 => Ok(Start { line: start.line, ..header.start }),
        (Some(header), _) if is_below_title(header, &rows) => Ok(header.start),
        (Some(Row { start: Start { line, .. }, .. }), first) => bail!(
            "line {} has no key column {:?}; if the header is on line {line}, below a title, pass --skip {}",
            first.map_or(1, |first| first.start.line),
            first.and_then(lacking).map_or("", String::as_str),
            line - 1
        ),
        (None, Some(first)) => {
            let advice = match first.cells.concat() {
                text if ["PK\u{3}", "BZh", "\u{fffd}7zXZ", "PAR1"]
                    .iter()
                    .any(|start| text.starts_with(start)) =>
                {
                    "; this is a workbook, an archive or a Parquet file, so export or unpack it first"
                }
                text if text.contains('\0') => "; if this is UTF-16, pass --encoding utf-16le",
                text if text.contains('\u{fffd}') => "; it is not UTF-8, so pass --encoding",
                _ if first.cells.len() == 1 => {
                    "; if they are split by something else, pass --delimiter"
                }
                _ => "",
            };
            let missing = lacking(first).map_or("", String::as_str);
            bail!(LoadErrorKind::MissingColumn { name: missing.to_owned() }.saying(format!(
                "line {}: there is no key column {missing:?}; the columns are {}{advice}",
                first.start.line,
                listed(first.cells.iter().map(String::as_str))
            )))
        }
        // An empty source has no rows, and is not an error.
        (None, None) => Ok(start),
    }
}

/// Whether the rows above `header` are a title, and not data: narrower, or set off by a blank line.
fn is_below_title(header: &Row, rows: &[Row]) -> bool {
    let is_above =
        |row: &&Row| row.start.delimiter == header.start.delimiter && row.place < header.place;
    let above = Vec::from_iter(rows.iter().filter(is_above));
    let is_set_off = above.last().is_some_and(|last| {
        let lines = last.cells.concat().matches('\n').count() as u64 + 1;
        last.start.line + lines < header.start.line
    });
    let as_wide = above.iter().filter(|row| row.width() >= header.width()).count();
    // A list of settings, such as `Account,12`, is as wide as a header of two columns.
    let are_settings = header.width() <= 2
        && above.iter().all(|row| !row.cells[0].starts_with(|first: char| first.is_ascii_digit()));
    as_wide == 0 || (is_set_off && (as_wide == 1 || are_settings))
}
