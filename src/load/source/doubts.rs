//! Rows of delimited text that can be read, but may not mean what they seem to.

use anyhow::{Result, ensure};

use crate::facts::folded;

pub const NO_QUOTES: &str = "if quotes are only text in this file, pass --quote none";

/// Each kind of doubt gives one warning at most.
#[derive(Default)]
pub struct Doubts {
    pub warnings: Vec<String>,
    /// The header's names, folded and sorted, if it has several.
    names: Vec<String>,
    /// The length of an unquoted line of the header's names. A row of that length may be another header.
    pub names_length: usize,
    /// The first row's line, and how many empty cells it has beyond the header's.
    first_extra: Option<(u64, usize)>,
    has_uneven_rows: bool,
    /// Lines that quotes have joined, although each would be a whole row.
    joined_rows: usize,
}

impl Doubts {
    pub fn new(names: &[String], warnings: Vec<String>) -> Doubts {
        let names_length = names.join(",").len();
        let names = Some(sorted(names.iter().map(String::as_str))).filter(|names| names.len() > 1);
        Doubts { warnings, names: names.unwrap_or_default(), names_length, ..Doubts::default() }
    }

    /// Warns of a row that has the header's names in any order, as when files were joined end to end.
    pub fn see_cells<'a>(&mut self, line: u64, cells: impl Iterator<Item = &'a str> + Clone) {
        let is_name =
            |cell: &str| self.names.iter().any(|name| name.eq_ignore_ascii_case(cell.trim()));
        if !self.names.is_empty() && cells.clone().all(is_name) && sorted(cells) == self.names {
            self.names.clear();
            self.warnings.push(format!(
                "line {line} has the header's names, and was loaded as a row. If several files were joined, give them one by one."
            ));
        }
    }

    /// Warns if rows differ in their extra empty cells: an unquoted delimiter may have shifted the values.
    pub fn see_extra_cells(&mut self, line: u64, extra: usize) {
        let (first, usual) = *self.first_extra.get_or_insert((line, extra));
        if extra != usual && !std::mem::replace(&mut self.has_uneven_rows, true) {
            let [long, short] = if extra > usual { [line, first] } else { [first, line] };
            self.warnings.push(format!(
                "line {long} has more cells than the header, and than line {short}. The last is empty, so it was loaded; check that no value there holds the delimiter without quotes."
            ));
        }
    }

    /// Quotes have made one row of `lines` lines, of which `rows` would be whole rows without them.
    pub fn see_joined(
        &mut self,
        line: u64,
        (lines, rows): (usize, usize),
        delimiter: u8,
    ) -> Result<()> {
        const MOST_BY_CHANCE: usize = 2;
        if lines < 2 || 2 * rows <= lines || self.joined_rows > MOST_BY_CHANCE {
            return Ok(());
        }
        let doubt = format!(
            "line {line}: quotes join {lines} lines, of which {rows} would be whole rows; {NO_QUOTES}, and otherwise --quote double"
        );
        // Comma and semicolon files nearly always do use quoting, so they get a warning, not an error.
        ensure!(b",;".contains(&delimiter), doubt);
        self.joined_rows += rows;
        self.warnings.extend((self.joined_rows > MOST_BY_CHANCE).then(|| doubt + "."));
        Ok(())
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names = Vec::from_iter(names.map(|name| folded(name.trim())));
    names.sort();
    names
}
