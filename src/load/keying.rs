//! Reads a source in batches, and gives each row its key. Reading, keying and whatever takes the
//! rows run at once, and the rows stay in their order.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::Result;

use super::columns::{Columns, KEY_COLUMN, listed};
use super::doubts::row::{Row, is_note};
use super::doubts::survey::Spellings;
use super::error::RowProblem;
use super::layout::Layout;
use super::row::{Key, cells, delimited, push_cell};
use super::source::{Purpose, Record, Source};
use crate::facts::{Cell, KeyText, Kind};

const BATCH_BYTES: usize = 64 << 10;
const MOST_KEYERS: usize = 6;

pub struct Keyer<'a> {
    pub purpose: Purpose<'a>,
    /// If it is set, rows are spelled as a file's lines, and not packed.
    pub layout: Option<Layout>,
    /// Whether a NUL character makes a row bad, since PostgreSQL's text cannot hold one.
    pub refuses_nul: bool,
    /// The source has `--encoding`.
    pub is_decoded: bool,
}

/// Some rows, each list in the order in which they were read.
pub struct Keyed<'a> {
    pub facts: Vec<Fact<'a>>,
    pub bad: Vec<Bad<'a>>,
    /// All the columns that are known so far.
    pub columns: &'a Columns,
    pub spellings: &'a Spellings,
}

pub struct Fact<'a> {
    pub key: &'a Key,
    pub row: &'a str,
}

pub struct Bad<'a> {
    pub line: u64,
    pub raw: &'a [u8],
    pub problem: &'a RowProblem,
}

/// It passes between threads, so every byte that it holds for a row costs time.
#[derive(Default)]
struct Batch {
    raws: Vec<u8>,
    rows: String,
    items: Vec<Item>,
    /// One for each item, once they are keyed. A target's own rows have theirs from the start.
    keys: Vec<Option<Key>>,
    columns: Columns,
    spellings: Spellings,
    /// It closes its source.
    is_last: bool,
}

struct Item {
    line: u64,
    raw: Span,
    row: Span,
    problem: Option<Box<RowProblem>>,
}

/// A batch is far smaller than 4 GiB.
#[derive(Clone, Copy)]
struct Span(u32, u32);

impl Span {
    fn of(start: usize, end: usize) -> Span {
        Span(start as u32, end as u32)
    }

    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

impl Batch {
    fn push(&mut self, record: &mut Record, has_keys: bool) {
        let (raw, row) = (self.raws.len(), self.rows.len());
        self.raws.extend_from_slice(&record.raw);
        self.rows.push_str(&record.row);
        self.keys.extend(has_keys.then_some(record.key));
        self.items.push(Item {
            line: record.line,
            raw: Span::of(raw, self.raws.len()),
            row: Span::of(row, self.rows.len()),
            problem: record.problem.take().map(Box::new),
        });
    }

    fn keyed(&self) -> Keyed<'_> {
        let (mut facts, mut bad) = (Vec::with_capacity(self.items.len()), Vec::new());
        for (Item { line, raw, row, problem }, key) in self.items.iter().zip(&self.keys) {
            match (problem, key) {
                (None, Some(key)) => facts.push(Fact { key, row: &self.rows[row.range()] }),
                (Some(problem), _) => {
                    bad.push(Bad { line: *line, raw: &self.raws[raw.range()], problem })
                }
                (None, None) => unreachable!("a row without a problem has been keyed"),
            }
        }
        Keyed { facts, bad, columns: &self.columns, spellings: &self.spellings }
    }
}

impl Keyer<'_> {
    pub fn each(
        &self,
        source: &mut dyn Source,
        columns: &mut Columns,
        mut take: impl FnMut(&Keyed) -> Result<()>,
    ) -> Result<()> {
        let keyers = thread::available_parallelism().map_or(1, usize::from).min(MOST_KEYERS);
        // Each batch is announced in its turn, and follows once it is keyed.
        let (announce, announced) = mpsc::sync_channel(2 * keyers);
        let reading = Mutex::new((source, columns, None, Some(announce)));
        // A thread keys the batch that it has read, which is then still in its cache.
        let key_next = || {
            let (batch, has_more, deliver) = {
                let (source, columns, ahead, announce) = &mut *reading.lock().ok()?;
                let (deliver, delivered) = mpsc::sync_channel(1);
                announce.as_ref()?.send(delivered).ok()?;
                let (batch, has_more) = self.read_batch(*source, columns, ahead);
                announce.take_if(|_| !matches!(has_more, Ok(true)));
                (batch, has_more, deliver)
            };
            deliver.send((self.keyed(batch), has_more)).ok()
        };
        thread::scope(|scope| {
            (0..keyers).for_each(|_| _ = scope.spawn(|| while key_next().is_some() {}));
            announced.into_iter().try_for_each(|delivered| {
                let (batch, has_more) = delivered.recv().expect("reading and keying do not panic");
                take(&batch.keyed()).and(has_more.map(drop))
            })
        })
    }

    /// Reads a batch, and says whether there is more. To know that, it reads one row `ahead`. The rows before
    /// an error are still given, so that a bad row among them is reported first.
    fn read_batch(
        &self,
        source: &mut dyn Source,
        columns: &mut Columns,
        ahead: &mut Option<Record>,
    ) -> (Batch, Result<bool>) {
        let (mut batch, mut has_more) = (Batch::default(), Ok(true));
        batch.rows.reserve(BATCH_BYTES + 1_024);
        batch.items.reserve(BATCH_BYTES / 64);
        // A source's closing notes stay in one batch with the row before them.
        let has_room = |batch: &Batch, ahead: &Option<Record>| {
            let size = batch.rows.len().max(batch.raws.len());
            size < BATCH_BYTES
                || (size < 2 * BATCH_BYTES && ahead.as_ref().is_some_and(|it| is_note(&it.row)))
        };
        while has_room(&batch, ahead) {
            ahead.iter_mut().for_each(|record| batch.push(record, self.purpose.is_target));
            let record = ahead.get_or_insert_default();
            let known = columns.all.len();
            columns.earlier = known;
            match source.next_into(record, columns) {
                Ok(true) => {}
                end => {
                    has_more = end;
                    break;
                }
            }
            // A bad row must not add columns, so a row that brings new ones is checked at once.
            if columns.all.len() > known {
                let key = || Fields::new(self, columns).take(&record.row, record.key, false).err();
                record.problem = record.problem.take().or_else(key);
                record.problem.iter().for_each(|_| columns.truncate(known));
            }
        }
        (
            Batch { columns: columns.clone(), is_last: matches!(has_more, Ok(false)), ..batch },
            has_more,
        )
    }

    fn keyed(&self, mut batch: Batch) -> Batch {
        let read = std::mem::take(&mut batch.rows);
        let (rows, mut fields) = (&mut batch.rows, Fields::new(self, &batch.columns));
        rows.reserve(2 * read.len());
        batch.keys.resize(batch.items.len(), None);
        let last = || batch.items.iter().rfind(|item| !is_note(&read[item.row.range()]));
        let closing = batch.is_last.then(last).flatten().map(|item| item.row.range().start);
        for (item, key) in
            batch.items.iter_mut().zip(&mut batch.keys).filter(|(item, _)| item.problem.is_none())
        {
            let (row, start) = (&read[item.row.range()], rows.len());
            match fields.take(row, *key, closing.is_some_and(|from| item.row.range().start >= from))
            {
                Ok(own) => fields.write(key.insert(own), row, rows),
                Err(problem) => {
                    item.problem = Some(Box::new(problem));
                    if let Some((_, raw)) = delimited(row) {
                        item.raw = Span::of(batch.raws.len(), batch.raws.len() + raw.len());
                        batch.raws.extend_from_slice(raw.as_bytes());
                    }
                }
            }
            item.row = Span::of(start, rows.len());
        }
        batch.spellings = fields.spellings;
        batch
    }
}

/// Normalises and keys one row at a time.
struct Fields<'a> {
    keyer: &'a Keyer<'a>,
    columns: &'a Columns,
    /// The column of each of the key's fields.
    places: Vec<Option<usize>>,
    text: KeyText,
    cells: Vec<(usize, Cell<'a>)>,
    spellings: Spellings,
}

impl<'a> Fields<'a> {
    fn new(keyer: &'a Keyer, columns: &'a Columns) -> Self {
        let places = columns.places(keyer.purpose.recipe);
        Fields {
            keyer,
            columns,
            places,
            text: KeyText::new(keyer.purpose.recipe),
            cells: Vec::new(),
            spellings: Spellings::default(),
        }
    }

    /// Gives the row's key. A target's own rows have theirs, and stay as they are.
    fn take(
        &mut self,
        row: &'a str,
        stored_key: Option<Key>,
        is_last: bool,
    ) -> Result<Key, RowProblem> {
        self.cells.clear();
        // Not `extend`, which is not inlined here and then costs a twentieth of a load's time.
        cells(row).for_each(|cell| self.cells.push(cell));
        if self.keyer.purpose.is_target {
            return stored_key.ok_or_else(|| RowProblem::new(KEY_COLUMN, "it is missing"));
        }
        let row = Row {
            cells: &self.cells,
            columns: self.columns,
            is_last,
            is_decoded: self.keyer.is_decoded,
        };
        row.problem(self.keyer.purpose.is_exact).map_or(Ok(()), Err)?;
        self.normalise()?;
        let key = self.key()?;
        if self.keyer.layout == Some(Layout::JsonLines) {
            let numbers = self
                .cells
                .iter_mut()
                .filter(|(place, _)| self.columns.all[*place].kind == Kind::Number);
            numbers.filter(|(_, cell)| cell.is_blank()).for_each(|(_, cell)| *cell = Cell::Null);
        }
        Ok(key)
    }

    fn normalise(&mut self) -> Result<(), RowProblem> {
        for (place, cell) in &mut self.cells {
            let column = &self.columns.all[*place];
            let problem = |cause: String| RowProblem::new(&column.name, cause);
            if self.keyer.refuses_nul && cell.text().contains('\0') {
                return Err(problem("PostgreSQL cannot store the character NUL".to_owned()));
            }
            if column.kind != Kind::AsItCame || self.keyer.purpose.recipe.trims {
                let as_it_came = std::mem::replace(cell, Cell::Null);
                *cell = self
                    .keyer
                    .purpose
                    .recipe
                    .normalise(column.kind, as_it_came)
                    .map_err(problem)?;
            }
        }
        Ok(())
    }

    fn key(&mut self) -> Result<Key, RowProblem> {
        let Fields { columns, cells, text, spellings, .. } = self;
        let fields = self.keyer.purpose.recipe.fields.iter().zip(&self.places);
        for (index, (field, place)) in fields.enumerate() {
            let Some((place, cell)) = cells.iter().find(|(own, _)| Some(*own) == *place) else {
                let found =
                    listed(cells.iter().map(|(place, _)| columns.all[*place].name.as_str()));
                return Err(RowProblem::new(
                    field,
                    format!("this key column is missing; the row's columns are {found}"),
                ));
            };
            let kind = columns.all[*place].kind;
            text.add(index, kind, cell);
            spellings.see(index, Some(cell), kind != Kind::AsItCame);
        }
        Ok(text.finish())
    }

    /// Writes the row out, copying `as_read` where no cell was respelled.
    fn write(&self, key: &Key, as_read: &str, out: &mut String) {
        let Fields { cells, columns, .. } = self;
        let is_as_read = !cells
            .iter()
            .any(|(_, cell)| matches!(cell, Cell::Text(Cow::Owned(_)) | Cell::Json(Cow::Owned(_))));
        match self.keyer.layout {
            Some(layout) => {
                if !(is_as_read
                    && cells.len() == columns.all.len()
                    && layout.copy(key, as_read, out))
                {
                    layout.spell(key, cells, columns, out);
                }
            }
            None if is_as_read => out.push_str(as_read),
            None => cells.iter().for_each(|(column, cell)| push_cell(out, *column, cell)),
        }
    }
}
