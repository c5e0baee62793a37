//! What an audit says of each mutant.

use serde::Serialize;

use super::outcomes::Mutation;
use crate::engine::evidence::Evidence;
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
        Row {
            name: mutation.name.clone(),
            status,
            reason: reason.to_owned(),
            evidence: None,
            test: None,
            edit: Edit::between(&mutation.file, &mutation.original, &mutation.mutated),
        }
    }

    pub fn with_test(self, evidence: Evidence, test: String) -> Row {
        Row { evidence: Some(evidence), test: Some(test), ..self }
    }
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
        (100 * (self.viable() - self.open())) as f64 / self.viable() as f64
    }
}
