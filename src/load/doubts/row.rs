//! Rows that can be read, but may be no fact: a header, a total, an envelope, or one with no key.

use std::char::REPLACEMENT_CHARACTER;

use super::Doubt;
use crate::facts::{Cell, Decimal, Recipe, member};
use crate::load::columns::{Column, Columns};
use crate::load::source::RowProblem;
use crate::value::Value;

const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "totale",
    "totaal",
    "totalt",
    "summe",
    "gesamt",
    "somme",
    "итого",
    "合計",
];
const LONGEST_LABEL: usize = 40;
/// How programs write a value that is missing. Each can also be a real one, as `NA` is Namibia.
const PLACEHOLDERS: [&str; 10] =
    ["null", "(null)", "\\n", "n/a", "#n/a", "na", "<na>", "nan", "none", "-"];
/// What an envelope usually calls its rows.
const CONTENTS: [&str; 7] = ["results", "data", "rows", "records", "value", "entries", "hits"];

pub struct Row<'a> {
    pub cells: &'a [(usize, Cell<'a>)],
    pub columns: &'a Columns,
    /// It closes its source.
    pub is_last: bool,
    /// Its source has `--encoding`, under which bytes that cannot be read are replaced.
    pub is_decoded: bool,
}

impl Row<'_> {
    pub fn problem(&self, is_exact: bool) -> Option<RowProblem> {
        let (place, label) =
            self.cells.iter().find(|(_, cell)| !cell.is_blank()).or(self.cells.first())?;
        let problem =
            |place: usize, doubt: Doubt| RowProblem::new(&self.columns.all[place].name, doubt);
        // Most rows start with a number, and so are neither a header nor a total.
        if !label.text().starts_with(|first: char| first.is_ascii_digit()) {
            match self.header() {
                Some(true) if self.cells.len() > 1 => {
                    return Some(RowProblem::new(
                        &self.columns.all[*place].name,
                        "the header is repeated; give the files one by one",
                    ));
                }
                Some(is_same) if !is_exact => {
                    let doubt = Doubt::new(
                        "this row has the names of the header",
                        "If several files were joined, give them one by one",
                    );
                    // Under another header, the rows that follow would be in the wrong columns.
                    return Some(RowProblem { can_set_aside: is_same, ..problem(*place, doubt) });
                }
                _ if !is_exact && self.is_total(label.text()) => {
                    let cause =
                        format!("{} looks like the label of a spreadsheet's total", label.brief());
                    return Some(problem(*place, Doubt::new(cause, "Delete that row")));
                }
                _ => {}
            }
        }
        let mut keys = self.cells.iter().filter(|(place, _)| self.columns.all[*place].is_key);
        (!is_exact).then_some(())?;
        if keys.clone().all(|(_, cell)| cell.is_blank()) {
            let cause = "the whole key is blank or null, so all such rows would be one fact";
            return Some(problem(
                keys.next()?.0,
                Doubt::new(cause, "Fill it in, or add a column to --key"),
            ));
        }
        self.cells.iter().find_map(|(place, cell)| {
            Some(problem(*place, self.loss(&self.columns.all[*place], cell)?))
        })
    }

    /// If most cells are the names of columns: whether each is its own column's.
    fn header(&self) -> Option<bool> {
        let (mut named, mut strangers) = (Vec::new(), 0);
        for (place, cell) in self.cells {
            let name = cell.text().trim_start_matches('\u{feff}').trim_matches([' ', '"']);
            let is_it = |column: &Column| column.spelling.eq_ignore_ascii_case(name);
            match self.columns.all.iter().position(is_it) {
                Some(found) if !named.iter().any(|(other, _)| *other == found) => {
                    named.push((found, is_it(&self.columns.all[*place])));
                }
                _ => strangers += 1,
            }
            if 2 * strangers >= self.cells.len() {
                return None;
            }
        }
        Some(strangers == 0 && named.iter().all(|(_, is_own)| *is_own))
    }

    /// A total has a label and numbers. A firm may be called Total too, but its row has no gaps and is seldom the last.
    fn is_total(&self, label: &str) -> bool {
        let has_gap = || self.cells.iter().any(|(_, cell)| cell.is_blank());
        if label.len() > LONGEST_LABEL || !(self.is_last || has_gap()) {
            return false;
        }
        let label = label.to_lowercase();
        let words =
            || label.split(|next: char| !next.is_alphabetic()).filter(|word| !word.is_empty());
        let is_bare =
            words().all(|word| TOTALS.contains(&word) || ["grand", "sub"].contains(&word));
        // A number may have its currency beside it.
        let is_text = |cell: &Cell| {
            cell.text().chars().filter(|next| next.is_alphabetic()).count()
                > 3 * usize::from(cell.text().contains(|next: char| next.is_ascii_digit()))
        };
        words().any(|word| TOTALS.contains(&word))
            && (is_bare || has_gap())
            && self.cells.iter().filter(|(_, cell)| is_text(cell)).count() == 1
    }

    /// A sign that part of a value has been lost.
    fn loss(&self, column: &Column, cell: &Cell) -> Option<Doubt> {
        let Cell::Text(text) = Some(cell).filter(|_| column.is_key || self.is_decoded)? else {
            return None;
        };
        if !text.is_ascii() && text.contains(REPLACEMENT_CHARACTER) {
            let cause = format!(
                "{} has {REPLACEMENT_CHARACTER} for bytes that could not be read",
                cell.brief()
            );
            return Some(Doubt::new(cause, "Check the file's --encoding"));
        }
        // A spreadsheet shows a number of twelve digits or more in this way, and saves what it shows.
        let is_rounded = matches!(text.as_bytes(), [_, .., b'E', b'+', b'1'..=b'9', _])
            && Decimal::parse(text).is_some();
        let cause =
            || format!("{} looks like a long id that a spreadsheet has rounded", cell.brief());
        (is_rounded && column.is_key)
            .then(|| Doubt::new(cause(), "Export the file again, with that column as text"))
    }
}

pub fn is_placeholder(cell: &Cell) -> bool {
    PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(cell.text().trim()))
}

/// For two rows that differ, and have one key: whether that key may only stand for a missing one.
pub fn of_merged<'a>(
    cells: impl Iterator<Item = (usize, Cell<'a>)>,
    columns: &Columns,
) -> Option<Doubt> {
    let mut keys = cells.filter(|(place, cell)| columns.all[*place].is_key && !cell.is_blank());
    let (place, word) = keys.next().filter(|(_, cell)| is_placeholder(cell))?;
    keys.all(|(_, cell)| is_placeholder(&cell)).then(|| {
        let (name, word) = (&columns.all[place].name, word.brief());
        let cause = format!("rows that differ have only {word} in {name} for a key, which may stand for a blank or null one");
        Doubt::new(cause, "Fill the keys in, or add a column to --key")
    })
}

/// Whether a JSON object's member holds the real rows. `is_alone` if the object is the whole file.
pub fn of_member(name: &str, value: &Value, recipe: &Recipe, is_alone: bool) -> Option<Doubt> {
    let is_usual = CONTENTS.iter().any(|usual| usual.eq_ignore_ascii_case(name));
    let Value::List(items) = value else {
        let Value::Dict(inner) = value else { return None };
        let is_key = recipe.fields.iter().any(|field| field.eq_ignore_ascii_case(name));
        let mut inner = Some(inner).filter(|_| is_usual || is_alone)?.members().into_iter();
        let nested = inner.find_map(|(name, value)| of_member(&name, &value, recipe, true));
        return nested.or((is_alone && is_key).then(|| envelope(name)));
    };
    let is_row = |item: &Value| recipe.fields.iter().all(|field| member(item, field).is_some());
    let holds_rows = items.items().first().map_or(is_usual && is_alone, is_row);
    let is_column = is_alone && recipe.fields.iter().any(|field| field.eq_ignore_ascii_case(name));
    (((is_usual || is_alone) && holds_rows) || is_column).then(|| envelope(name))
}

fn envelope(name: &str) -> Doubt {
    let cause = format!(
        "the rows seem to be inside the member {name:.60?}, and the whole object would be loaded as one row"
    );
    Doubt::new(cause, "Save the rows by themselves, as one array of objects")
}
