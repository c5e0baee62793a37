//! The result of an audit.

use anstyle::Style;
use serde::Serialize;

use super::matrix::{Cell, KillMatrix, MutantRow, Verdict};
use super::plural;
use super::terminal::{self, BAD, BOLD, CODE, GOOD, NOTE, block, paint, prose};
use crate::engine::evidence::Evidence;
use crate::jobs::audit::outcomes::Mutation;
use crate::jobs::edit::Edit;

#[derive(Serialize)]
pub struct Audit {
    pub seed: u64,
    /// How many were run on each missed mutant. It is 0 if the crate's own tests ran the laws.
    pub cases: usize,
    pub mutants: Vec<Row>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub status: Status,
    pub reason: String,
    #[serde(flatten)]
    pub evidence: Option<Evidence>,
    pub test: Option<String>,
    #[serde(skip)]
    pub edit: Edit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Gap,
    NoDifference,
    NeverReached,
    CouldNotRun,
    /// The crate's other tests miss it.
    CaughtByLaws,
    Accepted,
    Timeout,
    Unviable,
    Caught,
}

/// In the order of `Status`.
const STATUSES: [(Status, &str, Verdict); 9] = [
    (Status::Gap, "gap", Verdict::Survived),
    (Status::NoDifference, "no-difference", Verdict::Survived),
    (Status::NeverReached, "never-reached", Verdict::NoCoverage),
    (Status::CouldNotRun, "could-not-run", Verdict::Survived),
    (Status::CaughtByLaws, "caught-by-laws", Verdict::Killed),
    (Status::Accepted, "accepted", Verdict::Ignored),
    (Status::Timeout, "timeout", Verdict::Timeout),
    (Status::Unviable, "unviable", Verdict::CompileError),
    (Status::Caught, "caught", Verdict::Killed),
];

impl Status {
    fn name(self) -> &'static str {
        STATUSES[self as usize].1
    }

    pub fn is_open(self) -> bool {
        (self as usize) < Status::CaughtByLaws as usize
    }
}

impl Row {
    pub fn of(mutation: &Mutation, status: Status, reason: &str) -> Row {
        Row {
            name: mutation.name.clone(),
            status,
            reason: reason.to_owned(),
            evidence: None,
            test: None,
            edit: Edit::between(&mutation.file, &mutation.original, &mutation.mutated),
        }
    }
}

impl Serialize for Status {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}

impl Audit {
    fn that_are(&self, status: Status) -> impl Iterator<Item = &Row> {
        self.mutants.iter().filter(move |row| row.status == status)
    }

    pub fn viable(&self) -> usize {
        self.mutants.len() - self.that_are(Status::Unviable).count()
    }

    /// Of the mutants that build, how many need no more work.
    pub fn percent(&self) -> f64 {
        (100 * (self.viable() - self.mutants.iter().filter(|row| row.status.is_open()).count()))
            as f64
            / self.viable() as f64
    }

    fn summary(&self) -> String {
        let counts = STATUSES
            .iter()
            .map(|(status, name, _)| (self.that_are(*status).count(), name))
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
            verdict: STATUSES[row.status as usize].2,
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
