//! A kill matrix: what `hunt`, `grade-tests` and `audit` have in common, for the formats they share.

pub mod markdown;
pub mod stryker;

use crate::engine::evidence::Evidence;
use crate::jobs::edit::Edit;

pub struct KillMatrix {
    pub title: String,
    pub summary: String,
    pub remarks: Vec<String>,
    /// Laws, or tests.
    pub killers: Vec<String>,
    pub rows: Vec<MutantRow>,
}

/// One mutant.
pub struct MutantRow {
    pub id: String,
    pub summary: String,
    pub status: &'static str,
    pub verdict: Verdict,
    /// One for each of the matrix's killers.
    pub cells: Vec<Cell>,
    pub edit: Edit,
    pub evidence: Option<Evidence>,
    pub test: Option<String>,
}

/// As the mutation testing report schema names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Killed,
    Survived,
    NoCoverage,
    Timeout,
    CompileError,
    Ignored,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    Blank,
    Kill,
    /// It did not pass, and that is no kill.
    Doubt,
}

impl MutantRow {
    pub fn is_open(&self) -> bool {
        matches!(self.verdict, Verdict::Survived | Verdict::NoCoverage)
    }
}

impl KillMatrix {
    fn killers_of<'a>(&'a self, row: &'a MutantRow) -> impl Iterator<Item = &'a str> {
        self.killers
            .iter()
            .zip(&row.cells)
            .filter(|(_, cell)| **cell == Cell::Kill)
            .map(|(name, _)| name.as_str())
    }
}
