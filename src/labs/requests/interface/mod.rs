//! What an answer in Rust implements, and the types that its steps take and give.

mod lab;
mod types;

pub use crate::value::{Error, MAX_DEPTH};
pub use lab::Lab;
pub use types::{Action, ActionError, ExecuteError, Record, Records, Request, State};
