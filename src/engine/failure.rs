//! The ways in which a subject gives no value: it raises an error, or it dies.

use std::fmt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::unwind::Panic;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Raised {
    pub kind: RaisedKind,
    /// The error's type, as its language names it.
    pub name: String,
    #[serde(default)]
    pub message: String,
    /// Where in the subject's own source it was raised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RaisedKind {
    /// A `ValueError`, or what stands for one.
    Refusal,
    /// The very error that the action raised.
    Action,
    Other,
}

impl From<Panic> for Raised {
    fn from(Panic { message, at }: Panic) -> Raised {
        Raised { kind: RaisedKind::Other, name: "panic".to_owned(), message, at }
    }
}

/// Why a process gave no answer. It has been ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Death {
    Timeout(Duration),
    /// The time for the whole submission ran out. This says nothing of the call.
    OutOfTime,
    /// It wrote a line of more than this many MiB.
    LineTooLong(u64),
    /// With the end of what it wrote to standard error.
    Exited(Option<ExitStatus>, Arc<str>),
    /// What was wrong with its reply.
    BadReply(String),
    ReloadFailed,
}

impl Death {
    pub fn is_timeout(&self) -> bool {
        matches!(self, Death::Timeout(_))
    }
}

impl fmt::Display for Death {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Death::Timeout(time) => write!(out, "no answer within {:.1} s", time.as_secs_f64()),
            Death::OutOfTime => out.write_str("the time for this submission ran out"),
            Death::Exited(Some(status), errors)
                if is_memory_fault(*status) || errors.contains("has overflowed its stack") =>
            {
                out.write_str("a crash, most likely from a function that calls itself without end")
            }
            Death::LineTooLong(mib) => write!(out, "an answer of more than {mib} MiB"),
            Death::Exited(status, errors) => {
                out.write_str("the process ended")?;
                status.iter().try_for_each(|status| write!(out, " ({status})"))?;
                let tells_why =
                    |line: &&str| !line.trim().is_empty() && !line.starts_with("note: run with");
                errors.lines().rfind(tells_why).map_or(Ok(()), |line| write!(out, ": {line:.200}"))
            }
            Death::BadReply(problem) => {
                write!(out, "a reply that breaks the worker protocol: {problem}")
            }
            Death::ReloadFailed => out.write_str("the answer loaded once, and then failed to load"),
        }
    }
}

/// In safe Rust and in Python, this is nearly always a stack overflow.
#[cfg(unix)]
fn is_memory_fault(status: ExitStatus) -> bool {
    const SIGSEGV: i32 = 11;
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGSEGV)
}

#[cfg(not(unix))]
fn is_memory_fault(status: ExitStatus) -> bool {
    const STACK_OVERFLOW: u32 = 0xc000_00fd;
    status.code() == Some(STACK_OVERFLOW.cast_signed())
}
