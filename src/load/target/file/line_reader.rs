//! Reads the lines of a file by their offsets.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use crate::load::layout::Layout;

const IN_ORDER_BYTES: u64 = if cfg!(test) { 200 } else { 256 << 10 };
const USUAL_LINE_BYTES: u64 = if cfg!(test) { 80 } else { 512 };

pub struct LineReader {
    layout: Layout,
    /// The existing target and its length. Offsets below that length are read from it.
    pub stored: Option<(File, u64)>,
    /// The file from which all other offsets are read.
    pub rest: File,
    /// One for lines that are read in order, and one for the others.
    windows: [Window; 2],
    /// Where the next line in order lies.
    pub cursor: u64,
    after_last: u64,
}

#[derive(Default)]
struct Window {
    start: u64,
    bytes: Vec<u8>,
}

impl Window {
    fn from(&self, offset: u64) -> &[u8] {
        let skipped =
            offset.checked_sub(self.start).and_then(|skipped| usize::try_from(skipped).ok());
        skipped.and_then(|skipped| self.bytes.get(skipped..)).unwrap_or_default()
    }
}

impl LineReader {
    pub fn new(layout: Layout, rest: File) -> LineReader {
        LineReader {
            layout,
            stored: None,
            rest,
            windows: Default::default(),
            cursor: 0,
            after_last: 0,
        }
    }

    pub fn stored_end(&self) -> u64 {
        self.stored.as_ref().map_or(0, |(_, length)| *length)
    }

    /// With its line break.
    pub fn line_at(&mut self, offset: u64) -> io::Result<&[u8]> {
        let is_in_order = [self.cursor, self.after_last].contains(&offset);
        let window = usize::from(!is_in_order);
        let length = loop {
            let held = self.windows[window].from(offset);
            if let Some(length) = self.layout.line_length(held) {
                break length;
            }
            let (held, least) =
                (held.len(), if is_in_order { IN_ORDER_BYTES } else { USUAL_LINE_BYTES });
            if self.fill(window, offset, least.max(2 * held as u64))? == held {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        };
        self.after_last = offset + length as u64;
        if is_in_order {
            self.cursor = self.after_last;
        }
        Ok(&self.windows[window].from(offset)[..length])
    }

    /// The line at this offset, and as much of what follows as has been read with it.
    pub fn lines_from(&mut self, offset: u64) -> io::Result<&[u8]> {
        self.cursor = offset;
        self.line_at(offset)?;
        Ok(self.windows[0].from(offset))
    }

    /// Passes the next stored line in order, if it is this one.
    pub fn skip_if_next(&mut self, line: &str) -> io::Result<bool> {
        if self.cursor + line.len() as u64 > self.stored_end() {
            return Ok(false);
        }
        if self.windows[0].from(self.cursor).len() < line.len() {
            self.fill(0, self.cursor, IN_ORDER_BYTES.max(line.len() as u64))?;
        }
        let is_next = self.windows[0].from(self.cursor).starts_with(line.as_bytes());
        self.cursor += if is_next { line.len() as u64 } else { 0 };
        Ok(is_next)
    }

    fn fill(&mut self, window: usize, start: u64, most: u64) -> io::Result<usize> {
        let (mut file, most) = match &self.stored {
            Some((file, length)) if start < *length => (file, most.min(length - start)),
            _ => (&self.rest, most),
        };
        let window = &mut self.windows[window];
        window.start = start;
        window.bytes.resize(most as usize, 0);
        file.seek(SeekFrom::Start(start))?;
        let length = file.read(&mut window.bytes)?;
        window.bytes.truncate(length);
        Ok(length)
    }
}
