//! Step 7, with `response.clone()` in the place of `response.deep_copy()`.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::Record;
use crate::labs::requests::variant::{Mutant, Replacement};
use crate::value::Value;

pub const MUTANT: Mutant = Mutant {
    id: "replayed-by-reference",
    summary: "The caller gets the record's own response.",
    python: Fragment {
        right: r#"copy.deepcopy(record["response"])"#,
        broken: r#"record["response"]"#,
    },
    rust: Replacement::Replay(replay),
};

fn replay(record: &Record) -> Value {
    record.response.clone()
}
