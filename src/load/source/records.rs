//! Splits delimited text into records, and keeps each one's line and its own bytes.

use std::io::{BufRead, BufReader, Chain, Read};

use anyhow::Result;
use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use memchr::{memchr_iter, memchr3};

use super::Purpose;

#[derive(Clone, Copy)]
pub struct Start {
    pub line: u64,
    pub newline: u8,
    pub delimiter: u8,
    pub has_quotes: bool,
}

pub struct Records<'a, R> {
    input: BufReader<Chain<R, &'static [u8]>>,
    parser: Reader,
    purpose: Purpose<'a>,
    next: Start,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
}

impl<'a, R: Read> Records<'a, R> {
    pub fn new(input: R, start: Start, purpose: Purpose<'a>) -> Self {
        let (input, parser) = (
            BufReader::with_capacity(1 << 18, input.chain(&b"\n"[..])),
            ReaderBuilder::new().delimiter(start.delimiter).quoting(start.has_quotes).build(),
        );
        Records {
            input,
            parser,
            purpose,
            next: start,
            bytes: vec![0; 1 << 10],
            ends: vec![0; 16],
            count: 0,
        }
    }

    pub fn delimiter(&self) -> u8 {
        self.next.delimiter
    }

    pub fn newline(&self) -> u8 {
        self.next.newline
    }

    /// Offers `take` the next record if, like most, it has no quotes and needs no parser. Gives its
    /// line if it was taken.
    pub fn offer_plain(&mut self, take: impl FnOnce(&str) -> bool) -> Option<u64> {
        let input = self.input.buffer();
        // Skip the LF of a CRLF, which both this and the parser leave unread after a record.
        let start = usize::from(input.starts_with(b"\n"));
        let end = start + memchr3(b'\n', b'\r', b'"', &input[start..])?;
        if input[end] == b'"' || !take(str::from_utf8(&input[start..end]).ok()?) {
            return None;
        }
        let line = self.next.line + u64::from(input[..start] == [self.next.newline]);
        self.next.line = line + u64::from(input[end] == self.next.newline);
        self.input.consume(end + 1);
        Some(line)
    }

    /// Reads the next record that is not all empty, and gives the line that it starts on.
    pub fn advance(&mut self, raw: &mut Vec<u8>) -> Result<Option<u64>> {
        loop {
            let line = self.read(raw)?;
            if line.is_none() || !self.fields().all(|field| field.trim_ascii().is_empty()) {
                return Ok(line);
            }
        }
    }

    fn read(&mut self, raw: &mut Vec<u8>) -> Result<Option<u64>> {
        let (mut written, mut line) = (0, self.next.line);
        let lines_in =
            |bytes: &[u8]| bytes.iter().filter(|byte| **byte == self.next.newline).count() as u64;
        raw.clear();
        self.count = 0;
        loop {
            let input = self.input.fill_buf()?;
            let (result, read, wrote, ended) = self.parser.read_record(
                input,
                &mut self.bytes[written..],
                &mut self.ends[self.count..],
            );
            let blank = if raw.is_empty() {
                input[..read].iter().take_while(|byte| b"\r\n".contains(byte)).count()
            } else {
                0
            };
            line += lines_in(&input[..blank]);
            raw.extend_from_slice(&input[blank..read]);
            self.input.consume(read);
            (written, self.count) = (written + wrote, self.count + ended);
            match result {
                _ if raw.len() > self.purpose.largest_record() => {
                    return Err(self.purpose.too_large(line));
                }
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::End => return Ok(None),
                ReadRecordResult::Record => {
                    // Only a quoted field can hold a line break, so a plain record has one only at its end.
                    let is_plain = raw.len() == written + self.count;
                    self.next.line =
                        line + lines_in(&raw[if is_plain { raw.len() - 1 } else { 0 }..]);
                    raw.pop_if(|last| b"\r\n".contains(last));
                    return Ok(Some(line));
                }
            }
        }
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.count).map(|index| {
            &self.bytes
                [index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
        })
    }

    /// The same, checked as UTF-8 all at once.
    pub fn texts(&self) -> impl Iterator<Item = Option<&str>> + Clone {
        let all = &self.bytes[..self.ends[..self.count].last().copied().unwrap_or(0)];
        let valid = str::from_utf8(all)
            .unwrap_or_else(|_| all.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
        self.ends[..self.count]
            .iter()
            .scan(0, |start, end| Some(valid.get(std::mem::replace(start, *end)..*end)))
    }

    pub fn has_quotes(&self) -> bool {
        self.next.has_quotes
    }

    /// The field whose quotes are not closed, or have more after them. The parser lets that pass,
    /// and would lose the quotes, or swallow the rows that follow.
    pub fn misquoted(&self, raw: &[u8]) -> Option<usize> {
        let mut rest = Some(raw).filter(|raw| self.next.has_quotes && raw.contains(&b'"'))?;
        self.fields().position(|field| {
            let is_quoted = rest.starts_with(b"\"");
            let length = field.len()
                + if is_quoted {
                    2 + field.iter().filter(|byte| **byte == b'"').count()
                } else {
                    0
                };
            let Some((own, after)) = rest.split_at_checked(length) else { return true };
            rest = after.get(1..).unwrap_or_default();
            // The parser drops a quote that closes too early, and so may leave the length as it should be.
            let quotes = |text: &[u8]| memchr_iter(b'"', text).count();
            let is_closed = || own.ends_with(b"\"") && quotes(own) == 2 + 2 * quotes(field);
            (is_quoted && !is_closed())
                || after.first().is_some_and(|next| *next != self.next.delimiter)
        })
    }
}
