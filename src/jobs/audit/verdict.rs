//! What an audit says of each mutant.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::outcomes::Mutation;
use crate::engine::evidence::Evidence;
use crate::jobs::edit::Edit;
use crate::labs::own::survivors::Explanation;

#[derive(Serialize)]
pub struct Audit {
    pub seed: u64,
    /// How many were run on each missed mutant. It is 0 unless the crate is a starter.
    pub cases: usize,
    pub mutants: Vec<Row>,
    pub notes: Vec<String>,
    /// What `--write` adds to the project.
    #[serde(skip)]
    pub additions: Vec<Addition>,
}

/// Text for the end of a file, which may be new.
pub struct Addition {
    pub file: PathBuf,
    pub text: String,
    /// If not, it only makes the tests run.
    pub has_tests: bool,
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
pub const STATUSES: [(Status, &str); 9] = [
    (Status::Gap, "gap"),
    (Status::NoDifference, "no-difference"),
    (Status::NeverReached, "never-reached"),
    (Status::CouldNotRun, "could-not-run"),
    (Status::CaughtByLaws, "caught-by-laws"),
    (Status::Accepted, "accepted"),
    (Status::Timeout, "timeout"),
    (Status::Unviable, "unviable"),
    (Status::Caught, "caught"),
];

impl Status {
    pub fn name(self) -> &'static str {
        STATUSES[self as usize].1
    }

    /// Whether the mutant still needs a test or a reason.
    pub fn is_open(self) -> bool {
        (self as usize) < Status::CaughtByLaws as usize
    }
}

impl Serialize for Status {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}

impl Row {
    pub fn of(mutation: &Mutation, status: Status, reason: &str) -> Row {
        let edit = Edit::between(&mutation.file, &mutation.original, &mutation.mutated);
        Row::new(&mutation.name, edit, status).because(reason)
    }

    pub fn new(name: &str, edit: Edit, status: Status) -> Row {
        Row {
            name: name.to_owned(),
            status,
            reason: String::new(),
            evidence: None,
            test: None,
            edit,
        }
    }

    pub fn because(self, reason: &str) -> Row {
        Row { reason: reason.to_owned(), ..self }
    }

    pub fn explained(self, explanation: Explanation) -> Row {
        let (status, reason) = match explanation {
            Explanation::Gap(evidence, test) => {
                return Row { status: Status::Gap, ..self }.because("").with_test(*evidence, test);
            }
            Explanation::NoDifference(reason) => (Status::NoDifference, reason),
            Explanation::NeverReached(reason) => (Status::NeverReached, reason),
            Explanation::CouldNotRun(reason) => (Status::CouldNotRun, reason),
        };
        Row { status, reason, ..self }
    }

    pub fn with_test(self, evidence: Evidence, test: String) -> Row {
        Row { evidence: Some(evidence), test: Some(test), ..self }
    }
}

impl Addition {
    /// In a file of that folder that is not there yet, and is named after `name`.
    pub fn of_tests(folder: &Path, name: &str, text: String) -> Addition {
        let numbered = (2..).map(|number| name.replacen('.', &format!("_{number}."), 1));
        let mut files = [name.to_owned()].into_iter().chain(numbered).map(|name| folder.join(name));
        Addition {
            file: files
                .find(|file| file.symlink_metadata().is_err())
                .expect("numbers never run out"),
            text,
            has_tests: true,
        }
    }
}

/// Each once, though it may serve several mutants or have several names.
pub fn distinct_tests<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<&'a str> {
    let mut bodies = std::collections::HashSet::new();
    let tests = rows.into_iter().filter_map(|row| row.test.as_deref());
    tests
        .filter(|test| bodies.insert(test.split_once("() {\n").map_or(*test, |(_, body)| body)))
        .collect()
}

impl Audit {
    pub fn that_are(&self, status: Status) -> impl Iterator<Item = &Row> {
        self.mutants.iter().filter(move |row| row.status == status)
    }

    pub fn open(&self) -> usize {
        self.mutants.iter().filter(|row| row.status.is_open()).count()
    }

    pub fn viable(&self) -> usize {
        self.mutants.len() - self.that_are(Status::Unviable).count()
    }

    /// Of the mutants that build, how many need no more work.
    pub fn percent(&self) -> f64 {
        if self.viable() == 0 {
            100.0
        } else {
            (100 * (self.viable() - self.open())) as f64 / self.viable() as f64
        }
    }
}
