//! The columns of a load, by which a row's cells are numbered.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::facts::{Kind, Recipe, folded};

pub const KEY_COLUMN: &str = "fact_key";
/// The limit on columns, which is below what SQLite and PostgreSQL allow.
pub const MOST_COLUMNS: usize = 1_000;

#[derive(Clone, Default)]
pub struct Columns {
    pub all: Vec<Column>,
    by_name: HashMap<String, usize>,
    /// The first column whose name has these letters, in any case.
    by_letters: HashMap<String, usize>,
    /// A bit for the first byte and for the length of each name, so that most cells need no looking up.
    initials: u64,
    lengths: u64,
    /// The target cannot hold two names that differ only in case.
    pub ignores_case: bool,
    /// How many columns were known before the row or the header that is being read.
    pub earlier: usize,
}

#[derive(Clone)]
pub struct Column {
    /// As the target has it.
    pub name: String,
    /// As it was first spelled in a source.
    pub spelling: String,
    pub kind: Kind,
    pub is_key: bool,
    /// In SQLite, this column's numbers are stored as numbers, and not as text.
    pub has_types: bool,
    /// It has taken values under a name in another case.
    is_shared: bool,
}

impl Columns {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).or_else(|| self.by_letters.get(&folded(name))).copied()
    }

    /// The column whose name this cell is, however a header may dress it.
    #[inline]
    pub fn named_by(&self, cell: &str) -> Option<usize> {
        let is_bare =
            cell.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) && !cell.ends_with(' ');
        let name = if is_bare { cell } else { cell.trim_matches(['\u{feff}', ' ', '"']) };
        let (initial, length) = marks_of(name);
        (self.initials & initial != 0 && self.lengths & length != 0).then(|| self.find(name))?
    }

    /// The column of each of the key's fields.
    pub fn places(&self, recipe: &Recipe) -> Vec<Option<usize>> {
        recipe.fields.iter().map(|field| self.find(field)).collect()
    }

    pub fn add(&mut self, name: &str, recipe: &Recipe, is_json: bool) -> Result<usize> {
        self.add_among(name, |_| false, &[], recipe, is_json)
    }

    /// Finds or adds the column for `name`. A column whose name differs only in case is used, unless another
    /// name in the same row is its exact spelling (`is_beside`) or has `taken` it already.
    pub fn add_among(
        &mut self,
        name: &str,
        is_beside: impl Fn(&str) -> bool,
        taken: &[usize],
        recipe: &Recipe,
        is_json: bool,
    ) -> Result<usize> {
        if let Some(known) = self.by_name.get(name) {
            return Ok(*known);
        }
        let alike = self.find(name);
        if let Some(alike) = alike {
            let other = &mut self.all[alike];
            if !taken.contains(&alike) && !is_beside(&other.spelling) {
                other.is_shared = true;
                return Ok(alike);
            }
            ensure!(
                !other.is_shared,
                "{name:?} and {:?} are two columns here, but earlier rows had them as one; put a row that has both first",
                other.spelling
            );
            for field in recipe.fields.iter().filter(|field| folded(field) == folded(name)) {
                ensure!(
                    self.by_name.contains_key(field) || (name == field && alike >= self.earlier),
                    "the key's {field:?} could mean {:?} or {name:?}; rename one",
                    self.all[alike].spelling
                );
            }
        }
        let is_stored = |name: &str| self.names().any(|own| folded(own) == folded(name));
        let stored = match self.ignores_case && is_stored(name) {
            true => unused(name, |other| is_stored(other) || is_beside(other)),
            false => name.to_owned(),
        };
        ensure!(self.all.len() < MOST_COLUMNS, "there are more than {MOST_COLUMNS} columns");
        ensure!(
            folded(name) != KEY_COLUMN,
            "{KEY_COLUMN} is the name of the column that the load adds; rename this one"
        );
        ensure!(!name.is_empty() && !name.contains('\0'), "a column cannot be named {name:?}");
        let (column, spelling) = (self.all.len(), name.to_owned());
        let (initial, length) = marks_of(name);
        (self.initials, self.lengths) = (self.initials | initial, self.lengths | length);
        self.by_name.insert(name.to_owned(), column);
        self.by_letters.entry(folded(name)).or_insert(column);
        self.all.push(Column {
            name: stored,
            spelling,
            kind: Kind::AsItCame,
            is_key: false,
            has_types: false,
            is_shared: false,
        });
        // Both kinds are set anew: an option that matched the other column in another case may mean this one.
        for column in alike.into_iter().chain([column]) {
            let named = recipe.kinds.iter().find(|(name, _)| self.find(name) == Some(column));
            self.all[column].is_key = self.places(recipe).contains(&Some(column));
            let kind = named.map_or(Kind::AsItCame, |(_, kind)| *kind);
            (self.all[column].kind, self.all[column].has_types) =
                (kind, kind == Kind::Number || (is_json && kind != Kind::Time));
        }
        Ok(column)
    }

    /// Forgets all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        self.all.truncate(count);
        self.by_name.retain(|_, column| *column < count);
        self.by_letters.retain(|_, column| *column < count);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|column| column.name.as_str())
    }
}

fn marks_of(name: &str) -> (u64, u64) {
    let initial =
        name.bytes().next().filter(u8::is_ascii).map_or(0, |first| first.to_ascii_uppercase() % 64);
    (1 << initial, 1 << (name.len() % 64))
}

/// The first of `name_2`, `name_3` and so on that is not taken.
pub fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut numbered = (2..).map(|number| format!("{name}_{number}"));
    numbered.find(|other| !is_taken(other)).expect("there is no end of them")
}

/// The names as a list for a message.
pub fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names
        .take(40)
        .map(|name| format!("{:?}", name.chars().take(60).collect::<String>()))
        .collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
