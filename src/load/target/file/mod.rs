//! A CSV or JSON Lines file, with each fact where its first copy stood. Its stamp lies beside it.

mod copies;
mod lines;
mod recent;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Target;
use crate::load::draft::Draft;
use crate::load::keying::{Bad, Keyed, Keyer};
use crate::load::layout::Layout;
use crate::load::paths::sidecar_of;
use crate::load::row::{Columns, Key, cells};
use crate::load::settle::{Outcome, Settler};
use crate::load::source::{self, Dialect, Purpose, RowProblem};
use crate::load::spill::{Entry, Sorter};
use crate::load::stamp::Stamp;
use crate::load::{Load, Summary};
use copies::{Copies, Copy};
use lines::Lines;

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
    spill: PathBuf,
    /// The stored rows come first.
    lines: Lines,
    copies: Copies,
    stored: u64,
    stored_end: u64,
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
            spill: spill.to_owned(),
            copies: Copies::new(spill),
            stored: 0,
            stored_end: 0,
        };
        if path.try_exists()? && path.metadata()?.len() > 0 {
            target.take_stored(path, load, columns)?;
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
        self.stamp = self.stamp.after(Some(&fs::read_to_string(&self.sidecar)?))?;
        let dialect = Dialect { delimiter: self.layout.delimiter(), ..Dialect::default() };
        let purpose = Purpose { recipe: &load.recipe, is_target: true };
        let mut rows =
            source::open(&path.to_string_lossy(), File::open(path)?, dialect, purpose, columns)?;
        let keyer = Keyer { purpose, layout: Some(self.layout), refuses_nul: false };
        keyer.each(&mut *rows, columns, |keyed| match keyed.bad.first() {
            None => self.push(keyed),
            Some(Bad { line, problem: RowProblem { column, cause }, .. }) => {
                bail!("it has been damaged at line {line}, column {column}: {cause}")
            }
        })?;
        (self.stored, self.stored_end) = (self.copies.count, self.lines.end);
        Ok(())
    }
}

impl Target for FileTarget {
    fn push(&mut self, keyed: &Keyed) -> Result<()> {
        self.lines.widen(keyed.columns)?;
        Ok(self.copies.sift(&keyed.facts, &mut self.lines)?)
    }

    fn finish(
        self: Box<Self>,
        load: &Load,
        columns: &mut Columns,
        before_commit: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Summary> {
        let FileTarget { layout, mut lines, copies, stored, stored_end, spill, .. } = *self;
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
        let (mut copies, mut picker) = (copies.sorted(&mut lines)?, lines.picker(false)?);
        let (mut sorted, mut entry) = (Entry::default(), Entry::default());
        while copies.next_into(&mut sorted)? {
            if !settler.is_at(&sorted) && copies.next_key() != Some(&sorted.key) {
                continue;
            }
            let Copy { offset, line } = Copy::of(&sorted);
            let is_stored = offset.map_or(sorted.number < stored, |offset| offset < stored_end);
            (entry.key, entry.number) = (sorted.key, offset.unwrap_or(NOT_WRITTEN));
            read(line.map_or_else(|| picker.pick(entry.number), Ok)?, &mut entry.row)?;
            settler.take(&mut entry, is_stored, &mut emit)?;
        }
        drop(copies);
        let summary = settler.finish(&mut emit)?;
        let summary = Summary { total, inserted: total - stored, ..summary };
        let Some(draft) = self.draft else { return Ok(summary) };

        lines.finish(columns, edits.sorted()?, &spill)?;
        // A stamp without its file does no harm, and a file without its stamp would be refused.
        let mut sidecar = Draft::begin(&self.sidecar)?;
        writeln!(sidecar.file, "{}", self.stamp.json())?;
        draft.publish(|| sidecar.publish(before_commit))?;
        Ok(summary)
    }
}
