//! What the databases have in common: one transaction, and rows written in key order.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use anyhow::Result;

use super::Target;
use crate::facts::{Cell, Kind, folded};
use crate::load::columns::{Column, Columns, KEY_COLUMN};
use crate::load::doubts::lookalikes::Lookalikes;
use crate::load::doubts::survey::{Spellings, Survey};
use crate::load::error::LoadErrorKind;
use crate::load::keying::{Fact, Keyed};
use crate::load::row::Key;
use crate::load::settle::{Outcome, Settler};
use crate::load::spill::{Entry, Merge, Sorter};
use crate::load::stamp::Stamp;
use crate::load::{Load, Summary};

pub const STAMPS: &str = "samekey_recipes";
const BATCH_BYTES: usize = 4 << 20;
const SORTED_BYTES: usize = 24 << 20;
/// Looking up one key costs about as much as reading this many rows of a range.
const LOOKUP_COST: u64 = 3;
const RANGE_ROWS: u64 = if cfg!(test) { 2 } else { 20_000 };

/// A table that exists.
pub struct Found {
    pub stamp: Option<String>,
    /// Each column's name, and its declared type.
    pub columns: Vec<(String, String)>,
}

impl Found {
    pub fn type_of(&self, column: &str) -> Option<&str> {
        self.columns.iter().find(|(name, _)| name == column).map(|(_, declared)| declared.as_str())
    }
}

/// Which stored rows are wanted. The keys are in order.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    With(&'a [Key]),
    Between(&'a [Key; 2]),
}

pub trait Engine {
    /// Whether two names that differ only in case are one column.
    const IGNORES_CASE: bool = true;
    const BATCH_ROWS: usize = if cfg!(test) { 3 } else { 4_096 };

    /// What `fetch` gives for a cell that `write` was given.
    fn as_stored<'c>(cell: Cell<'c>, column: &Column) -> Cell<'c>;
    /// Starts the transaction. One that writes waits for any other load.
    fn begin(&mut self, writes: bool) -> Result<()>;
    fn find(&mut self) -> Result<Option<Found>>;
    /// Creates the table or adds the columns that it lacks, and records the stamp. A dry run has no
    /// stamp. This and `write` then change nothing, but refuse what they would refuse in a real load.
    fn shape(
        &mut self,
        columns: &Columns,
        found: Option<&Found>,
        stamp: Option<&str>,
    ) -> Result<()>;
    /// In any order. `found` has the number and name of each stored column.
    fn fetch(&mut self, rows: Rows, found: &[(usize, &str)]) -> Result<Vec<Entry>>;
    /// The facts whose keys are `replaced` take the place of stored rows, and the others are new.
    fn write(&mut self, facts: &[Entry], replaced: &[Key], columns: &Columns) -> Result<()>;
    fn count(&mut self) -> Result<u64>;
    fn end(&mut self, commits: bool) -> Result<()>;

    /// Whether a commit that failed with this error has surely not taken effect.
    fn is_refusal(_: &anyhow::Error) -> bool {
        false
    }

    fn warnings(&self) -> &[String] {
        &[]
    }
}

pub struct Database<E> {
    engine: E,
    sorter: Sorter,
    count: u64,
    spill: PathBuf,
}

/// The facts that are settled, and not yet written.
#[derive(Default)]
struct Pending {
    facts: Vec<Entry>,
    replaced: Vec<Key>,
}

impl<E: Engine> Database<E> {
    pub fn open(mut engine: E, load: &Load, columns: &mut Columns, spill: &Path) -> Result<Self> {
        anyhow::ensure!(
            !load.table.is_empty() && !load.table.eq_ignore_ascii_case(STAMPS),
            LoadErrorKind::Settings.saying(format!("a table cannot be named {:?}", load.table))
        );
        columns.ignores_case = E::IGNORES_CASE;
        engine.begin(false)?;
        adopt(engine.find()?.as_ref(), load, columns)?;
        engine.end(false)?;
        Ok(Database {
            engine,
            sorter: Sorter::new(spill, SORTED_BYTES),
            count: 0,
            spill: spill.to_owned(),
        })
    }
}

/// Checks a table's stamp, and takes on its columns. Gives the stamp that it is to have.
fn adopt(found: Option<&Found>, load: &Load, columns: &mut Columns) -> Result<Stamp> {
    let mut stamp = Stamp::of(&load.recipe);
    if let Some(found) = found {
        stamp = stamp.after(found.stamp.as_deref())?;
        let (own, mut taken) =
            (found.columns.iter().filter(|(name, _)| name != KEY_COLUMN), Vec::new());
        for (name, _) in own.clone() {
            let spelling = stamp.renamed.get(name).unwrap_or(name);
            let column = columns.add_among(spelling, |_| false, &taken, &load.recipe, false)?;
            columns.all[column].name.clone_from(name);
            taken.push(column);
        }
        stamp.adopt(
            load,
            &Vec::from_iter(taken.iter().map(|column| columns.all[*column].spelling.clone())),
        )?;
        for (column, (_, declared)) in taken.into_iter().zip(own) {
            columns.all[column].has_types = declared.is_empty();
            // So that a non-number is reported as a bad row, with its line, and not as the server's error.
            if declared == "numeric" && !columns.all[column].is_key {
                columns.all[column].kind = Kind::Number;
            }
        }
    }
    let renamed =
        columns.all.iter().filter(|column| folded(&column.name) != folded(&column.spelling));
    stamp.renamed = renamed.map(|column| (column.name.clone(), column.spelling.clone())).collect();
    Ok(stamp)
}

impl<E: Engine> Target for Database<E> {
    fn push(&mut self, keyed: &Keyed) -> Result<()> {
        for Fact { key, row } in &keyed.facts {
            self.count += 1;
            self.sorter.push(key, self.count, row)?;
        }
        Ok(())
    }

    fn finish(
        self: Box<Self>,
        load: &Load,
        columns: &mut Columns,
        spellings: &Spellings,
        before_commit: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Summary> {
        let (Database { mut engine, sorter, count, spill }, writes) = (*self, !load.is_dry_run);
        let copies = sorter.sorted()?;
        // Another load may have come in between, so the table is looked at again under the lock.
        engine.begin(writes)?;
        let found = engine.find()?;
        let mut stamp = adopt(found.as_ref(), load, columns)?;
        let stored = if found.is_some() { engine.count()? } else { 0 };
        let names = found.iter().flat_map(|found| &found.columns);
        let known: Vec<_> = names
            .filter_map(|(name, _)| {
                Some((columns.names().position(|own| own == name)?, name.as_str()))
            })
            .collect();
        let needs_survey = stamp.begins_trimming || stamp.spellings.is_none();
        let mut survey = Survey::new(load, columns, stamp.begins_trimming);
        let all = stamp.spellings.get_or_insert_default();
        for ends in ranges(stored).filter(|_| needs_survey) {
            for Entry { key, row, .. } in &engine.fetch(Rows::Between(&ends), &known)? {
                survey.see(key, row, all)?;
            }
        }
        all.include(spellings);
        let mut lookalikes = (all.may_look_alike() && !load.is_exact)
            .then(|| Lookalikes::new(&load.recipe, columns, &spill));
        engine.shape(columns, found.as_ref(), writes.then(|| stamp.json()).as_deref())?;

        let (mut settler, mut pending) =
            (Settler::new(load, columns, E::as_stored), Pending::default());
        each_batch(copies, E::BATCH_ROWS, |batch| {
            let unsettled = batch.iter().filter(|entry| stored > 0 && !settler.is_at(entry));
            let mut keys = Vec::from_iter(unsettled.map(|entry| entry.key));
            keys.dedup();
            let mut rows = match keys[..] {
                [] => Vec::new(),
                [first, .., last]
                    if LOOKUP_COST * count >= stored && keys.len() > E::BATCH_ROWS / 8 =>
                {
                    engine.fetch(Rows::Between(&[first, last]), &known)?
                }
                _ => engine.fetch(Rows::With(&keys), &known)?,
            };
            rows.sort_unstable_by_key(|row| row.key);
            let mut rows = rows.into_iter().peekable();
            for mut entry in batch {
                let emit = &mut |outcome: Outcome| pending.take(outcome);
                while let Some(mut row) = rows.next_if(|row| row.key <= entry.key) {
                    if row.key == entry.key {
                        settler.take(&mut row, true, emit)?;
                    }
                }
                settler.take(&mut entry, false, emit)?;
            }
            pending.write(&mut engine, columns, &mut lookalikes)
        })?;
        let mut summary = settler.finish(&mut |outcome| pending.take(outcome))?;
        pending.write(&mut engine, columns, &mut lookalikes)?;
        if let Some(mut lookalikes) = lookalikes.filter(|_| summary.inserted > 0) {
            for ends in ranges(stored + summary.inserted).filter(|_| stored > 0) {
                let rows = engine.fetch(Rows::Between(&ends), &known)?;
                rows.iter().try_for_each(|entry| lookalikes.see(&entry.key, &entry.row, false))?;
            }
            lookalikes.finish()?;
        }
        before_commit()?;
        engine.end(writes).map_err(|cause| match writes && !E::is_refusal(&cause) {
            true => LoadErrorKind::OutcomeUnknown
                .of(cause.context("the commit was not confirmed"))
                .into(),
            false => cause,
        })?;
        summary.warnings.extend_from_slice(engine.warnings());
        Ok(Summary { total: stored + summary.inserted, ..summary })
    }
}

impl Pending {
    fn take(&mut self, outcome: Outcome) -> Result<()> {
        // Only a stored row has the number 0.
        let is_stored = matches!(outcome, Outcome::Replaced { place: 0, .. });
        if let Outcome::Inserted(fact) | Outcome::Replaced { winner: fact, .. } = outcome {
            self.replaced.extend(is_stored.then_some(fact.key));
            self.facts.push(fact);
        }
        Ok(())
    }

    fn write(
        &mut self,
        engine: &mut impl Engine,
        columns: &Columns,
        lookalikes: &mut Option<Lookalikes>,
    ) -> Result<()> {
        let Pending { facts, replaced } = std::mem::take(self);
        if let Some(lookalikes) = lookalikes {
            let mut new = facts.iter().filter(|fact| replaced.binary_search(&fact.key).is_err());
            new.try_for_each(|fact| lookalikes.see(&fact.key, &fact.row, true))?;
        }
        engine.write(&facts, &replaced, columns)
    }
}

/// Keys are spread evenly, so each of these ranges has about [`RANGE_ROWS`] rows.
fn ranges(stored: u64) -> impl Iterator<Item = [Key; 2]> {
    let count = u128::from(stored.div_ceil(RANGE_ROWS));
    let key = |start: u128, rest: u8| {
        let start = (start as u64).to_be_bytes();
        std::array::from_fn(|index| start.get(index).copied().unwrap_or(rest))
    };
    (0..count).map(move |part| {
        [key((part << 64) / count, 0), key(((part + 1) << 64) / count - 1, u8::MAX)]
    })
}

/// Merges on another thread, since the database keeps this one busy.
fn each_batch(
    mut copies: Merge,
    most: usize,
    take: impl FnMut(Vec<Entry>) -> Result<()>,
) -> Result<()> {
    let (batches, merged) = mpsc::sync_channel(2);
    let merger = thread::spawn(move || -> Result<()> {
        loop {
            let (mut batch, mut bytes, mut entry) = (Vec::with_capacity(most), 0, Entry::default());
            while batch.len() < most && bytes < BATCH_BYTES && copies.next_into(&mut entry)? {
                bytes += entry.row.len();
                batch.push(std::mem::take(&mut entry));
            }
            if batch.is_empty() || batches.send(batch).is_err() {
                return Ok(());
            }
        }
    });
    merged.into_iter().try_for_each(take)?;
    merger.join().expect("merging does not panic")
}

/// For a database that holds every value as text.
pub fn as_text(cell: Cell<'_>) -> Cell<'_> {
    match cell {
        Cell::Json(text) => Cell::Text(text),
        other => other,
    }
}

/// `schema.table`, or a table alone. A part in double quotes may hold a dot.
pub fn split_table(name: &str) -> Result<(Option<String>, String)> {
    let mut is_quoted = false;
    let is_between_parts = |next: char| {
        is_quoted ^= next == '"';
        next == '.' && !is_quoted
    };
    let unquoted = |part: &str| match part.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inner) if name.contains('.') => inner.replace("\"\"", "\""),
        _ => part.to_owned(),
    };
    match &Vec::from_iter(name.split(is_between_parts).map(unquoted))[..] {
        [table] => Ok((None, table.clone())),
        parts if parts.iter().any(String::is_empty) => Ok((None, name.to_owned())),
        [_, table] if table.eq_ignore_ascii_case(STAMPS) => {
            anyhow::bail!(LoadErrorKind::Settings.saying(format!("a table cannot be named {name:?}")))
        }
        [schema, table] => Ok((Some(schema.clone()), table.clone())),
        _ => anyhow::bail!(LoadErrorKind::Settings.saying(format!(
            "a table is named as table or schema.table, and not as {name:?}; put a part that has a dot in double quotes"
        ))),
    }
}

/// A name that stays a name, whatever it holds.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The start and the end of a statement that inserts rows, or replaces those with their keys.
pub fn upsert(table: &str, columns: &Columns) -> [String; 2] {
    let names: Vec<_> = columns.names().map(quoted).collect();
    let updates: Vec<_> = names.iter().map(|name| format!("{name} = excluded.{name}")).collect();
    [
        format!("INSERT INTO {table} ({KEY_COLUMN}, {})", names.join(", ")),
        format!("ON CONFLICT ({KEY_COLUMN}) DO UPDATE SET {}", updates.join(", ")),
    ]
}
