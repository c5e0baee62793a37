//! The result of an audit.

use std::collections::HashMap;

use anstyle::Style;

use super::matrix::{Cell, KillMatrix, MutantRow, Verdict};
use super::plural;
use super::terminal::{self, BAD, BOLD, CODE, GOOD, NOTE, block, paint, prose};
use crate::jobs::audit::verdict::{Addition, Audit, Row, STATUSES, Status, distinct_tests};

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
        if self.mutants.is_empty() {
            return "The diff changes no code that has mutants.".to_owned();
        }
        let counts = STATUSES
            .iter()
            .map(|(status, name)| (self.that_are(*status).count(), name))
            .filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, name)| format!("{count} {name}")).collect();
        format!("{}: {}.", plural(self.mutants.len(), "mutant"), counts.join(", "))
    }

    /// Every test that the report gives, as one file.
    pub fn tests(&self) -> String {
        let written = self.additions.iter().filter(|it| it.has_tests).map(|it| it.text.as_str());
        let of_laws = distinct_tests(self.that_are(Status::CaughtByLaws));
        Vec::from_iter(written.chain(of_laws))
            .join("\n")
            .replace("\n//! ", "\n// ")
            .replacen("//! ", "// ", 1)
    }

    /// With `has_written`, it says where the tests have gone.
    pub fn text(&self, has_written: bool) -> String {
        let (mut out, mut shown) = (String::new(), HashMap::new());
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
            match row.test.as_ref().map(|test| (test, *shown.entry(test).or_insert(&row.name))) {
                Some((_, first)) if *first != row.name => {
                    out += &prose(
                        4,
                        Style::new(),
                        &format!(
                            "The test for {} catches it too.",
                            first.split(": ").next().unwrap_or(first)
                        ),
                    )
                }
                test => {
                    out.extend(row.evidence.iter().map(|evidence| terminal::evidence(4, evidence)));
                    out.extend(test.map(|(test, _)| format!("\n{}\n", block(4, CODE, test))));
                }
            }
        }
        out.extend(self.notes.iter().map(|note| terminal::field(0, "note: ", NOTE, note)));
        out += &format!(
            "\n{}\n",
            paint(if self.percent() == 100.0 { GOOD } else { BAD }.bold(), self.summary())
        );
        let here = std::env::current_dir().unwrap_or_default();
        for Addition { file, has_tests, .. } in self.additions.iter().filter(|_| has_written) {
            let file =
                terminal::inert(&file.strip_prefix(&here).unwrap_or(file).display().to_string());
            out += &match has_tests {
                true => format!(
                    "The tests are now in {file}. They pin what the code does today, so read them.\n"
                ),
                false => format!("{file} now lists them.\n"),
            };
        }
        out += match (self.additions.is_empty(), shown.is_empty()) {
            (false, _) if !has_written => "`--write` adds the gaps' tests to the project.\n",
            (true, false) => "`--report tests=FILE` writes these tests as one file.\n",
            _ => "",
        };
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
            killers: ["the project's tests", "a suggested test, once pasted"]
                .map(String::from)
                .into(),
            rows: self.mutants.iter().map(row_of).collect(),
        }
    }
}
