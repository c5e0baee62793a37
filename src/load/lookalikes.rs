//! Notices two facts that are one fact in two spellings, as when an export has been saved again.
//!
//! It remembers a sample of the rows that are read, so its memory is fixed. A file that was saved in
//! another way differs in every row, and so in the sample too.

use std::char::REPLACEMENT_CHARACTER;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

use super::columns::Columns;
use super::error::LoadErrorKind;
use super::keying::Keyed;
use super::layout::Layout;
use super::row::{Key, cells};
use crate::facts::{Cell, Clock, Decimal, Kind, Recipe};

/// So many rows at the start of each source are in the sample, and one in 256 of the rest.
const FIRST_ROWS: usize = 5_000;
const MOST_ROWS: usize = 50_000;
const LONGEST_KEY_BYTES: usize = 512;
/// About so many stored rows are compared with the sample.
pub const STORED_ROWS: u64 = 200_000;

pub struct Lookalikes<'a> {
    recipe: &'a Recipe,
    /// Maps a key's cells, respelled in one way, to the fact's key and those cells as they came.
    sample: HashMap<Vec<String>, (Key, Vec<String>)>,
    read_of_source: usize,
    /// The warning about the first two facts that were found to look alike.
    warning: Option<String>,
}

impl<'a> Lookalikes<'a> {
    pub fn new(recipe: &'a Recipe) -> Self {
        Lookalikes { recipe, sample: HashMap::new(), read_of_source: 0, warning: None }
    }

    pub fn begin_source(&mut self) {
        self.read_of_source = 0;
    }

    /// With a `layout`, the rows are spelled as its lines.
    pub fn see_read(
        &mut self,
        Keyed { facts, columns, .. }: &Keyed,
        layout: Option<Layout>,
    ) -> Result<()> {
        let (mut unspell, mut packed) =
            (layout.map(|layout| layout.reader(columns)), String::new());
        let first = FIRST_ROWS.saturating_sub(self.read_of_source);
        self.read_of_source += facts.len();
        for (_, fact) in
            facts.iter().enumerate().filter(|(index, fact)| *index < first || fact.key[0] == 0)
        {
            let row = match &mut unspell {
                Some(unspell) => unspell(fact.row, &mut packed).map(|()| &*packed)?,
                None => fact.row,
            };
            self.see(fact.key, row, columns, self.sample.len() < MOST_ROWS);
        }
        Ok(())
    }

    pub fn see_stored(&mut self, key: &Key, row: &str, columns: &Columns) {
        self.see(key, row, columns, false);
    }

    /// With no two facts alike, a key column may still show that its file has been saved again.
    pub fn warning(self) -> Option<String> {
        let of_field = |(index, field): (usize, &String)| {
            let texts = self
                .sample
                .values()
                .map(|(_, texts)| &texts[index])
                .filter(|text| !text.trim().is_empty());
            let example = Cell::Text(texts.clone().min()?.into()).brief();
            let has_point = |text: &String| {
                text.strip_suffix(".0").is_some_and(|whole| whole.parse::<i64>().is_ok())
            };
            let (sign, option) = if texts.clone().all(|text| text.starts_with(' ')) {
                ("begins with a space", "--trim".to_owned())
            } else {
                texts.clone().all(has_point).then(|| ("ends in .0", format!("--number {field}")))?
            };
            Some(format!(
                "every value of the key column {field} {sign}, as {example} does. Without {option}, a file that spells them otherwise would load the same facts again."
            ))
        };
        let of_spelling = self.recipe.fields.iter().enumerate().find_map(of_field);
        self.warning.or(of_spelling)
    }

    fn see(&mut self, key: &Key, row: &str, columns: &Columns, remembers: bool) {
        let texts =
            Vec::from_iter(key_cells(self.recipe, row, columns).map(|cell| cell.text().to_owned()));
        if self.warning.is_some()
            || texts.iter().map(String::len).sum::<usize>() > LONGEST_KEY_BYTES
        {
            return;
        }
        if let Some(text) =
            texts.iter().find(|text| remembers && text.contains(REPLACEMENT_CHARACTER))
        {
            self.warning = Some(format!(
                "the key {} has {REPLACEMENT_CHARACTER} for bytes that could not be read, so two facts may have been taken for one. Check the file's --encoding.",
                Cell::Text(text.into()).brief()
            ));
            return;
        }
        match self.sample.entry(texts.iter().map(|text| respelled(text)).collect()) {
            Entry::Occupied(seen) if seen.get().0 != *key => {
                self.warning = advice(self.recipe, &seen.get().1, &texts);
            }
            Entry::Vacant(unseen) if remembers => _ = unseen.insert((*key, texts)),
            _ => {}
        }
    }
}

/// Refuses to begin trimming in a target that has a key which trimming would change.
pub fn ensure_trimmed(recipe: &Recipe, row: &str, columns: &Columns) -> Result<()> {
    match key_cells(recipe, row, columns).find(|cell| cell.text() != cell.text().trim()) {
        Some(cell) => bail!(LoadErrorKind::OtherRecipe.saying(format!(
            "its keys were made without --trim, from values such as {}, so --trim would load the same facts again",
            cell.brief()
        ))),
        None => Ok(()),
    }
}

fn key_cells<'a>(
    recipe: &'a Recipe,
    row: &'a str,
    columns: &'a Columns,
) -> impl Iterator<Item = Cell<'a>> {
    recipe.fields.iter().map(move |field| {
        let place = columns.find(field);
        cells(row).find(|(column, _)| Some(*column) == place).map_or(Cell::Null, |(_, cell)| cell)
    })
}

/// Takes off white space, and the quotes that a CSV cell keeps when a space comes before them.
fn trimmed(text: &str) -> &str {
    let inner = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|_| text.starts_with(' ')).unwrap_or(text).trim()
}

/// An id in hex, such as `12e4`, is not taken for a number.
fn number(text: &str) -> Option<String> {
    let is_hex = text.contains(['e', 'E']) && !text.contains(['.', '+', '-']);
    Decimal::parse(text).filter(|_| !is_hex).map(|number| number.to_string())
}

/// The text as it would have been read with CSV quoting turned on.
fn unquoted(text: &str) -> String {
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.unwrap_or(text).replace("\"\"", "\"")
}

/// Without the differences that a screen does not show.
fn as_shown(text: &str) -> String {
    if text.is_ascii() {
        text.to_owned()
    } else {
        text.trim_start_matches('\u{feff}').nfc().collect()
    }
}

fn respelled(text: &str) -> String {
    let text = &as_shown(&unquoted(trimmed(text)));
    let is_dated = text.get(4..5) == Some("-") && text.get(7..8) == Some("-");
    let time = || is_dated.then(|| Clock::default().normalise(text).ok()).flatten();
    number(text).or_else(|| time().map(String::from)).unwrap_or_else(|| text.clone())
}

fn advice(recipe: &Recipe, left: &[String], right: &[String]) -> Option<String> {
    let (mut options, mut example) = (Vec::new(), None);
    for (field, (left, right)) in
        recipe.fields.iter().zip(left.iter().zip(right)).filter(|(_, (left, right))| left != right)
    {
        let [shown_left, shown_right] = [left, right].map(|text| Cell::Text(text.into()).brief());
        let differ = |form: fn(&str) -> String| form(trimmed(left)) != form(trimmed(right));
        if differ(str::to_owned) && !differ(as_shown) {
            return Some(format!(
                "some rows count as two facts although they look the same: {field} is {shown_left} in both, with a byte-order mark or its accents encoded in two ways. If they are one fact, convert the sources to Unicode form NFC with no such mark, and load them into a new target."
            ));
        }
        example.get_or_insert(format!(
            "{field} is {shown_left} in one and {shown_right} in the other"
        ));
        options.push(match number(trimmed(left)) {
            _ if trimmed(left) == trimmed(right) => "--trim".to_owned(),
            _ if !differ(unquoted) => "the same --quote for all".to_owned(),
            Some(_) => format!("--number {field}"),
            None => format!("--time {field}"),
        });
    }
    // If no cells differ as text, one must have been a JSON number and the other a string.
    let numbers = recipe
        .fields
        .iter()
        .zip(left)
        .filter(|(field, text)| recipe.kind(field) == Kind::AsItCame && number(text).is_some());
    if example.is_none() {
        options.extend(numbers.map(|(field, _)| format!("--number {field}")));
    }
    options.sort();
    options.dedup();
    let example = example.unwrap_or_else(|| {
        let shown = Vec::from_iter(left.iter().map(|text| Cell::Text(text.into()).brief()));
        format!("both are {:.200}, but a value came once as text and once as JSON, or as two kinds of blank", shown.join(", "))
    });
    let remedy = match options.is_empty() {
        true => "load sources of one format only".to_owned(),
        false => format!("load the sources into a new target with {}", options.join(" ")),
    };
    Some(format!(
        "some rows count as two facts although they are spelled almost alike: {example}. If they are one fact, {remedy}."
    ))
}
