//! A CSV or JSON Lines file, with each fact where its first copy stood. Its stamp lies beside it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, bail};

use super::Target;
use super::draft::{Draft, beside};
use crate::facts::{Cell, Kind};
use crate::load::row::{Columns, KEY_COLUMN, Key, cells, spread};
use crate::load::settle::{Outcome, Settler};
use crate::load::source::{self, Dialect, Purpose, Record};
use crate::load::spill::{Entry, Merge, Playback, Sorter, Tape};
use crate::load::stamp::Stamp;
use crate::load::{Load, Summary};

const SIDECAR: &str = ".samekey.json";
const CHUNK_BYTES: usize = 1 << 20;
/// Marks a row that takes another's place. A row can be empty, and so cannot mark itself.
const REPLACEMENT: &str = "+";

pub struct FileTarget {
    sidecar: PathBuf,
    delimiter: Option<u8>,
    /// Not set in a dry run.
    draft: Option<Draft>,
    stamp: Stamp,
    spill: PathBuf,
    /// Every row in order, the stored ones first. A row's number is its place here.
    tape: Tape,
    /// The keys alone, since only the few rows that have copies need to be read by key.
    sorter: Sorter,
    stored: u64,
    stored_end: u64,
}

impl FileTarget {
    pub fn open(
        path: &Path,
        delimiter: Option<u8>,
        load: &Load,
        columns: &mut Columns,
        spill: &Path,
    ) -> Result<FileTarget> {
        let draft = (!load.is_dry_run).then(|| Draft::begin(path)).transpose()?;
        let sidecar = beside(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), SIDECAR);
        let (tape, sorter, stamp) =
            (Tape::new(spill)?, Sorter::new(spill), Stamp::of(&load.recipe));
        let mut target = FileTarget {
            sidecar,
            delimiter,
            draft,
            stamp,
            spill: spill.to_owned(),
            tape,
            sorter,
            stored: 0,
            stored_end: 0,
        };
        if !path.try_exists()? || path.metadata()?.len() == 0 {
            return Ok(target);
        }
        if !target.sidecar.try_exists()? {
            bail!(
                "it exists, and {} does not say how its keys were made; bring that back, or load into a new file",
                target.sidecar.display()
            );
        }
        target.stamp = target.stamp.after(Some(&fs::read_to_string(&target.sidecar)?))?;
        let (dialect, purpose) = (
            Dialect { delimiter, ..Dialect::default() },
            Purpose { recipe: &load.recipe, is_target: true },
        );
        let (mut rows, mut record) = (
            source::open(&path.to_string_lossy(), File::open(path)?, dialect, purpose, columns)?,
            Record::default(),
        );
        while rows.next_into(&mut record, columns)? {
            target.stored += 1;
            match (&record.flaw, &record.key) {
                (None, Some(key)) => target.push(key, &record.row)?,
                (Some(flaw), _) => bail!(
                    "it has been damaged at line {}, column {}: {}",
                    record.line,
                    flaw.column,
                    flaw.cause
                ),
                (None, None) => {
                    bail!("it has been damaged at line {}: there is no {KEY_COLUMN}", record.line)
                }
            }
        }
        Ok(FileTarget { stored_end: target.tape.end, ..target })
    }
}

impl Target for FileTarget {
    fn push(&mut self, key: &Key, row: &str) -> Result<()> {
        self.sorter.push(key, self.tape.end, "")?;
        self.tape.push(key, self.tape.end, row)?;
        Ok(())
    }

    fn finish(
        self: Box<Self>,
        load: &Load,
        columns: &mut Columns,
        before_commit: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Summary> {
        let (mut copies, mut entry) = (self.sorter.sorted()?, Entry::default());
        // Under one key, edits sort by the number of the row that they change.
        let mut edits = Sorter::new(&self.spill);
        let mut emit = |outcome: Outcome| {
            Ok(match outcome {
                Outcome::Copy(number) => edits.push(&Key::default(), number, ""),
                Outcome::Replaced { place, winner } => {
                    edits.push(&Key::default(), place, &[REPLACEMENT, &winner.row].concat())
                }
                Outcome::Inserted(_) => Ok(()),
            }?)
        };
        let mut settler = Settler::new(load, columns);
        settler.blanks_are_alike = self.delimiter.is_some();
        settler.keeps_types = self.delimiter.is_none();
        let mut tape = self.tape.rewound()?;
        while copies.next_into(&mut entry)? {
            if settler.is_at(&entry) || copies.next_key() == Some(&entry.key) {
                tape.pick_into(entry.number, &mut entry)?;
            }
            let is_stored = entry.number < self.stored_end;
            settler.take(&mut entry, is_stored, &mut emit)?;
        }
        drop(copies);
        let summary = settler.finish(&mut emit)?;
        let summary = Summary { total: self.stored + summary.inserted, ..summary };
        let Some(draft) = self.draft else { return Ok(summary) };

        write(&draft.file, Layout { columns, delimiter: self.delimiter }, tape, edits.sorted()?)?;
        // A stamp without its file does no harm, and a file without its stamp would be refused.
        let mut sidecar = Draft::begin(&self.sidecar)?;
        writeln!(sidecar.file, "{}", self.stamp.json())?;
        draft.publish(|| sidecar.publish(before_commit))?;
        Ok(summary)
    }
}

/// Rows are spelled on this thread, and written and synced on others.
fn write(file: &File, layout: Layout, mut tape: Playback, mut edits: Merge) -> Result<()> {
    tape.rewind()?;
    let (chunks, to_write) = mpsc::sync_channel::<Vec<u8>>(4);
    thread::scope(|scope| {
        // Syncing as it goes leaves little to wait for at the end.
        let (written, to_sync) = mpsc::sync_channel(0);
        let syncer = scope.spawn(move || to_sync.iter().try_for_each(|()| file.sync_data()));
        let writer = scope.spawn(move || {
            let mut file = file;
            to_write
                .iter()
                .try_for_each(|chunk| file.write_all(&chunk).map(|()| _ = written.try_send(())))
        });
        let (mut entry, mut edit, mut chunk) =
            (Entry::default(), Entry::default(), layout.header());
        let mut has_edit = edits.next_into(&mut edit)?;
        while tape.next_into(&mut entry)? {
            if has_edit && edit.number == entry.number {
                edit.row
                    .strip_prefix(REPLACEMENT)
                    .into_iter()
                    .for_each(|row| layout.spell(&entry.key, row, &mut chunk));
                has_edit = edits.next_into(&mut edit)?;
            } else {
                layout.spell(&entry.key, &entry.row, &mut chunk);
            }
            if chunk.len() >= CHUNK_BYTES
                && chunks
                    .send(std::mem::replace(&mut chunk, Vec::with_capacity(2 * CHUNK_BYTES)))
                    .is_err()
            {
                break;
            }
        }
        let _ = chunks.send(chunk);
        drop(chunks);
        [writer, syncer]
            .into_iter()
            .try_for_each(|thread| Ok(thread.join().expect("writing does not panic")?))
    })
}

#[derive(Clone, Copy)]
struct Layout<'a> {
    columns: &'a Columns,
    delimiter: Option<u8>,
}

impl Layout<'_> {
    fn header(self) -> Vec<u8> {
        let Some(delimiter) = self.delimiter else { return Vec::new() };
        let mut out = KEY_COLUMN.as_bytes().to_vec();
        self.columns.names().for_each(|name| push_field(name, delimiter, &mut out));
        out.push(b'\n');
        out
    }

    fn spell(self, key: &Key, row: &str, out: &mut Vec<u8>) {
        let mut digits = [[0; 2]; 32];
        digits.iter_mut().zip(key).for_each(|(pair, byte)| {
            *pair = [byte / 16, byte % 16]
                .map(|digit| digit + if digit < 10 { b'0' } else { b'a' - 10 })
        });
        let Some(delimiter) = self.delimiter else {
            return self.spell_json(digits.as_flattened(), row, out);
        };
        out.extend_from_slice(digits.as_flattened());
        let start = out.len();
        // Most rows have every column, in order.
        let in_order = cells(row).zip(0..).take_while(|((column, _), place)| column == place);
        if in_order.map(|((_, cell), _)| push_field(cell.text(), delimiter, out)).count()
            < self.columns.all.len()
        {
            let mut slots = vec![Cell::Null; self.columns.all.len()];
            spread(row, &mut slots);
            out.truncate(start);
            slots.iter().for_each(|cell| push_field(cell.text(), delimiter, out));
        }
        out.push(b'\n');
    }

    fn spell_json(self, key: &[u8], row: &str, out: &mut Vec<u8>) {
        let quote = |text: &str, out: &mut Vec<u8>| {
            serde_json::to_writer(out, text).expect("any text is JSON")
        };
        out.extend([b"{\"", KEY_COLUMN.as_bytes(), b"\":\"", key, b"\""].concat());
        for (column, cell) in cells(row) {
            let column = &self.columns.all[column];
            out.push(b',');
            quote(&column.name, out);
            out.push(b':');
            match &cell {
                Cell::Json(json) => out.extend_from_slice(json.as_bytes()),
                Cell::Text(text) if !(column.kind == Kind::Number && cell.is_blank()) => {
                    quote(text, out)
                }
                _ => out.extend_from_slice(b"null"),
            }
        }
        out.extend_from_slice(b"}\n");
    }
}

fn push_field(text: &str, delimiter: u8, out: &mut Vec<u8>) {
    out.push(delimiter);
    if text.bytes().any(|byte| byte <= b',' && (byte == delimiter || b"\"\n\r".contains(&byte))) {
        out.extend(format!("\"{}\"", text.replace('"', "\"\"")).bytes());
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}
