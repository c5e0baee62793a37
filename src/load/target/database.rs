//! What SQLite and PostgreSQL have in common: one transaction, and rows written in key order.

use std::collections::HashMap;
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use anyhow::Result;

use super::Target;
use crate::facts::{Cell, Kind, folded};
use crate::load::error::LoadErrorKind;
use crate::load::keying::{Fact, Keyed};
use crate::load::row::{Column, Columns, KEY_COLUMN, Key};
use crate::load::settle::{Outcome, Settler};
use crate::load::spill::{Entry, Merge, Sorter};
use crate::load::stamp::Stamp;
use crate::load::{Load, Summary};

pub const STAMPS: &str = "samekey_recipes";
const BATCH_ROWS: usize = if cfg!(test) { 3 } else { 4_096 };
const BATCH_BYTES: usize = 4 << 20;
const SORTED_BYTES: usize = 24 << 20;

/// A table that exists.
pub struct Found {
    pub stamp: Option<String>,
    /// Each column's name, and its declared type.
    pub columns: Vec<(String, String)>,
}

pub trait Engine {
    /// What `fetch` gives for a cell that `write` was given.
    fn as_stored<'c>(cell: Cell<'c>, column: &Column) -> Cell<'c>;
    /// Starts the transaction. One that writes waits for any other load.
    fn begin(&mut self, writes: bool) -> Result<()>;
    fn find(&mut self) -> Result<Option<Found>>;
    /// Creates the table or adds the columns that it lacks, and records the stamp.
    fn shape(&mut self, columns: &Columns, found: Option<&Found>, stamp: &str) -> Result<()>;
    /// The stored rows with these keys. `found` has the number and name of each stored column.
    fn fetch(&mut self, keys: &[Key], found: &[(usize, &str)]) -> Result<HashMap<Key, String>>;
    /// Each takes the place of any row with its key.
    fn write(&mut self, facts: &[Entry], columns: &Columns) -> Result<()>;
    fn count(&mut self) -> Result<u64>;
    fn end(&mut self, commits: bool) -> Result<()>;
}

pub struct Database<E> {
    engine: E,
    sorter: Sorter,
    count: u64,
}

impl<E: Engine> Database<E> {
    pub fn open(mut engine: E, load: &Load, columns: &mut Columns, spill: &Path) -> Result<Self> {
        anyhow::ensure!(
            !load.table.is_empty() && !load.table.eq_ignore_ascii_case(STAMPS),
            LoadErrorKind::Settings.saying(format!("a table cannot be named {:?}", load.table))
        );
        engine.begin(false)?;
        adopt(engine.find()?.as_ref(), load, columns)?;
        engine.end(false)?;
        Ok(Database { engine, sorter: Sorter::new(spill, SORTED_BYTES), count: 0 })
    }
}

/// Checks a table's stamp, and takes on its columns. Gives the stamp that it is to have.
fn adopt(found: Option<&Found>, load: &Load, columns: &mut Columns) -> Result<Stamp> {
    let stamp = Stamp::of(&load.recipe);
    let Some(found) = found else { return Ok(stamp) };
    let stamp = stamp.after(found.stamp.as_deref())?;
    for (name, declared) in found.columns.iter().filter(|(name, _)| name != KEY_COLUMN) {
        let column = columns.add(name, &load.recipe, false)?;
        columns.all[column].name.clone_from(name);
        columns.all[column].has_types = declared.is_empty();
        // Then a value that is no number is a bad row, with its place, and not the server's error.
        if declared == "numeric"
            && !load.recipe.fields.iter().any(|field| folded(field) == folded(name))
        {
            columns.all[column].kind = Kind::Number;
        }
    }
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
        before_commit: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Summary> {
        let (Database { mut engine, sorter, .. }, writes) = (*self, !load.is_dry_run);
        let copies = sorter.sorted()?;
        // Another load may have come in between, so the table is looked at again under the lock.
        engine.begin(writes)?;
        let found = engine.find()?;
        let stamp = adopt(found.as_ref(), load, columns)?;
        let stored = if found.is_some() { engine.count()? } else { 0 };
        if writes {
            engine.shape(columns, found.as_ref(), &stamp.json())?;
        }
        let names = found.iter().flat_map(|found| &found.columns);
        let known: Vec<_> =
            names.filter_map(|(name, _)| Some((columns.find(name)?, name.as_str()))).collect();

        let (mut settler, mut facts) = (Settler::new(load, columns, E::as_stored), Vec::new());
        let collect = |facts: &mut Vec<Entry>, outcome: Outcome| {
            if let (true, Outcome::Inserted(fact) | Outcome::Replaced { winner: fact, .. }) =
                (writes, outcome)
            {
                facts.push(fact.clone());
            }
            Ok(())
        };
        each_batch(copies, |batch| {
            let mut keys: Vec<Key> = batch
                .iter()
                .filter(|entry| stored > 0 && !settler.is_at(entry))
                .map(|entry| entry.key)
                .collect();
            keys.dedup();
            let mut rows =
                if keys.is_empty() { HashMap::new() } else { engine.fetch(&keys, &known)? };
            for mut entry in batch {
                let emit = &mut |outcome: Outcome| collect(&mut facts, outcome);
                if let Some(row) = rows.remove(&entry.key) {
                    settler.take(&mut Entry { key: entry.key, number: 0, row }, true, emit)?;
                }
                settler.take(&mut entry, false, emit)?;
            }
            engine.write(&std::mem::take(&mut facts), columns)
        })?;
        let summary = settler.finish(&mut |outcome| collect(&mut facts, outcome))?;
        engine.write(&facts, columns)?;
        before_commit()?;
        engine.end(writes)?;
        Ok(Summary { total: stored + summary.inserted, ..summary })
    }
}

/// Merges on another thread, since the database keeps this one busy.
fn each_batch(mut copies: Merge, take: impl FnMut(Vec<Entry>) -> Result<()>) -> Result<()> {
    let (batches, merged) = mpsc::sync_channel(2);
    let merger = thread::spawn(move || -> Result<()> {
        loop {
            let (mut batch, mut bytes, mut entry) =
                (Vec::with_capacity(BATCH_ROWS), 0, Entry::default());
            while batch.len() < BATCH_ROWS && bytes < BATCH_BYTES && copies.next_into(&mut entry)? {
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
