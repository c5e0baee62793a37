//! Bytes that may be split or decoded in two ways.

use std::io::{self, Read};

use encoding_rs::Encoding;

use super::Doubt;

pub const NO_QUOTES: &str = "if quotes are only text in this file, pass --quote none";

/// Whether quotes have joined lines that look like rows of `width` cells, as a stray one in `"12 inch` does.
pub fn swallows_rows(raw: &[u8], delimiter: u8, newline: u8, width: usize) -> bool {
    let lines = raw.split(|byte| *byte == newline).filter(|line| !line.trim_ascii().is_empty());
    let (mut is_quoted, mut inner, mut whole) = (false, 0, 0);
    // Prose is full of commas and semicolons, but a space or the line's end follows them.
    let is_prose = b",;".contains(&delimiter);
    for line in lines.clone() {
        for (place, byte) in line.iter().enumerate() {
            is_quoted ^= *byte == b'"';
            let ends_word = line.get(place + 1).is_none_or(u8::is_ascii_whitespace);
            inner += usize::from(is_quoted && *byte == delimiter && !(is_prose && ends_word));
        }
        let mut cells = line.split(|byte| *byte == delimiter);
        let has_enough = cells.nth(width.saturating_sub(1)).is_some();
        whole += usize::from(has_enough && cells.all(|extra| extra.trim_ascii().is_empty()));
    }
    let count = lines.count();
    count > 1 && (width == 1 || (inner > 0 && if is_prose { 2 * whole > count } else { whole > 0 }))
}

/// Passes bytes on, and fails at their end if they were UTF-8 although another encoding was named.
pub struct NotUtf8<R> {
    bytes: R,
    named: &'static Encoding,
    /// The start of a character that the last read cut in two.
    unfinished: Vec<u8>,
    example: Option<char>,
    /// Each byte so far is part of a UTF-8 character.
    is_valid: bool,
    /// A Western letter or mark in UTF-8, which a Western encoding reads as `Ã©` or `â€™`. One is enough, since files get joined.
    western: Option<char>,
}

impl<R: Read> NotUtf8<R> {
    pub fn new(bytes: R, named: &'static Encoding) -> Self {
        NotUtf8 {
            bytes,
            named,
            unfinished: Vec::new(),
            example: None,
            is_valid: true,
            western: None,
        }
    }
}

impl<R: Read> Read for NotUtf8<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(out)?;
        let bytes = [&std::mem::take(&mut self.unfinished), &out[..length]].concat();
        for chunk in bytes.utf8_chunks() {
            self.is_valid &= self.unfinished.is_empty();
            let text = chunk.valid();
            self.example = self.example.or_else(|| text.chars().find(|next| !next.is_ascii()));
            // In a word of capitals, `Ã` before a quote or a dash is real text.
            let is_western = |(before, next): &(char, char)| {
                !before.is_ascii_uppercase() && matches!(next, '¡'..='ž' | '‐'..='€')
            };
            let pairs = || text.chars().zip(text.chars().skip(1));
            self.western = self.western.or_else(|| Some(pairs().find(is_western)?.1));
            self.unfinished = chunk.invalid().to_vec();
        }
        let is_whole = self.is_valid && self.unfinished.is_empty();
        let example = self
            .western
            .filter(|_| self.named.decode_without_bom_handling(b"\xe9").0 == "é")
            .or(self.example.filter(|_| is_whole));
        // A byte-order mark overrides --encoding.
        let is_marked = self.example == Some('\u{feff}');
        let Some(example) = example.filter(|_| length == 0 && !out.is_empty() && !is_marked) else {
            return Ok(length);
        };
        let (text, name) = (example.to_string(), self.named.name());
        let misread = self.named.decode_without_bom_handling(text.as_bytes()).0;
        let cause =
            format!("it looks like UTF-8, in which it has {text:?} where {name} reads {misread:?}");
        let doubt = Doubt::new(cause, "Leave out --encoding, and save the whole file as UTF-8");
        Err(io::Error::other(doubt.to_string()))
    }
}
