//! Splits delimited text into records, and keeps each one's line and its own bytes.

use std::io::{BufRead, BufReader, Chain, Read};
use std::ops::Range;

use anyhow::Result;
use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use memchr::{memchr_iter, memchr3};

use super::Purpose;

#[derive(Clone, Copy)]
pub struct Start {
    pub line: u64,
    pub newline: u8,
    pub delimiter: u8,
}

pub struct Records<'a, R> {
    input: BufReader<Chain<R, &'static [u8]>>,
    parser: Reader,
    purpose: Purpose<'a>,
    next: Start,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
    /// The record has no quotes, and `bytes` holds it as it stood, with its delimiters.
    is_plain: bool,
}

impl<'a, R: Read> Records<'a, R> {
    pub fn new(input: R, start: Start, purpose: Purpose<'a>) -> Self {
        let (input, parser) = (
            BufReader::with_capacity(1 << 18, input.chain(&b"\n"[..])),
            ReaderBuilder::new().delimiter(start.delimiter).build(),
        );
        Records {
            input,
            parser,
            purpose,
            next: start,
            bytes: Vec::new(),
            ends: vec![0; 16],
            count: 0,
            is_plain: false,
        }
    }

    /// Reads the next record that is not all empty, and gives the line that it starts on.
    pub fn advance(&mut self, raw: &mut Vec<u8>) -> Result<Option<u64>> {
        loop {
            let line = match self.split(raw)? {
                None => self.parse(raw)?,
                line => line,
            };
            if line.is_none() || !self.fields().all(|field| field.trim_ascii().is_empty()) {
                return Ok(line);
            }
        }
    }

    /// Takes a record that lies whole in the buffer and has no quotes, as most do. The first is left
    /// to the parser, which would otherwise drop a byte-order mark from some later one.
    fn split(&mut self, raw: &mut Vec<u8>) -> Result<Option<u64>> {
        let input = self.input.fill_buf()?;
        let end = memchr3(b'\n', b'\r', b'"', input);
        let Some(end) = end.filter(|end| input[*end] != b'"' && self.count > 0) else {
            return Ok(None);
        };
        let (line, record) = (self.next.line, &input[..end]);
        self.next.line += u64::from(input[end] == self.next.newline);
        for copy in [raw, &mut self.bytes] {
            copy.clear();
            copy.extend_from_slice(record);
        }
        self.ends.clear();
        self.ends.extend(memchr_iter(self.next.delimiter, record).chain([end]));
        (self.count, self.is_plain) = (self.ends.len(), true);
        self.input.consume(end + 1);
        Ok(Some(line))
    }

    fn parse(&mut self, raw: &mut Vec<u8>) -> Result<Option<u64>> {
        let (mut written, mut line) = (0, self.next.line);
        let lines_in =
            |bytes: &[u8]| bytes.iter().filter(|byte| **byte == self.next.newline).count() as u64;
        raw.clear();
        (self.count, self.is_plain) = (0, false);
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
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len() + 256, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::End => return Ok(None),
                ReadRecordResult::Record => {
                    // Only a quoted field can hold a line's end.
                    let is_bare = raw.len() == written + self.count;
                    self.next.line =
                        line + lines_in(&raw[if is_bare { raw.len() - 1 } else { 0 }..]);
                    raw.pop_if(|last| b"\r\n".contains(last));
                    return Ok(Some(line));
                }
            }
        }
    }

    /// Where each field lies in `bytes`.
    fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        let (mut start, gap) = (0, usize::from(self.is_plain));
        self.ends[..self.count]
            .iter()
            .map(move |end| std::mem::replace(&mut start, end + gap)..*end)
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.spans().map(|span| &self.bytes[span])
    }

    /// The same, checked as UTF-8 all at once.
    pub fn texts(&self) -> impl Iterator<Item = Option<&str>> {
        let all = &self.bytes[..self.ends[..self.count].last().copied().unwrap_or(0)];
        let valid = str::from_utf8(all)
            .unwrap_or_else(|_| all.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
        self.spans().map(|span| valid.get(span))
    }

    /// The field whose quotes are not closed, or have more after them. The parser lets that pass,
    /// and would lose the quotes, or swallow the rows that follow.
    pub fn misquoted(&self, raw: &[u8]) -> Option<usize> {
        let mut rest = Some(raw).filter(|raw| !self.is_plain && raw.contains(&b'"'))?;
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
            (is_quoted && !own.ends_with(b"\""))
                || after.first().is_some_and(|next| *next != self.next.delimiter)
        })
    }
}
