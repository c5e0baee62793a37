//! Step 5, with `State::Replay` in the place of `State::Conflict`.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::{Record, State};
use crate::labs::requests::variant::{Mutant, Replacement};

pub const MUTANT: Mutant = Mutant {
    id: "conflict-replayed",
    summary: "Any known key counts as a resend.",
    python: Fragment { right: r#"else "conflict""#, broken: r#"else "replay""# },
    rust: Replacement::Classify(classify),
};

fn classify(record: Option<&Record>, digest: &str) -> State {
    match record {
        None => State::New,
        Some(record) if record.fingerprint == digest => State::Replay,
        Some(_) => State::Replay,
    }
}
