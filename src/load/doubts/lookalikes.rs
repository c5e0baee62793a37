//! Finds a new fact whose key looks like another fact's. Rows are sorted on disk by their respelled keys.

use std::path::Path;

use anyhow::{Result, bail};
use sha2::{Digest, Sha256};

use super::Doubt;
use super::spelling::{Spellings, number, remedy, respelled};
use crate::facts::{Cell, KeyText, Kind, Recipe};
use crate::load::columns::Columns;
use crate::load::error::LoadErrorKind;
use crate::load::row::{Key, cells, push_cell};
use crate::load::spill::{Entry, Sorter};

const SORTED_BYTES: usize = 8 << 20;
/// Of stored facts that look alike, a new one is compared with no more than this.
const MOST_ALIKE: usize = 64;
/// Bounds the types that are tried for a stored row's cells.
const MOST_TYPINGS: usize = 1 << 10;

pub struct Lookalikes<'a> {
    recipe: &'a Recipe,
    places: Vec<Option<usize>>,
    sorter: Sorter,
}

impl<'a> Lookalikes<'a> {
    pub fn new(recipe: &'a Recipe, columns: &Columns, spill: &Path) -> Self {
        Lookalikes {
            recipe,
            places: columns.places(recipe),
            sorter: Sorter::new(spill, SORTED_BYTES),
        }
    }

    pub fn see(&mut self, key: &Key, row: &str, is_new: bool) -> Result<()> {
        let (mut alike, mut packed) = (Sha256::new(), hex::encode(&key[..16]));
        for cell in key_cells(&self.places, row) {
            alike.update(respelled(cell.text()) + "\0");
            push_cell(&mut packed, 0, &cell);
        }
        // New facts come first.
        Ok(self.sorter.push(&alike.finalize().into(), u64::from(!is_new), &packed)?)
    }

    pub fn finish(self) -> Result<()> {
        let (mut sorted, mut entry) = (self.sorter.sorted()?, Entry::default());
        let mut new: Vec<Entry> = Vec::new();
        while sorted.next_into(&mut entry)? {
            new.retain(|other| other.key == entry.key);
            let (own, row) = entry.row.split_at(32);
            if new.iter().any(|other| other.row.starts_with(own)) {
                continue;
            }
            if let Some(doubt) =
                new.iter().find_map(|other| doubt(self.recipe, row, &other.row[32..]))
            {
                doubt.stop_unless(false)?;
            }
            if entry.number == 0 && new.len() < MOST_ALIKE && sorted.next_key() == Some(&entry.key)
            {
                new.push(entry.clone());
            }
        }
        Ok(())
    }
}

fn doubt(recipe: &Recipe, one: &str, other: &str) -> Option<Doubt> {
    let pairs = Vec::from_iter(
        recipe
            .fields
            .iter()
            .zip(cells(one).zip(cells(other)))
            .map(|(field, (one, other))| (field, one.1, other.1)),
    );
    let differing = pairs.iter().filter(|(_, one, other)| one.text() != other.text());
    let remedies =
        differing.clone().map(|(field, one, other)| remedy(field, one.text(), other.text()));
    let mut remedies = remedies.collect::<Option<Vec<_>>>()?;
    let example = match differing.clone().next() {
        Some((field, one, other)) => {
            format!("{field} is {} in one and {} in the other", one.brief(), other.brief())
        }
        None => {
            let numbers = pairs.iter().filter(|(field, one, _)| {
                recipe.kind(field) == Kind::AsItCame && number(one.text()).is_some()
            });
            let options =
                Vec::from_iter(numbers.map(|(field, ..)| format!("--number {field}"))).join(" ");
            remedies.push(match options.is_empty() {
                true => "load sources of one format only".to_owned(),
                false => format!("load the sources into a new target with {options}"),
            });
            let shown = Vec::from_iter(pairs.iter().map(|(_, one, _)| one.brief())).join(", ");
            format!(
                "both are {shown:.200}, but a value came once as text and once as JSON, or as two kinds of blank"
            )
        }
    };
    remedies.dedup();
    let cause = format!("two rows would be two facts although their keys look alike: {example}");
    Some(Doubt::new(cause, format!("If they are one fact, {}", remedies.join("; and "))))
}

/// Adds the spellings of a stored row's key. If the load `begins_trimming`, that must leave the key as it is.
pub fn survey(
    recipe: &Recipe,
    columns: &Columns,
    (key, row): (&Key, &str),
    begins_trimming: bool,
    spellings: &mut Spellings,
) -> Result<()> {
    let stored = Vec::from_iter(key_cells(&columns.places(recipe), row));
    let keyed = as_keyed(recipe, key, &stored);
    let spaced = stored.iter().find(|cell| cell.text() != cell.text().trim());
    if begins_trimming && (spaced.is_some() || keyed.is_none()) {
        let example = spaced.map_or("values that it no longer has".to_owned(), |cell| {
            format!("values such as {}", cell.brief())
        });
        bail!(LoadErrorKind::OtherRecipe.saying(format!(
            "its keys were made without --trim, from {example}, so --trim could load the same facts again"
        )));
    }
    for (index, field) in recipe.fields.iter().enumerate() {
        spellings.see(
            index,
            keyed.as_ref().map(|cells| &cells[index]),
            recipe.kind(field) != Kind::AsItCame,
        );
    }
    Ok(())
}

/// The cells with the types that they had when they made this key. Most targets keep only their text.
fn as_keyed<'a>(recipe: &Recipe, key: &Key, stored: &'a [Cell]) -> Option<Vec<Cell<'a>>> {
    let typings = |cell: &'a Cell| match cell.text() {
        "" => vec![Cell::Text("".into()), Cell::Null],
        text if text.parse::<crate::value::Value>().is_ok() => {
            vec![Cell::Text(text.into()), Cell::Json(text.into())]
        }
        text => vec![Cell::Text(text.into())],
    };
    let (choices, mut text) = (Vec::from_iter(stored.iter().map(typings)), KeyText::new(recipe));
    let count = choices.iter().fold(1, |count, some| MOST_TYPINGS.min(count * some.len()));
    (0..count).find_map(|mut number| {
        let mut pick = |some: &Vec<Cell<'a>>| {
            let rest = number / some.len();
            some[std::mem::replace(&mut number, rest) % some.len()].clone()
        };
        let cells = Vec::from_iter(choices.iter().map(&mut pick));
        for (index, (field, cell)) in recipe.fields.iter().zip(&cells).enumerate() {
            text.add(index, recipe.kind(field), cell);
        }
        (text.finish() == *key).then_some(cells)
    })
}

fn key_cells<'a>(places: &[Option<usize>], row: &'a str) -> impl Iterator<Item = Cell<'a>> {
    let cell = move |place: &Option<usize>| cells(row).find(|(column, _)| Some(*column) == *place);
    places.iter().map(move |place| cell(place).map_or(Cell::Null, |(_, cell)| cell))
}
