//! The result of an audit.

use anstyle::Style;

use super::matrix::{Cell, KillMatrix, MutantRow, Verdict};
use super::plural;
use super::terminal::{self, BAD, BOLD, CODE, GOOD, NOTE, block, paint, prose};
use crate::jobs::audit::verdict::{Audit, Row, STATUSES, Status};

/// What the kill matrix makes of it.
fn verdict(status: Status) -> Verdict {
    match status {
        Status::Gap | Status::NoDifference | Status::CouldNotRun => Verdict::Survived,
        Status::NeverReached => Verdict::NoCoverage,
        Status::CaughtByLaws | Status::Caught => Verdict::Killed,
        Status::Accepted => Verdict::Ignored,
        Status::Timeout => Verdict::Timeout,
        Status::Unviable => Verdict::CompileError,
    }
}

impl Audit {
    fn summary(&self) -> String {
        let counts = STATUSES
            .iter()
            .map(|(status, name)| (self.that_are(*status).count(), name))
            .filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, name)| format!("{count} {name}")).collect();
        format!("{}: {}.", plural(self.mutants.len(), "mutant"), counts.join(", "))
    }

    /// Every gap's test, as one file for the crate's `tests` folder.
    pub fn tests(&self) -> String {
        let mut bodies = std::collections::HashSet::new();
        let tests = self.mutants.iter().filter_map(|row| row.test.as_deref());
        tests
            .filter(|test| bodies.insert(test.split_once("() {\n").map(|(_, body)| body)))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        for row in STATUSES[..Status::Caught as usize]
            .iter()
            .flat_map(|(status, ..)| self.that_are(*status))
        {
            let label = paint(
                if row.status.is_open() { BAD } else { NOTE },
                format!("{:<15}", row.status.name()),
            );
            out += &format!("{label}{}\n", paint(BOLD, &row.name));
            out.extend((!row.reason.is_empty()).then(|| prose(4, Style::new(), &row.reason)));
            out.extend(row.evidence.iter().map(|evidence| terminal::evidence(4, evidence)));
            out.extend(row.test.iter().map(|test| format!("\n{}\n", block(4, CODE, test))));
        }
        out.extend(self.notes.iter().map(|note| terminal::field(0, "note: ", NOTE, note)));
        out += &format!(
            "\n{}\n",
            paint(if self.percent() == 100.0 { GOOD } else { BAD }.bold(), self.summary())
        );
        out.extend(
            self.mutants
                .iter()
                .find(|row| row.test.is_some())
                .map(|_| "`--report tests=FILE` writes these tests as one file.\n"),
        );
        out
    }

    pub fn matrix(&self) -> KillMatrix {
        let row_of = |row: &Row| MutantRow {
            id: row.name.clone(),
            summary: row.reason.clone(),
            status: row.status.name(),
            verdict: verdict(row.status),
            cells: match row.status {
                Status::Caught => vec![Cell::Kill, Cell::Blank],
                Status::Timeout => vec![Cell::Doubt, Cell::Blank],
                Status::Gap | Status::CaughtByLaws => vec![Cell::Blank, Cell::Kill],
                _ => vec![Cell::Blank; 2],
            },
            edit: row.edit.clone(),
            evidence: row.evidence.clone(),
            test: row.test.clone(),
        };
        KillMatrix {
            title: "What would catch the mutants that were missed?".to_owned(),
            summary: self.summary(),
            remarks: self.notes.clone(),
            killers: ["the crate's tests", "a suggested test, once pasted"]
                .map(String::from)
                .into(),
            rows: self.mutants.iter().map(row_of).collect(),
        }
    }
}
