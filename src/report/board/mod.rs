//! A kill matrix: what `hunt`, `grade-tests` and `audit` have in common, for the formats they share.

pub mod markdown;
pub mod stryker;

use super::Evidence;

pub struct Board {
    pub title: String,
    pub summary: String,
    pub remarks: Vec<String>,
    /// Laws, or tests.
    pub killers: Vec<String>,
    pub cards: Vec<Card>,
    pub language: &'static str,
}

/// One mutant.
pub struct Card {
    pub id: String,
    pub summary: String,
    pub status: &'static str,
    pub verdict: Verdict,
    /// One for each of the board's killers.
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

/// The run of whole lines in which two sources differ.
#[derive(Clone)]
pub struct Edit {
    pub file: String,
    pub original: std::sync::Arc<str>,
    /// From 0.
    pub line: usize,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

impl Edit {
    pub fn between(file: &str, original: &str, mutated: &str) -> Edit {
        let [old, new] = [original, mutated].map(|source| source.lines().collect::<Vec<_>>());
        // Neither side is left empty, so that the edit has a place to be shown at.
        let most = old.len().min(new.len()).saturating_sub(1);
        let line =
            old.iter().zip(&new).take(most).take_while(|(left, right)| left == right).count();
        let ends = old
            .iter()
            .rev()
            .zip(new.iter().rev())
            .take(most - line)
            .take_while(|(left, right)| left == right)
            .count();
        let [removed, added] = [old, new].map(|lines| {
            lines[line..lines.len() - ends].iter().map(|line| (*line).to_owned()).collect()
        });
        Edit { file: file.to_owned(), original: original.into(), line, removed, added }
    }

    /// The removed and the added lines, without those that two distant changes merely enclose.
    pub fn changes(&self) -> [impl Iterator<Item = &String>; 2] {
        let is_long = self.removed.len().min(self.added.len()) > 6;
        [(&self.removed, &self.added), (&self.added, &self.removed)]
            .map(|(own, other)| own.iter().filter(move |line| !is_long || !other.contains(line)))
    }

    pub fn diff(&self) -> String {
        ['-', '+']
            .into_iter()
            .zip(self.changes())
            .flat_map(|(mark, lines)| lines.map(move |line| format!("{mark} {line}\n")))
            .collect()
    }
}

impl Card {
    pub fn is_open(&self) -> bool {
        matches!(self.verdict, Verdict::Survived | Verdict::NoCoverage)
    }
}

impl Board {
    fn killers_of<'a>(&'a self, card: &'a Card) -> impl Iterator<Item = &'a str> {
        self.killers
            .iter()
            .zip(&card.cells)
            .filter(|(_, cell)| **cell == Cell::Kill)
            .map(|(name, _)| name.as_str())
    }
}
