//! A row packed into one string, and its key.

use crate::facts::Cell;
use crate::value::Value;

pub type Key = [u8; 32];

/// Several times as fast as `hex`, since the compiler does many digits at once.
pub fn key_of_hex(digits: &[u8]) -> Option<Key> {
    let digits: &[u8; 64] = digits.try_into().ok()?;
    let is_hex = digits.iter().fold(true, |all, digit| all & digit.is_ascii_hexdigit());
    let values: [u8; 64] = std::array::from_fn(|at| digits[at] % 16 + 9 * (digits[at] / 64));
    is_hex.then(|| std::array::from_fn(|index| (values[2 * index] << 4) | values[2 * index + 1]))
}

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
            // Most cells are too short to repay a call to `memchr`.
            let end = rest.bytes().position(|byte| byte == *delimiter).unwrap_or(rest.len());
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
