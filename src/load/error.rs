//! Why a load stopped, or a row was set aside.

use std::fmt;

/// Why a load stopped. It prints as a message for people, and [`LoadError::kind`] is for programs.
#[derive(Debug)]
pub struct LoadError {
    kind: LoadErrorKind,
    message: String,
}

/// What was wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// The settings make no sense, alone or together.
    Settings,
    /// A source cannot be read, or cannot be split into rows.
    Source {
        /// Its path, or `standard input`.
        name: String,
    },
    /// A row is bad, and could not be set aside.
    BadRow {
        /// Its source's path, or `standard input`.
        source: String,
        /// The line on which it starts, from 1.
        line: u64,
        /// The column's name or, if it has none, its number.
        column: String,
    },
    /// The settings name a column that the rows do not have.
    MissingColumn {
        /// As the settings spell it.
        name: String,
    },
    /// The target's keys were made in another way, so the same facts would be loaded again.
    OtherRecipe,
    /// The right reading is not certain. The message says what settles it.
    Doubt,
    /// The file for bad rows cannot be written.
    Rejects,
    /// The target cannot be opened, read or written.
    Target,
    /// The commit was sent and not confirmed, so the rows may be there. The load is safe to run again.
    /// After an error of any other kind, nothing has been loaded.
    OutcomeUnknown,
}

impl LoadError {
    /// What was wrong, and where.
    pub fn kind(&self) -> &LoadErrorKind {
        &self.kind
    }
}

impl LoadErrorKind {
    pub(super) fn saying(self, message: String) -> LoadError {
        LoadError { kind: self, message }
    }

    /// An error of this kind, unless `cause` has a kind already.
    pub(super) fn of(self, cause: anyhow::Error) -> LoadError {
        let kind = cause.downcast_ref::<LoadError>().map_or(self, |known| known.kind.clone());
        kind.saying(format!("{cause:#}"))
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for LoadError {}

/// What is wrong with a row.
pub struct RowProblem {
    pub column: String,
    pub cause: String,
    /// Not set if the rows that are left would still make a wrong table.
    pub can_set_aside: bool,
}

impl RowProblem {
    pub fn new(column: impl ToString, cause: impl ToString) -> RowProblem {
        RowProblem { column: column.to_string(), cause: cause.to_string(), can_set_aside: true }
    }
}
