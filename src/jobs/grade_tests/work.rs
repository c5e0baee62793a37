//! One student's tests, with all that running them takes.

use std::time::Duration;

use crate::engine::deadline::Deadline;
use crate::engine::runtimes::Runtimes;
use crate::engine::submission::Submission;
use crate::engine::submission::suite::Suite;
use crate::engine::worker::Skipped;

#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub runtimes: &'a Runtimes,
    pub submission: &'a Submission,
    pub suite: &'a Suite,
    /// The statements of the answer that hang or crash.
    pub skipped: &'a [Skipped],
    /// For one test.
    pub timeout: Duration,
    pub deadline: &'a Deadline,
}
