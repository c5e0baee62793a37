//! Goes through the copies of each fact in the order in which they were seen, and keeps one.

use anyhow::Result;

use super::columns::{Column, Columns};
use super::doubts::{self, Doubt};
use super::row::{cells, spread};
use super::spill::Entry;
use super::{Load, Summary};
use crate::facts::{Cell, Clock, Keep, Kind, Recipe};

/// What comes of one copy. `place` is the number of the fact's first copy.
pub enum Outcome {
    /// The copy with this number is not the first of its fact.
    Copy(u64),
    /// The fact is new, and its first copy stays.
    Inserted(Entry),
    /// A later copy stays, and differs from the first.
    Replaced { place: u64, winner: Entry },
}

/// What a target gives back for a cell that was written to it.
pub type AsStored = for<'c> fn(Cell<'c>, &Column) -> Cell<'c>;

/// How many copies differ from the first of their fact, and how many of those in each column.
#[derive(Default)]
pub struct Differences {
    copies: u64,
    by_column: Vec<u64>,
    doubt: Option<Doubt>,
}

pub struct Settler<'a> {
    keep: &'a Keep,
    recipe: &'a Recipe,
    is_exact: bool,
    deciding: Option<usize>,
    columns: &'a Columns,
    as_stored: AsStored,
    first: Option<(Entry, bool)>,
    winner: Option<Entry>,
    pub differences: Differences,
    summary: Summary,
}

impl<'a> Settler<'a> {
    pub fn new(
        Load { keep, recipe, is_exact, .. }: &'a Load,
        columns: &'a Columns,
        as_stored: AsStored,
    ) -> Self {
        let deciding = keep.column().and_then(|name| columns.find(name));
        Settler {
            keep,
            recipe,
            is_exact: *is_exact,
            deciding,
            columns,
            as_stored,
            first: None,
            winner: None,
            differences: Differences::default(),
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
            self.first = Some((std::mem::take(entry), is_stored));
            return Ok(());
        };
        anyhow::ensure!(!is_stored, "the target holds the key {} twice", hex::encode(entry.key));
        self.differences.count(&first.row, &entry.row, self.columns, self.as_stored);
        emit(Outcome::Copy(entry.number))?;
        let [kept, newer] = [self.winner.as_ref().unwrap_or(first), entry].map(|copy| {
            cells(&copy.row)
                .find(|(column, _)| Some(*column) == self.deciding)
                .map_or(Cell::Null, |(_, cell)| cell)
        });
        let kept = self.as_now_read(kept);
        if let Some(doubt) =
            self.keep.column().and_then(|name| doubts::order::of(name, &kept, &newer))
        {
            doubt.stop_unless(self.is_exact)?;
        }
        if self.keep.prefers(&kept, &newer) {
            self.winner = Some(std::mem::take(entry));
        }
        Ok(())
    }

    /// A load without `--time` or `--number` on this column may have stored a value as it came. A word such
    /// as `N/A` is then no value at all.
    fn as_now_read<'c>(&self, cell: Cell<'c>) -> Cell<'c> {
        match self.deciding.map_or(Kind::AsItCame, |column| self.columns.all[column].kind) {
            Kind::AsItCame => cell,
            _ if !cell.text().contains(|next: char| next.is_ascii_digit()) => Cell::Null,
            Kind::Time if Clock::default().normalise(cell.text()).is_err() => {
                self.recipe.normalise(Kind::Time, cell.clone()).unwrap_or(cell)
            }
            _ => cell,
        }
    }

    fn close(&mut self, emit: &mut impl FnMut(Outcome) -> Result<()>) -> Result<()> {
        let winner = self.winner.take();
        let Some((first, is_stored)) = self.first.take() else { return Ok(()) };
        self.summary.inserted += u64::from(!is_stored);
        match winner.filter(|winner| {
            !differing(&first.row, &winner.row, self.columns, self.as_stored).is_empty()
        }) {
            Some(winner) => {
                self.summary.updated += u64::from(is_stored);
                emit(Outcome::Replaced { place: first.number, winner })
            }
            None if is_stored => Ok(()),
            None => emit(Outcome::Inserted(first)),
        }
    }

    /// The counts that only settling can give.
    pub fn finish(mut self, emit: &mut impl FnMut(Outcome) -> Result<()>) -> Result<Summary> {
        self.close(emit)?;
        self.differences.doubt.map_or(Ok(()), |doubt| doubt.stop_unless(self.is_exact))?;
        let counts = self
            .columns
            .names()
            .map(String::from)
            .zip(self.differences.by_column)
            .filter(|(_, count)| *count > 0);
        Ok(Summary {
            differing: self.differences.copies,
            differing_columns: counts.collect(),
            ..self.summary
        })
    }
}

impl Differences {
    pub fn count(&mut self, first: &str, copy: &str, columns: &Columns, as_stored: AsStored) {
        let differing = differing(first, copy, columns, as_stored);
        self.copies += u64::from(!differing.is_empty());
        if !differing.is_empty() && self.doubt.is_none() {
            self.doubt = doubts::row::of_merged(cells(copy), columns);
        }
        self.by_column.resize(columns.all.len(), 0);
        differing.into_iter().for_each(|column| self.by_column[column] += 1);
    }
}

/// The columns in which the target would hold one thing for `left`, and another for `right`.
fn differing<'a>(
    left: &'a str,
    right: &'a str,
    columns: &Columns,
    as_stored: AsStored,
) -> Vec<usize> {
    let differs = |column: usize, left: Cell<'a>, right: Cell<'a>| {
        let column = &columns.all[column];
        left != right && {
            let [left, right] = [left, right].map(|cell| {
                if column.kind == Kind::Number && cell.is_blank() { Cell::Null } else { cell }
            });
            as_stored(left, column) != as_stored(right, column)
        }
    };
    // Most rows have the same columns in the same order.
    let (mut lefts, mut rights, mut found) = (cells(left), cells(right), Vec::new());
    loop {
        match (lefts.next(), rights.next()) {
            (None, None) => return found,
            (Some((column, left)), Some((same, right))) if column == same => {
                found.extend(differs(column, left, right).then_some(column));
            }
            _ => break,
        }
    }
    let [left, right] = [left, right].map(|row| {
        let mut slots = vec![Cell::Null; columns.all.len()];
        spread(row, &mut slots);
        slots
    });
    let pairs = left.into_iter().zip(right).enumerate();
    pairs
        .filter_map(|(column, (left, right))| differs(column, left, right).then_some(column))
        .collect()
}
