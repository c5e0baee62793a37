//! Which kinds of spelling a target's keys have. While there is only one, no two keys can look alike.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::Doubt;
use super::dates::date_form;
use super::spelling::{UUID_LENGTH, respelled};
use crate::facts::{Cell, KeyText, Kind, Recipe};
use crate::load::Load;
use crate::load::columns::Columns;
use crate::load::error::LoadErrorKind;
use crate::load::row::{Key, cells_at};
use crate::value::Value;

/// For each field of the key, a bit for each kind that it has had. A target records this, so the bits may not change.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spellings(Vec<u64>);

/// Values of this kind may look alike even among themselves.
const OTHER: u64 = 1;
const PLAIN_TEXT: u64 = 2;
const PLAIN_JSON: u64 = 4;
/// Each has the next bit. A 9 stands for any digit.
const TIMES: [&str; 9] = [
    "9999-99-99",
    "9999-99-99 99:99:99",
    "9999-99-99T99:99:99",
    "9999-99-99T99:99:99Z",
    "9999-99-99T99:99:99.999Z",
    "9999-99-99T99:99:99.999999Z",
    "9999-99-99T99:99:99+00:00",
    "9999-99-99T99:99:99.999999+00:00",
    "9999-99-99 99:99:99+00:00",
];
/// The bits above this one are the lengths of plain digits. Leading zeros do no harm while all are of one length.
const ZERO_PADDED: u64 = 1 << 16;
const MOST_DIGITS: usize = 32;
/// Bounds the types that are tried for a stored row's cells.
const MOST_TYPINGS: u64 = 64;

impl Spellings {
    /// `None` is a cell that is not known. One that `is_converted` has one spelling, unless it is blank.
    #[inline]
    pub fn see(&mut self, field: usize, cell: Option<&Cell>, is_converted: bool) {
        let kinds = self.of(field);
        *kinds |= match cell {
            _ if *kinds & OTHER != 0 => OTHER,
            Some(cell) if is_converted && !cell.is_blank() => PLAIN_TEXT,
            Some(Cell::Text(text)) => kind_of(text),
            Some(Cell::Json(json)) if kind_of(json) & PLAIN_TEXT != 0 => PLAIN_JSON,
            Some(Cell::Null) => PLAIN_JSON,
            _ => OTHER,
        };
    }

    fn of(&mut self, field: usize) -> &mut u64 {
        if self.0.len() <= field {
            self.0.resize(field + 1, 0);
        }
        &mut self.0[field]
    }

    pub fn include(&mut self, other: &Spellings) {
        other.0.iter().enumerate().for_each(|(field, kinds)| *self.of(field) |= kinds);
    }

    pub fn may_look_alike(&self) -> bool {
        self.0.iter().any(|bits| {
            let (kinds, lengths) = (bits % ZERO_PADDED, bits / (2 * ZERO_PADDED));
            kinds == OTHER
                || kinds.count_ones() > 1
                || (bits & ZERO_PADDED != 0 && lengths.count_ones() > 1)
        })
    }
}

fn kind_of(text: &str) -> u64 {
    // These do without a branch for each byte, since they run on every key.
    let all =
        |is_wanted: fn(&u8) -> bool| text.bytes().fold(true, |all, byte| all & is_wanted(&byte));
    match text.as_bytes() {
        [first @ b'0'..=b'9', ..] if text.len() <= MOST_DIGITS && all(u8::is_ascii_digit) => {
            return PLAIN_TEXT
                | (ZERO_PADDED << text.len())
                | (ZERO_PADDED * u64::from(*first == b'0' && text.len() > 1));
        }
        // Those that may be `TRUE`, `NaN`, `Mar-04-25` or a UUID take the long way.
        [first, ..] if first.is_ascii_alphabetic() && text.len() != UUID_LENGTH => {
            let may_be_word =
                text.len() <= "undefined".len() && b"tfnu".contains(&first.to_ascii_lowercase());
            if !may_be_word && all(|byte| byte.is_ascii_alphanumeric() | b"_@.".contains(byte)) {
                return PLAIN_TEXT;
            }
        }
        _ => {}
    }
    let fits = |form: &&str| {
        form.len() == text.len()
            && form
                .bytes()
                .zip(text.bytes())
                .all(|(form, byte)| form == byte || (form == b'9' && byte.is_ascii_digit()))
    };
    match TIMES.iter().position(fits) {
        Some(form) => (2 * PLAIN_JSON) << form,
        None if respelled(text) == text && date_form(text).is_none() => PLAIN_TEXT,
        None => OTHER,
    }
}

/// Goes through stored rows whose spellings were not recorded, or before a load that begins to trim.
pub struct Survey<'a> {
    load: &'a Load,
    places: Vec<Option<usize>>,
    begins_trimming: bool,
    text: KeyText,
    /// A bit for each cell that was JSON in the last row.
    typing: u64,
}

impl<'a> Survey<'a> {
    pub fn new(load: &'a Load, columns: &Columns, begins_trimming: bool) -> Self {
        Survey {
            load,
            places: columns.places(&load.recipe),
            begins_trimming,
            text: KeyText::new(&load.recipe),
            typing: 0,
        }
    }

    pub fn see(&mut self, key: &Key, row: &str, spellings: &mut Spellings) -> Result<()> {
        let (recipe, stored) = (&self.load.recipe, Vec::from_iter(cells_at(&self.places, row)));
        if let Some(cell) =
            stored.iter().find(|cell| self.begins_trimming && cell.text() != cell.text().trim())
        {
            bail!(LoadErrorKind::OtherRecipe.saying(format!(
                "its keys were made without --trim, from values such as {}, so --trim would load the same facts again",
                cell.brief()
            )));
        }
        let keyed = self.as_keyed(recipe, key, &stored);
        if keyed.is_none() && self.begins_trimming {
            let cause = "its keys were made without --trim, from values that it no longer has, so --trim could load the same facts again";
            Doubt::new(cause, "Load all the sources into a new target")
                .stop_unless(self.load.is_exact)?;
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
    fn as_keyed<'c>(
        &mut self,
        recipe: &Recipe,
        key: &Key,
        stored: &'c [Cell],
    ) -> Option<Vec<Cell<'c>>> {
        let few = 1 << stored.len().min(MOST_TYPINGS.ilog2() as usize);
        [self.typing, u64::MAX].into_iter().chain(0..few).find_map(|typing| {
            let typed = |(index, cell): (usize, &'c Cell)| match (
                cell.text(),
                typing >> (index % 64) & 1 == 1,
            ) {
                ("", true) => Cell::Null,
                (text, true) if text.parse::<Value>().is_ok() => Cell::Json(text.into()),
                (text, _) => Cell::Text(text.into()),
            };
            let cells = Vec::from_iter(stored.iter().enumerate().map(typed));
            for (index, (field, cell)) in recipe.fields.iter().zip(&cells).enumerate() {
                self.text.add(index, recipe.kind(field), cell);
            }
            (self.text.finish() == *key).then(|| self.typing = typing).map(|()| cells)
        })
    }
}
