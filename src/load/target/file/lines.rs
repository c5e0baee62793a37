//! The lines of a file, written as they come. Most loads need no more; the rest edit them at the end.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use crate::load::layout::Layout;
use crate::load::row::Columns;
use crate::load::spill::{Entry, Merge};

const BUFFER_BYTES: usize = if cfg!(test) { 400 } else { 2 << 20 };
const SYNC_BYTES: u64 = 8 << 20;
const USUAL_LINE_BYTES: usize = 512;

pub struct Lines {
    layout: Layout,
    out: BufWriter<File>,
    /// Where the next line will lie.
    pub end: u64,
    pub count: u64,
    /// From each offset on, lines have so many columns. The first is where the header ends.
    widths: Vec<(u64, usize)>,
    /// Syncing as it goes leaves little to wait for at the end.
    syncer: Option<(SyncSender<()>, JoinHandle<io::Result<()>>)>,
}

impl Lines {
    pub fn new(file: File, layout: Layout, syncs: bool) -> io::Result<Lines> {
        let syncer = syncs.then(|| file.try_clone()).transpose()?.map(|file| {
            let (nudge, nudges) = mpsc::sync_channel(1);
            (nudge, thread::spawn(move || nudges.iter().try_for_each(|()| file.sync_data())))
        });
        let out = BufWriter::with_capacity(BUFFER_BYTES, file);
        Ok(Lines { layout, out, end: 0, count: 0, widths: Vec::new(), syncer })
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

    pub fn push(&mut self, line: &str) -> io::Result<()> {
        self.count += 1;
        self.write(line.as_bytes())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let start = self.end;
        self.end += bytes.len() as u64;
        if let Some((nudge, _)) = &self.syncer
            && start / SYNC_BYTES != self.end / SYNC_BYTES
        {
            // If it is busy, it will see to these bytes too.
            let _ = nudge.try_send(());
        }
        self.out.write_all(bytes)
    }

    /// The line at `offset`, if it has not left memory.
    pub fn unflushed(&self, offset: u64) -> io::Result<Option<String>> {
        let buffer = self.out.buffer();
        let Some(start) = offset.checked_sub(self.end - buffer.len() as u64) else {
            return Ok(None);
        };
        let mut line = Vec::new();
        self.layout.next_line(&mut &buffer[start as usize..], &mut line)?;
        String::from_utf8(line).map(Some).map_err(io::Error::other)
    }

    /// `is_in_order` if the offsets will rise. No line may be pushed afterwards.
    pub fn picker(&mut self, is_in_order: bool) -> io::Result<Picker<'_>> {
        self.out.rewind()?;
        let capacity = if is_in_order { 32 * USUAL_LINE_BYTES } else { USUAL_LINE_BYTES };
        let file = BufReader::with_capacity(capacity, self.out.get_ref());
        Ok(Picker { layout: self.layout, file, at: 0, line: Vec::new() })
    }

    /// Each edit has the offset of a line as its number, and what takes the line's place as its row.
    pub fn finish(mut self, columns: &Columns, mut edits: Merge, spill: &Path) -> io::Result<()> {
        self.widen(columns)?;
        if self.widths.len() > 1 || edits.next_key().is_some() {
            self.rewrite(columns, &mut edits, spill)?;
        }
        self.out.flush()?;
        self.syncer.map_or(Ok(()), |(nudge, syncer)| {
            drop(nudge);
            syncer.join().expect("syncing does not panic")
        })
    }

    fn rewrite(&mut self, columns: &Columns, edits: &mut Merge, spill: &Path) -> io::Result<()> {
        let (mut offset, mut old) = (self.widths[0].0, tempfile::tempfile_in(spill)?);
        self.out.seek(SeekFrom::Start(offset))?;
        io::copy(self.out.get_mut(), &mut old)?;
        old.rewind()?;
        self.out.rewind()?;
        self.out.get_ref().set_len(0)?;

        let (old_end, widths) = (std::mem::take(&mut self.end), std::mem::take(&mut self.widths));
        self.widen(columns)?;
        let (mut old, mut line) = (BufReader::with_capacity(BUFFER_BYTES, old), Vec::new());
        let mut edit = Entry::default();
        let mut has_edit = edits.next_into(&mut edit)?;
        let ends = widths.iter().skip(1).map(|(start, _)| *start).chain([old_end]);
        for ((_, width), end) in widths.iter().zip(ends) {
            let padding =
                self.layout.delimiter().into_iter().cycle().take(columns.all.len() - width);
            let ending: Vec<u8> = padding.chain([b'\n']).collect();
            while offset < end {
                line.clear();
                self.layout.next_line(&mut old, &mut line)?;
                let start = offset;
                offset += line.len() as u64;
                line.pop().ok_or(io::ErrorKind::UnexpectedEof)?;
                if has_edit && edit.number == start {
                    self.write(edit.row.as_bytes())?;
                    has_edit = edits.next_into(&mut edit)?;
                } else {
                    line.extend_from_slice(&ending);
                    self.write(&line)?;
                }
            }
        }
        Ok(())
    }
}

pub struct Picker<'a> {
    layout: Layout,
    file: BufReader<&'a File>,
    at: u64,
    line: Vec<u8>,
}

impl Picker<'_> {
    /// The line at this offset.
    pub fn pick(&mut self, offset: u64) -> io::Result<&str> {
        self.file.seek_relative(offset.cast_signed() - self.at.cast_signed())?;
        self.line.clear();
        self.layout.next_line(&mut self.file, &mut self.line)?;
        self.at = offset + self.line.len() as u64;
        str::from_utf8(&self.line).map_err(io::Error::other)
    }
}
