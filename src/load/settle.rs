//! Goes through the copies of each fact in the order in which they were seen, and keeps one.

use std::collections::BTreeMap;

use anyhow::Result;

use super::row::{Column, Columns, cells, spread};
use super::spill::Entry;
use super::{Load, Summary};
use crate::facts::{Cell, Clock, Keep, Kind, Recipe};

/// What comes of one copy. `place` is the number of the fact's first copy.
pub enum Outcome<'a> {
    /// The copy with this number is not the first of its fact.
    Copy(u64),
    /// The fact is new, and its first copy stays.
    Inserted(&'a Entry),
    /// A later copy stays, and differs from the first.
    Replaced { place: u64, winner: &'a Entry },
}

/// What a target gives back for a cell that was written to it.
pub type AsStored = for<'c> fn(Cell<'c>, &Column) -> Cell<'c>;

pub struct Settler<'a> {
    keep: &'a Keep,
    recipe: &'a Recipe,
    deciding: Option<usize>,
    columns: &'a Columns,
    as_stored: AsStored,
    first: Option<(Entry, bool)>,
    winner: Option<Entry>,
    differing: Vec<u64>,
    summary: Summary,
}

impl<'a> Settler<'a> {
    pub fn new(
        Load { keep, recipe, .. }: &'a Load,
        columns: &'a Columns,
        as_stored: AsStored,
    ) -> Self {
        let (deciding, differing) =
            (keep.column().and_then(|name| columns.find(name)), vec![0; columns.all.len()]);
        Settler {
            keep,
            recipe,
            deciding,
            columns,
            as_stored,
            first: None,
            winner: None,
            differing,
            summary: Summary::default(),
        }
    }

    pub fn is_at(&self, entry: &Entry) -> bool {
        self.first.as_ref().is_some_and(|(first, _)| first.key == entry.key)
    }

    /// Entries come in order, a stored one before the new copies of its fact. `entry` is used up.
    pub fn take(
        &mut self,
        entry: &mut Entry,
        is_stored: bool,
        emit: &mut impl FnMut(Outcome) -> Result<()>,
    ) -> Result<()> {
        let Some((first, _)) = self.first.as_ref().filter(|_| self.is_at(entry)) else {
            self.close(emit)?;
            let (first, was_stored) = self.first.get_or_insert_default();
            std::mem::swap(first, entry);
            *was_stored = is_stored;
            return Ok(());
        };
        anyhow::ensure!(!is_stored, "the target holds the key {} twice", hex::encode(entry.key));
        let differences = self.differences(&first.row, &entry.row);
        self.summary.differing += u64::from(!differences.is_empty());
        differences.into_iter().for_each(|column| self.differing[column] += 1);
        emit(Outcome::Copy(entry.number))?;
        let [kept, newer] = [self.winner.as_ref().unwrap_or(first), entry].map(|copy| {
            cells(&copy.row)
                .find(|(column, _)| Some(*column) == self.deciding)
                .map_or(Cell::Null, |(_, cell)| cell)
        });
        if self.keep.prefers(&self.as_now_read(kept), &newer) {
            self.winner = Some(std::mem::take(entry));
        }
        Ok(())
    }

    /// A load without `--time` on this column may have stored a time as it came.
    fn as_now_read<'c>(&self, cell: Cell<'c>) -> Cell<'c> {
        let is_time =
            self.deciding.is_some_and(|column| self.columns.all[column].kind == Kind::Time);
        let is_unread = is_time && Clock::default().normalise(cell.text()).is_err();
        is_unread
            .then(|| self.recipe.normalise(Kind::Time, cell.clone()).ok())
            .flatten()
            .unwrap_or(cell)
    }

    fn close(&mut self, emit: &mut impl FnMut(Outcome) -> Result<()>) -> Result<()> {
        let winner = self.winner.take();
        let Some((first, is_stored)) = &self.first else { return Ok(()) };
        self.summary.inserted += u64::from(!is_stored);
        match winner.filter(|winner| !self.differences(&first.row, &winner.row).is_empty()) {
            Some(winner) => {
                self.summary.updated += u64::from(*is_stored);
                emit(Outcome::Replaced { place: first.number, winner: &winner })
            }
            None if *is_stored => Ok(()),
            None => emit(Outcome::Inserted(first)),
        }
    }

    /// The counts that only settling can give.
    pub fn finish(mut self, emit: &mut impl FnMut(Outcome) -> Result<()>) -> Result<Summary> {
        self.close(emit)?;
        let counts = self
            .columns
            .names()
            .map(String::from)
            .zip(self.differing)
            .filter(|(_, count)| *count > 0);
        Ok(Summary { differing_columns: counts.collect::<BTreeMap<_, _>>(), ..self.summary })
    }

    /// The columns in which the target would hold one thing for `left`, and another for `right`.
    fn differences(&self, left: &str, right: &str) -> Vec<usize> {
        if left == right {
            return Vec::new();
        }
        let [left, right] = [left, right].map(|row| {
            let mut slots = vec![Cell::Null; self.columns.all.len()];
            spread(row, &mut slots);
            slots.into_iter().zip(&self.columns.all).map(|(cell, column)| {
                let is_no_number = column.kind == Kind::Number && cell.is_blank();
                (self.as_stored)(if is_no_number { Cell::Null } else { cell }, column)
            })
        });
        let pairs = left.zip(right).enumerate();
        pairs.filter(|(_, (left, right))| left != right).map(|(column, _)| column).collect()
    }
}
