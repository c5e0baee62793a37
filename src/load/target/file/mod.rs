//! A CSV or JSON Lines file, with each fact where its first copy stood. Its stamp lies beside it.

mod copies;
mod line_reader;
mod lines;
mod recent;
mod stored;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Target;
use crate::facts::Keep;
use crate::load::columns::Columns;
use crate::load::doubts::lookalikes::Lookalikes;
use crate::load::doubts::survey::{Spellings, Survey};
use crate::load::draft::Draft;
use crate::load::error::RowProblem;
use crate::load::keying::{Bad, Keyed, Keyer};
use crate::load::layout::Layout;
use crate::load::paths::sidecar_of;
use crate::load::row::{Key, cells};
use crate::load::settle::{Outcome, Settler};
use crate::load::source::{self, Dialect, Purpose};
use crate::load::spill::{Entry, Sorter};
use crate::load::stamp::Stamp;
use crate::load::{Load, Summary};
use copies::{Copies, Copy};
use lines::Lines;
use stored::{Contents, Sidecar};

/// Less than for a database, since the recent keys take most of the memory.
const SORTED_BYTES: usize = 12 << 20;
/// Stands for the offset of a copy that was set aside.
const NOT_WRITTEN: u64 = u64::MAX;

pub struct FileTarget {
    sidecar: PathBuf,
    layout: Layout,
    /// Not set in a dry run.
    draft: Option<Draft>,
    stamp: Stamp,
    /// The sidecar's text, if the target has rows or a header.
    recorded: Option<String>,
    keep: Keep,
    spill: PathBuf,
    /// The stored rows come first.
    lines: Lines,
    copies: Copies,
    stored: u64,
    stored_end: u64,
    /// The length and checksum of the file as it was found, if there was one.
    found: Option<(u64, u32)>,
}

impl FileTarget {
    pub fn open(
        path: &Path,
        layout: Layout,
        load: &Load,
        columns: &mut Columns,
        spill: &Path,
    ) -> Result<FileTarget> {
        let draft = (!load.is_dry_run).then(|| Draft::begin(path)).transpose()?;
        let file = match &draft {
            Some(draft) => draft.file.try_clone()?,
            None => tempfile::tempfile_in(spill)?,
        };
        let mut target = FileTarget {
            sidecar: sidecar_of(path),
            layout,
            lines: Lines::new(file, layout, draft.is_some())?,
            draft,
            stamp: Stamp::of(&load.recipe),
            recorded: None,
            keep: load.keep.clone(),
            spill: spill.to_owned(),
            copies: Copies::new(spill),
            stored: 0,
            stored_end: 0,
            found: None,
        };
        if path.try_exists()? {
            if path.metadata()?.len() > 0 {
                target.take_stored(path, load, columns)?;
            }
            let found = *target.found.insert(target.lines.measure());
            if stored::is_unaccounted_for(path, &target.sidecar, found, load.is_exact)? {
                target.stamp.spellings = None;
            }
            target.survey(load, columns)?;
        }
        Ok(target)
    }

    fn take_stored(&mut self, path: &Path, load: &Load, columns: &mut Columns) -> Result<()> {
        if !self.sidecar.try_exists()? {
            bail!(
                "it exists, and {} does not say how its keys were made; bring that back, or load into a new file",
                self.sidecar.display()
            );
        }
        let recorded = self.recorded.insert(fs::read_to_string(&self.sidecar)?);
        self.stamp = self.stamp.after(Some(recorded))?;
        let taken = (&mut self.lines, &mut self.copies);
        let read = Contents::in_sidecar(recorded)
            .map(|it| it.read(path, self.layout, &load.recipe, taken));
        match read.transpose()?.flatten() {
            Some(own) => *columns = own,
            None => self.copy_stored(path, load, columns)?,
        }
        (self.stored, self.stored_end) = (self.copies.count, self.lines.end);
        let names = columns.names().filter(|_| self.stored > 0).map(String::from);
        self.stamp.adopt(load, &Vec::from_iter(names))
    }

    fn survey(&mut self, load: &Load, columns: &Columns) -> Result<()> {
        let Stamp { spellings, begins_trimming, .. } = &mut self.stamp;
        let end = if *begins_trimming || spellings.is_none() { self.stored_end } else { 0 };
        let all = spellings.get_or_insert_default();
        let mut survey = Survey::new(load, columns, *begins_trimming);
        each_row(&mut self.lines, self.layout, end, columns, |key, row, _| {
            survey.see(key, row, all)
        })
    }

    /// Reads a target that another program has written since, and spells its rows as we do.
    fn copy_stored(&mut self, path: &Path, load: &Load, columns: &mut Columns) -> Result<()> {
        self.copies = Copies::new(&self.spill);
        let dialect = Dialect { delimiter: self.layout.delimiter(), ..Dialect::default() };
        let purpose =
            Purpose { recipe: &load.recipe, deciding: None, is_target: true, is_exact: true };
        let mut rows =
            source::open(&path.to_string_lossy(), File::open(path)?, dialect, purpose, columns)?;
        let keyer =
            Keyer { purpose, layout: Some(self.layout), refuses_nul: false, is_decoded: false };
        keyer.each(&mut *rows, columns, |keyed| match keyed.bad.first() {
            None => {
                self.lines.widen(keyed.columns)?;
                self.copies.sift(keyed, self.layout, None, &mut self.lines)
            }
            Some(Bad { line, problem: RowProblem { column, cause, .. }, .. }) => {
                bail!("it has been damaged or cut short at line {line}, column {column}: {cause}. If another program saved it, save it again as UTF-8 with the delimiter that it had")
            }
        })
    }
}

/// Shows `see` each row that lies before `end`, with its offset.
fn each_row(
    lines: &mut Lines,
    layout: Layout,
    end: u64,
    columns: &Columns,
    mut see: impl FnMut(&Key, &str, u64) -> Result<()>,
) -> Result<()> {
    let (mut read, mut row, mut offset) = (layout.reader(columns), String::new(), lines.start());
    lines.reader.cursor = offset;
    while offset < end {
        let line = lines.pick(offset)?;
        if let Some(key) = layout.key_in(line.as_bytes()) {
            read(line, &mut row).and_then(|()| see(&key, &row, offset))?;
        }
        offset += line.len() as u64;
    }
    lines.reader.cursor = lines.start();
    Ok(())
}

impl Target for FileTarget {
    fn push(&mut self, keyed: &Keyed) -> Result<()> {
        self.lines.widen(keyed.columns)?;
        self.copies.sift(keyed, self.layout, Some(&self.keep), &mut self.lines)
    }

    fn finish(
        mut self: Box<Self>,
        load: &Load,
        columns: &mut Columns,
        spellings: &Spellings,
        before_commit: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Summary> {
        let FileTarget { layout, mut lines, mut copies, stored, stored_end, spill, .. } = *self;
        // Under one key, edits sort by the offset of the line that they change.
        let (mut edits, mut total) = (Sorter::new(&spill, SORTED_BYTES), lines.count);
        let mut emit = |outcome: Outcome| {
            let mut line = String::new();
            let offset = match outcome {
                Outcome::Copy(NOT_WRITTEN) | Outcome::Inserted(_) => return Ok(()),
                Outcome::Copy(offset) => {
                    total -= 1;
                    offset
                }
                Outcome::Replaced { place, winner } => {
                    let row: Vec<_> = cells(&winner.row).collect();
                    layout.spell(&winner.key, &row, columns, &mut line);
                    place
                }
            };
            Ok(edits.push(&Key::default(), offset, &line)?)
        };
        let (mut settler, mut read) =
            (Settler::new(load, columns, layout.as_stored()), layout.reader(columns));
        settler.differences = std::mem::take(&mut copies.differences);
        let mut copies = copies.sorted()?;
        let (mut sorted, mut entry) = (Entry::default(), Entry::default());
        while copies.next_into(&mut sorted)? {
            if !settler.is_at(&sorted) && copies.next_key() != Some(&sorted.key) {
                continue;
            }
            let Copy { offset, line } = Copy::of(&sorted);
            let is_stored = offset.map_or(sorted.number < stored, |offset| offset < stored_end);
            (entry.key, entry.number) = (sorted.key, offset.unwrap_or(NOT_WRITTEN));
            read(line.map_or_else(|| lines.pick(entry.number), Ok)?, &mut entry.row)?;
            settler.take(&mut entry, is_stored, &mut emit)?;
        }
        drop(copies);
        let summary = settler.finish(&mut emit)?;
        let summary = Summary { total, inserted: total - stored, ..summary };
        let all = self.stamp.spellings.get_or_insert_default();
        all.include(spellings);
        if summary.inserted > 0 && all.may_look_alike() && !load.is_exact {
            let (mut lookalikes, end) = (Lookalikes::new(&load.recipe, columns, &spill), lines.end);
            each_row(&mut lines, layout, end, columns, |key, row, offset| {
                lookalikes.see(key, row, offset >= stored_end)
            })?;
            lookalikes.finish()?;
        }
        let Some(draft) = self.draft else { return Ok(summary) };

        lines.widen(columns)?;
        let edits = edits.sorted()?;
        let changes = self.recorded.is_none()
            || lines.end > stored_end
            || lines.has_widened()
            || edits.next_key().is_some();
        let (bytes, crc32) =
            if changes { lines.finish(columns, edits, &spill)? } else { lines.measure() };
        let contents =
            &Contents { bytes, crc32, columns: columns.names().map(String::from).collect() };
        let text = |before| Sidecar { stamp: &self.stamp, contents, before }.text();
        let record = |text: &str, first: &mut dyn FnMut() -> Result<()>| {
            let mut sidecar = Draft::begin(&self.sidecar)?;
            sidecar.file.write_all(text.as_bytes())?;
            sidecar.publish(first)
        };
        let (settled, pending) = (text(None), text(self.found));
        match changes {
            false if Some(&settled) == self.recorded.as_ref() => before_commit()?,
            false => record(&settled, before_commit)?,
            // The stamp is written first: alone it does no harm, but a file without one would be refused.
            true => draft.publish(|| record(&pending, before_commit))?,
        }
        if changes && pending != settled {
            // The load is done even if this fails, or if the next load has already written its own.
            _ = record(&settled, &mut || {
                anyhow::ensure!(fs::read_to_string(&self.sidecar)? == pending);
                Ok(())
            });
        }
        Ok(summary)
    }
}
