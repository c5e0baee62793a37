//! Finds a new fact whose key looks like another fact's. Rows are sorted on disk by their respelled keys.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::Doubt;
use super::dates::{date_form, iso_time};
use super::spelling::{number, option, remedy, respelled};
use crate::facts::{Cell, Kind, Recipe};
use crate::load::columns::Columns;
use crate::load::row::{Key, cells, cells_at, push_cell};
use crate::load::spill::{Entry, Sorter};

const SORTED_BYTES: usize = 8 << 20;
/// A sorted row starts with so many hex digits of its fact's key.
const KEY_DIGITS: usize = 32;
const MOST_FORMS: usize = 16;

pub struct Lookalikes<'a> {
    recipe: &'a Recipe,
    places: Vec<Option<usize>>,
    sorter: Sorter,
    /// One for each field.
    dates: Vec<Dates>,
}

#[derive(Clone, Default)]
struct Dates {
    /// An example of each form, by whether it is new and by the form.
    forms: BTreeMap<(bool, String), String>,
    /// How many more values are dates than are not. Among many codes, a few look like dates by chance.
    lead: i64,
}

impl<'a> Lookalikes<'a> {
    pub fn new(recipe: &'a Recipe, columns: &Columns, spill: &Path) -> Self {
        let (sorter, dates) =
            (Sorter::new(spill, SORTED_BYTES), vec![Dates::default(); recipe.fields.len()]);
        Lookalikes { recipe, places: columns.places(recipe), sorter, dates }
    }

    pub fn see(&mut self, key: &Key, row: &str, is_new: bool) -> Result<()> {
        let (mut alike, mut packed) = (Sha256::new(), hex::encode(&key[..KEY_DIGITS / 2]));
        for (cell, Dates { forms, lead }) in cells_at(&self.places, row).zip(&mut self.dates) {
            let plain = respelled(cell.text());
            let form = if iso_time(cell.text().trim()).is_some() {
                Some("ISO 8601".to_owned())
            } else {
                date_form(cell.text().trim())
            };
            *lead += if form.is_some() { 1 } else { -i64::from(!plain.is_empty()) };
            if let Some(form) = form.filter(|_| forms.len() < MOST_FORMS) {
                forms.entry((is_new, form)).or_insert_with(|| cell.brief());
            }
            alike.update(plain + "\0");
            push_cell(&mut packed, 0, &cell);
        }
        // New facts come first.
        Ok(self.sorter.push(&alike.finalize().into(), u64::from(!is_new), &packed)?)
    }

    pub fn finish(self) -> Result<()> {
        let (mut sorted, mut entry, mut first) =
            (self.sorter.sorted()?, Entry::default(), Entry::default());
        while sorted.next_into(&mut entry)? {
            if entry.key != first.key {
                std::mem::swap(&mut first, &mut entry);
            } else if first.number == 0 && first.row[..KEY_DIGITS] != entry.row[..KEY_DIGITS] {
                of_pair(self.recipe, &entry.row[KEY_DIGITS..], &first.row[KEY_DIGITS..])
                    .stop_unless(false)?;
            }
        }
        for (field, Dates { forms, lead }) in self.recipe.fields.iter().zip(&self.dates) {
            let mut pairs = forms
                .iter()
                .filter(|_| *lead >= 0)
                .flat_map(|one| forms.iter().map(move |other| (one, other)));
            if let Some(((_, one), (_, other))) =
                pairs.find(|(((_, form), _), ((is_new, other), _))| *is_new && form != other)
            {
                let cause = format!(
                    "{field} has times in two forms, such as {one} and {other}, so one fact may have two keys"
                );
                let remedy = format!(
                    "Load the sources into a new target with {} and a --time-format for each form",
                    option("--time", field)
                );
                Doubt::new(cause, remedy).stop_unless(false)?;
            }
        }
        Ok(())
    }
}

fn of_pair(recipe: &Recipe, one: &str, other: &str) -> Doubt {
    let pairs: Vec<(&String, (Cell, Cell))> = recipe
        .fields
        .iter()
        .zip(cells(one).map(|it| it.1).zip(cells(other).map(|it| it.1)))
        .collect();
    let mut differing = pairs.iter().filter(|(_, (one, other))| one.text() != other.text());
    let mut remedies = Vec::from_iter(
        differing.clone().map(|(field, (one, other))| remedy(field, one.text(), other.text())),
    );
    let example = match differing.next() {
        Some((field, (one, other))) => {
            format!("{field} is {} in one and {} in the other", one.brief(), other.brief())
        }
        None => {
            let numbers = pairs.iter().filter(|(field, (one, _))| {
                recipe.kind(field) == Kind::AsItCame && number(one.text()).is_some()
            });
            let options =
                Vec::from_iter(numbers.map(|(field, _)| option("--number", field))).join(" ");
            remedies.push(match options.is_empty() {
                true => "load sources of one format only".to_owned(),
                false => format!("load the sources into a new target with {options}"),
            });
            let shown = Vec::from_iter(pairs.iter().map(|(_, (one, _))| one.brief())).join(", ");
            format!(
                "both are {shown:.200}, but a value came once as text and once as JSON, or as two kinds of blank"
            )
        }
    };
    remedies.dedup();
    let cause = format!("two rows would be two facts although their keys look alike: {example}");
    Doubt::new(cause, format!("If they are one fact, {}", remedies.join("; and ")))
}
