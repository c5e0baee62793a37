//! Rows that can be read, but may be no fact: a header, a total, or one whose key is missing or damaged.

use std::char::REPLACEMENT_CHARACTER;

use super::Doubt;
use super::spelling::{is_placeholder, number};
use crate::facts::Cell;
use crate::load::columns::{Column, Columns};
use crate::load::error::RowProblem;
use crate::load::row::cells;

/// A total's label has one of these words, and no others but the [`QUALIFIERS`].
const TOTALS: [&str; 17] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "average",
    "totale",
    "totaal",
    "eindtotaal",
    "totalt",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "somme",
    "итого",
    "合計",
    "合计",
    "总计",
];
const QUALIFIERS: [&str; 9] =
    ["grand", "sub", "general", "général", "geral", "complessivo", "result", "items", "rows"];
const LONGEST_LABEL: usize = 40;
/// In words. A name has fewer.
const SHORTEST_NOTE: usize = 4;

pub struct Row<'a> {
    pub cells: &'a [(usize, Cell<'a>)],
    pub columns: &'a Columns,
    /// Nothing but [notes](is_note) follow it in its source.
    pub is_last: bool,
    /// Its source has `--encoding`, under which bytes that cannot be read are replaced.
    pub is_decoded: bool,
}

impl Row<'_> {
    pub fn problem(&self, is_exact: bool) -> Option<RowProblem> {
        let problem =
            |place: usize, doubt: Doubt| RowProblem::new(&self.columns.all[place].name, doubt);
        match self.header() {
            Some(true) if self.cells.len() > 1 => {
                let name = &self.columns.all[self.cells[0].0].name;
                return Some(RowProblem::new(
                    name,
                    "the header is repeated; give the files one by one",
                ));
            }
            _ if is_exact => return None,
            Some(is_same) => {
                let doubt = Doubt::new(
                    "this row has the names of the header",
                    "If several files were joined, give them one by one",
                );
                // Under another header, the rows that follow would be in the wrong columns.
                return Some(RowProblem {
                    can_set_aside: is_same,
                    ..problem(self.cells[0].0, doubt)
                });
            }
            None => {}
        }
        let (mut has_gap, mut has_key, mut key) = (false, false, None);
        for (place, cell) in self.cells {
            let (column, is_blank) = (&self.columns.all[*place], cell.is_blank());
            has_gap |= is_blank;
            if column.is_key {
                (has_key, key) = (has_key || !is_blank, key.or(Some(*place)));
            }
            if (column.is_key || self.is_decoded)
                && let Some(doubt) = loss(column, cell)
            {
                return Some(problem(*place, doubt));
            }
        }
        if let Some((place, label)) =
            (self.is_last || has_gap).then(|| self.total(has_gap)).flatten()
        {
            let cause = format!("{} looks like the label of a spreadsheet's total", label.brief());
            return Some(problem(*place, Doubt::new(cause, "Delete that row")));
        }
        if let Some((place, note)) = self.is_last.then(|| self.footer()).flatten() {
            let cause = format!("{} looks like a note below the table", note.brief());
            return Some(problem(*place, Doubt::new(cause, "Delete that row")));
        }
        let cause = "the whole key is blank or null, so all such rows would be one fact";
        key.filter(|_| !has_key)
            .map(|place| problem(place, Doubt::new(cause, "Fill it in, or add a column to --key")))
    }

    /// If it may be a header: whether each cell is its own column's name.
    fn header(&self) -> Option<bool> {
        let (mut named, mut in_place, mut strangers) = (Vec::new(), 0, 0);
        for (place, cell) in self.cells {
            match self.columns.named_by(cell.text()).filter(|found| !named.contains(found)) {
                Some(found) => {
                    named.push(found);
                    in_place += usize::from(
                        self.columns.all[found]
                            .spelling
                            .eq_ignore_ascii_case(&self.columns.all[*place].spelling),
                    );
                }
                None if 2 * (strangers + 1) >= self.cells.len() => return None,
                None => strangers += 1,
            }
        }
        (!named.is_empty() && (strangers == 0 || in_place > 0))
            .then_some(in_place == self.cells.len())
    }

    /// A total is a label and numbers. A firm may be called Total too, but its row has no gaps and is seldom the last.
    fn total(&self, has_gap: bool) -> Option<&(usize, Cell<'_>)> {
        let mut filled = self.cells.iter().filter(|(_, cell)| !cell.is_blank());
        let start = filled.clone().next()?.0;
        let first = filled.find(|(_, cell)| cell.text().contains(char::is_alphabetic))?;
        // After a row number, it is a label only if it stands in the key.
        (first.0 == start || self.columns.all[first.0].is_key).then_some(())?;
        let label = Some(first.1.text()).filter(|text| text.len() <= LONGEST_LABEL)?.to_lowercase();
        let words = || {
            label
                .split(|next: char| !next.is_alphabetic() && next != '_')
                .filter(|word| !word.is_empty())
        };
        let is_bare = words().any(|word| TOTALS.contains(&word))
            && words().all(|word| TOTALS.contains(&word) || QUALIFIERS.contains(&word));
        // A number may have its unit beside it, or its currency in a cell of its own.
        let is_figure = |(_, cell): &(usize, Cell)| {
            let letters = || cell.text().chars().filter(|next| next.is_alphabetic());
            let is_digit = |next: char| next.is_ascii_digit();
            let has_digits = cell.text().contains(is_digit);
            let is_currency = letters().count() == 3 && letters().all(char::is_uppercase);
            matches!(cell, Cell::Text(_))
                && (is_currency
                    || cell.text().starts_with(is_digit)
                    || letters().count() <= 3 * usize::from(has_digits))
        };
        let is_named =
            (has_gap && label.ends_with(" total")) || (self.is_last && label.starts_with("total "));
        ((is_bare || is_named) && filled.all(is_figure)).then_some(first)
    }

    /// A sentence that stands alone in its row, or a database's `(2 rows)`.
    fn footer(&self) -> Option<&(usize, Cell<'_>)> {
        let (first, rest) = self.cells.split_first()?;
        let (text, is_csv) =
            (first.1.text(), rest.iter().all(|(_, it)| matches!(it, Cell::Text(_))));
        let is_count = text.starts_with('(') && text.contains(" row") && text.ends_with(')');
        let is_sentence = !rest.is_empty() && text.split_whitespace().count() >= SHORTEST_NOTE;
        ((is_count || is_sentence) && is_csv && rest.iter().all(|(_, cell)| cell.is_blank()))
            .then_some(first)
    }
}

/// Whether it may be a line such as "Exported on Monday", which leaves the other columns empty.
pub fn is_note(row: &str) -> bool {
    let filled = cells(row).filter(|(_, cell)| !cell.is_blank()).count();
    filled == 0 || (filled == 1 && cells(row).count() > 1)
}

/// A sign that part of a value has been lost.
fn loss(column: &Column, cell: &Cell) -> Option<Doubt> {
    let Cell::Text(text) = cell else { return None };
    if !text.is_ascii() && text.contains(REPLACEMENT_CHARACTER) {
        let cause = format!(
            "{} has {REPLACEMENT_CHARACTER} for bytes that could not be read",
            cell.brief()
        );
        return Some(Doubt::new(cause, "Check the file's --encoding"));
    }
    // A spreadsheet shows a number that is too long for its column in this way, and saves what it shows.
    let is_rounded = matches!(
        text.as_bytes(),
        [_, .., b'E' | b'e', b'+', b'1'..=b'9', _] | [_, .., b'E', b'+', b'0', b'5'..=b'9']
    ) && number(text).is_some();
    let cause = || format!("{} looks like a long id that a spreadsheet has rounded", cell.brief());
    (is_rounded && column.is_key)
        .then(|| Doubt::new(cause(), "Export the file again, with that column as text"))
}

/// For two rows that differ, and have one key: whether that key may only stand for a missing one.
pub fn of_merged<'a>(
    cells: impl Iterator<Item = (usize, Cell<'a>)>,
    columns: &Columns,
) -> Option<Doubt> {
    let mut keys = cells.filter(|(place, cell)| columns.all[*place].is_key && !cell.is_blank());
    let (place, word) = keys.next().filter(|(_, cell)| is_placeholder(cell.text()))?;
    keys.all(|(_, cell)| is_placeholder(cell.text())).then(|| {
        let (name, word) = (&columns.all[place].name, word.brief());
        let cause = format!("rows that differ have only {word} in {name} for a key, which may stand for a blank or null one");
        Doubt::new(cause, "Fill the keys in, or add a column to --key")
    })
}
