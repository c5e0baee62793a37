//! Reads a source in batches, and gives each row its key. Reading, keying and whatever takes the
//! rows run at once, and the rows stay in their order.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::mpsc;
use std::thread;

use anyhow::Result;

use super::row::{Columns, Key, cells, listed, push_cell};
use super::source::{Flaw, Record, Source};
use crate::facts::{Cell, KeyText, Kind, Recipe};

const BATCH_BYTES: usize = 256 << 10;
const MOST_KEYERS: usize = 6;

pub struct Keyer<'a> {
    pub recipe: &'a Recipe,
    /// PostgreSQL's text cannot hold it.
    pub refuses_nul: bool,
}

pub enum Keyed<'a> {
    Fact { key: &'a Key, row: &'a str },
    Bad { line: u64, raw: &'a [u8], flaw: &'a Flaw },
}

#[derive(Default)]
struct Batch {
    raws: Vec<u8>,
    rows: String,
    items: Vec<Item>,
    columns: Columns,
}

struct Item {
    line: u64,
    raw: Range<usize>,
    row: Range<usize>,
    key: Option<Key>,
    flaw: Option<Box<Flaw>>,
}

impl Keyer<'_> {
    pub fn each(
        &self,
        source: &mut dyn Source,
        columns: &mut Columns,
        mut take: impl FnMut(Keyed) -> Result<()>,
    ) -> Result<()> {
        let keyers = thread::available_parallelism().map_or(1, usize::from).min(MOST_KEYERS);
        thread::scope(|scope| {
            let lane = |_| {
                let ((read, unkeyed), (keyed, done)) =
                    (mpsc::sync_channel::<Batch>(2), mpsc::sync_channel(2));
                scope.spawn(move || {
                    unkeyed.into_iter().try_for_each(|batch| keyed.send(self.keyed(batch)).ok())
                });
                (read, done)
            };
            let (inlets, outlets): (Vec<_>, Vec<_>) = (0..keyers).map(lane).unzip();
            let reader = scope.spawn(move || -> Result<()> {
                for inlet in inlets.iter().cycle() {
                    let (batch, has_more) = read_batch(source, columns);
                    if inlet.send(batch).is_err() || !has_more? {
                        break;
                    }
                }
                Ok(())
            });
            for batch in outlets.iter().cycle().map_while(|outlet| outlet.recv().ok()) {
                for Item { line, raw, row, key, flaw } in &batch.items {
                    take(match (flaw, key) {
                        (None, Some(key)) => Keyed::Fact { key, row: &batch.rows[row.clone()] },
                        (Some(flaw), _) => {
                            Keyed::Bad { line: *line, raw: &batch.raws[raw.clone()], flaw }
                        }
                        (None, None) => unreachable!("a row without a flaw has been keyed"),
                    })?;
                }
            }
            reader.join().expect("reading does not panic")
        })
    }

    fn keyed(&self, mut batch: Batch) -> Batch {
        let (read, columns) = (std::mem::take(&mut batch.rows), &batch.columns);
        batch.rows.reserve(read.len());
        let places: Vec<_> = self.recipe.fields.iter().map(|field| columns.find(field)).collect();
        let (mut text, mut normal) = (KeyText::default(), Vec::new());
        for item in batch.items.iter_mut().filter(|item| item.flaw.is_none()) {
            let (row, start) = (&read[item.row.clone()], batch.rows.len());
            if item.key.is_some() {
                batch.rows.push_str(row);
            } else {
                match self
                    .normalise(row, columns, &mut normal)
                    .and_then(|()| self.key(&normal, &places, columns, &mut text))
                {
                    Ok(key) => item.key = Some(key),
                    Err(flaw) => item.flaw = Some(Box::new(flaw)),
                }
                match normal.iter().any(|(_, cell)| {
                    matches!(cell, Cell::Text(Cow::Owned(_)) | Cell::Json(Cow::Owned(_)))
                }) {
                    true => normal
                        .iter()
                        .for_each(|(column, cell)| push_cell(&mut batch.rows, *column, cell)),
                    false => batch.rows.push_str(row),
                }
            }
            item.row = start..batch.rows.len();
        }
        batch
    }

    fn normalise<'r>(
        &self,
        row: &'r str,
        columns: &Columns,
        normal: &mut Vec<(usize, Cell<'r>)>,
    ) -> Result<(), Flaw> {
        normal.clear();
        for (place, cell) in cells(row) {
            let column = &columns.all[place];
            let flaw = |cause| Flaw { column: column.name.clone(), cause };
            if self.refuses_nul && cell.text().contains('\0') {
                return Err(flaw("PostgreSQL cannot store the character NUL".to_owned()));
            }
            normal.push((
                place,
                if column.kind == Kind::AsItCame {
                    cell
                } else {
                    self.recipe.normalise(column.kind, cell).map_err(flaw)?
                },
            ));
        }
        Ok(())
    }

    fn key(
        &self,
        row: &[(usize, Cell)],
        places: &[Option<usize>],
        columns: &Columns,
        text: &mut KeyText,
    ) -> Result<Key, Flaw> {
        for (field, place) in self.recipe.fields.iter().zip(places) {
            let Some((place, cell)) = row.iter().find(|(own, _)| Some(*own) == *place) else {
                *text = KeyText::default();
                let found = listed(row.iter().map(|(place, _)| columns.all[*place].name.as_str()));
                return Err(Flaw {
                    column: field.clone(),
                    cause: format!("this key column is missing; the row's columns are {found}"),
                });
            };
            text.add(field, columns.all[*place].kind, cell);
        }
        Ok(text.finish())
    }
}

/// Also says whether there is more. The rows before an error still come, so the first cause is told.
fn read_batch(source: &mut dyn Source, columns: &mut Columns) -> (Batch, Result<bool>) {
    let (mut batch, mut record, mut has_more) = (Batch::default(), Record::default(), Ok(true));
    batch.raws.reserve(BATCH_BYTES + 1_024);
    batch.rows.reserve(2 * BATCH_BYTES);
    while batch.raws.len() < BATCH_BYTES {
        has_more = source.next_into(&mut record, columns);
        if !matches!(has_more, Ok(true)) {
            break;
        }
        let (raw, row) = (batch.raws.len(), batch.rows.len());
        batch.raws.extend_from_slice(&record.raw);
        batch.rows.push_str(&record.row);
        let flaw = record.flaw.take().map(Box::new);
        batch.items.push(Item {
            line: record.line,
            raw: raw..batch.raws.len(),
            row: row..batch.rows.len(),
            key: record.key,
            flaw,
        });
    }
    (Batch { columns: columns.clone(), ..batch }, has_more)
}
