//! A row packed into one string, and its key.

use crate::facts::Cell;
use crate::value::Value;

pub type Key = [u8; 32];

/// This and [`key_of_hex`] are several times as fast as `hex`, since the compiler does many digits at once.
pub fn hex_of_key(key: &Key) -> [u8; 64] {
    let mut digits = [0; 64];
    for (pair, byte) in digits.as_chunks_mut().0.iter_mut().zip(key) {
        *pair = [byte / 16, byte % 16];
    }
    digits.iter_mut().for_each(|digit| *digit += if *digit < 10 { b'0' } else { b'a' - 10 });
    digits
}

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
            let end = length_before(*delimiter, rest.as_bytes());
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

/// Looks at sixteen bytes at a time. Most cells are too short to repay a call to `memchr`, and a loop
/// over single bytes ends at a branch that cannot be predicted.
#[inline(always)]
fn length_before(delimiter: u8, bytes: &[u8]) -> usize {
    const ONES: u128 = u128::MAX / 0xff;
    let (chunks, rest) = bytes.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let word = u128::from_le_bytes(*chunk) ^ (ONES * u128::from(delimiter));
        let zeros = word.wrapping_sub(ONES) & !word & (ONES << 7);
        if zeros != 0 {
            return 16 * index + zeros.trailing_zeros() as usize / 8;
        }
    }
    bytes.len() - rest.len() + rest.iter().position(|byte| *byte == delimiter).unwrap_or(rest.len())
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

/// The row's cell in each of these columns, or null.
pub fn cells_at<'a>(places: &[Option<usize>], row: &'a str) -> impl Iterator<Item = Cell<'a>> {
    let cell = move |place: &Option<usize>| cells(row).find(|(column, _)| Some(*column) == *place);
    places.iter().map(move |place| cell(place).map_or(Cell::Null, |(_, cell)| cell))
}
