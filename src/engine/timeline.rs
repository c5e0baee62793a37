//! A counterexample as a story with several actors.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timeline {
    /// The heading of each actor's column.
    pub columns: Vec<String>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// `None` for the state that all of them share.
    pub column: Option<usize>,
    pub text: String,
    /// This is where it went wrong.
    pub is_wrong: bool,
}
