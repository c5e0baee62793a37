//! Where the right reading is not certain, a load stops. Every such doubt is raised through [`Doubt`].

mod dates;
pub mod envelope;
pub mod lookalikes;
pub mod order;
pub mod row;
pub mod spelling;
pub mod survey;
pub mod text;

use std::fmt;

use super::error::{LoadError, LoadErrorKind};

pub struct Doubt {
    /// What was seen, with an example.
    pub cause: String,
    /// The option, or the change to the file, that settles it if it is a mistake.
    pub remedy: String,
}

impl Doubt {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Doubt {
        Doubt { cause: cause.into(), remedy: remedy.into() }
    }

    /// Stops the load, unless its values are meant exactly as they are written.
    pub fn stop_unless(self, is_exact: bool) -> Result<(), LoadError> {
        is_exact.then_some(()).ok_or_else(|| LoadErrorKind::Doubt.saying(self.to_string()))
    }

    /// For a doubt about where rows end. It says nothing of values, so `--exact` cannot settle it.
    pub fn stop(self) -> LoadError {
        LoadErrorKind::Doubt.saying(format!("{}. {}.", self.cause, self.remedy))
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Doubt { cause, remedy } = self;
        write!(out, "{cause}. {remedy}. If it is meant just as it is written, pass --exact.")
    }
}
