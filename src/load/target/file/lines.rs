//! The lines of a file, written as they come. Most loads need no more; the rest edit them at the end.
//!
//! Lines that the target has already can stay where they are until the file is known to change.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use crc32fast::Hasher;

use super::line_reader::LineReader;
use crate::load::columns::Columns;
use crate::load::layout::Layout;
use crate::load::spill::{Entry, Merge};

const BUFFER_BYTES: usize = if cfg!(test) { 400 } else { 1 << 20 };
const SYNC_BYTES: u64 = 8 << 20;

pub struct Lines {
    layout: Layout,
    out: File,
    /// The last lines, which are not in `out` yet.
    buffer: Vec<u8>,
    /// What the buffer held before. A retry tends to come soon, and finds its first copy there.
    previous: Vec<u8>,
    pub reader: LineReader,
    /// The checksum of everything before the buffer.
    checksum: Hasher,
    /// Where the next line will lie.
    pub end: u64,
    pub count: u64,
    /// From each offset on, lines have so many columns. The first is where the header ends.
    widths: Vec<(u64, usize)>,
    /// Syncing as it goes leaves little to wait for at the end.
    syncer: Option<(SyncSender<()>, JoinHandle<io::Result<()>>)>,
}

impl Lines {
    pub fn new(out: File, layout: Layout, syncs: bool) -> io::Result<Lines> {
        let syncer = syncs.then(|| out.try_clone()).transpose()?.map(|file| {
            let (nudge, nudges) = mpsc::sync_channel(1);
            (nudge, thread::spawn(move || nudges.iter().try_for_each(|()| file.sync_data())))
        });
        let reader = LineReader::new(layout, out.try_clone()?);
        let (buffer, previous, checksum, widths) = Default::default();
        Ok(Lines {
            layout,
            out,
            buffer,
            previous,
            reader,
            checksum,
            end: 0,
            count: 0,
            widths,
            syncer,
        })
    }

    /// Takes a file's lines as the first, without copying them. They must be as we write them.
    pub fn begin_with(&mut self, stored: LineReader, count: u64, checksum: u32, columns: &Columns) {
        let start = self.layout.header(columns).len() as u64;
        (self.end, self.count, self.widths) =
            (stored.stored_end(), count, vec![(start, columns.all.len())]);
        self.checksum = Hasher::new_with_initial_len(checksum, self.end);
        (self.reader.stored, self.reader.cursor) = (stored.stored, start);
    }

    /// Where the header ends.
    pub fn start(&self) -> u64 {
        self.widths.first().map_or(0, |(start, _)| *start)
    }

    /// The lines that follow have these columns.
    pub fn widen(&mut self, columns: &Columns) -> io::Result<()> {
        match self.widths.last() {
            None => self.write(self.layout.header(columns).as_bytes())?,
            Some((_, width)) if *width < columns.all.len() && self.layout != Layout::JsonLines => {}
            Some(_) => return Ok(()),
        }
        self.widths.push((self.end, columns.all.len()));
        Ok(())
    }

    pub fn has_widened(&self) -> bool {
        self.widths.len() > 1
    }

    pub fn push(&mut self, line: &str) -> io::Result<()> {
        self.count += 1;
        self.write(line.as_bytes())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.buffer.extend_from_slice(bytes);
        self.end += bytes.len() as u64;
        if self.buffer.len() < BUFFER_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> io::Result<()> {
        let start = self.end - self.buffer.len() as u64;
        self.out.seek(SeekFrom::Start(start))?;
        self.out.write_all(&self.buffer)?;
        self.checksum.update(&self.buffer);
        std::mem::swap(&mut self.buffer, &mut self.previous);
        self.buffer.clear();
        if let Some((nudge, _)) = &self.syncer
            && start / SYNC_BYTES != self.end / SYNC_BYTES
        {
            // If the syncer already has a nudge waiting, that sync will cover these bytes too.
            let _ = nudge.try_send(());
        }
        Ok(())
    }

    /// The line at this offset.
    pub fn pick(&mut self, offset: u64) -> io::Result<&str> {
        let back = usize::try_from(self.end - offset).unwrap_or(usize::MAX);
        let (last, before) = (self.buffer.len(), self.previous.len());
        let held = match back {
            _ if back <= last => Some(&self.buffer[last - back..]),
            _ if back <= last + before => Some(&self.previous[last + before - back..]),
            _ => None,
        };
        let line = match held {
            Some(held) => &held[..self.layout.line_length(held).unwrap_or(held.len())],
            None => self.reader.line_at(offset)?,
        };
        str::from_utf8(line).map_err(io::Error::other)
    }

    /// Gives the file's length and checksum, which are the target's too if nothing has changed.
    pub fn measure(&self) -> (u64, u32) {
        let mut checksum = self.checksum.clone();
        checksum.update(&self.buffer);
        (self.end, checksum.finalize())
    }

    /// Each edit has the offset of a line as its number, and what takes the line's place as its row.
    pub fn finish(
        mut self,
        columns: &Columns,
        mut edits: Merge,
        spill: &Path,
    ) -> io::Result<(u64, u32)> {
        self.flush()?;
        if self.has_widened() || edits.next_key().is_some() {
            self.rewrite(columns, &mut edits, spill)?;
        } else if let Some((stored, length)) = &self.reader.stored {
            copy(stored, &self.out, 0, *length)?;
        }
        let measured = self.measure();
        self.syncer.map_or(Ok(measured), |(nudge, syncer)| {
            drop(nudge);
            syncer.join().expect("syncing does not panic").map(|()| measured)
        })
    }

    fn rewrite(&mut self, columns: &Columns, edits: &mut Merge, spill: &Path) -> io::Result<()> {
        let mut old = LineReader::new(self.layout, tempfile::tempfile_in(spill)?);
        old.stored = self.reader.stored.take();
        copy(&self.out, &old.rest, old.stored_end(), self.end)?;
        self.out.set_len(0)?;
        self.checksum.reset();

        let mut offset = self.start();
        let (old_end, widths) = (std::mem::take(&mut self.end), std::mem::take(&mut self.widths));
        self.widen(columns)?;
        let mut edit = Entry::default();
        let mut has_edit = edits.next_into(&mut edit)?;
        let ends = widths.iter().skip(1).map(|(start, _)| *start).chain([old_end]);
        for ((_, width), end) in widths.iter().zip(ends) {
            let padding =
                self.layout.delimiter().into_iter().cycle().take(columns.all.len() - width);
            let ending: Vec<u8> = padding.chain([b'\n']).collect();
            while offset < end {
                let (line, start) = (old.line_at(offset)?, offset);
                offset += line.len() as u64;
                if has_edit && edit.number == start {
                    self.write(edit.row.as_bytes())?;
                    has_edit = edits.next_into(&mut edit)?;
                } else {
                    self.write(&line[..line.len() - 1])?;
                    self.write(&ending)?;
                }
            }
        }
        self.flush()
    }
}

/// Copies the bytes from `start` to `end` to the same place in another file.
fn copy(mut from: &File, mut to: &File, start: u64, end: u64) -> io::Result<()> {
    from.seek(SeekFrom::Start(start))?;
    to.seek(SeekFrom::Start(start))?;
    match io::copy(&mut from.take(end - start), &mut to)? {
        copied if copied == end - start => Ok(()),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
