//! Step 5, with `State::Replay` in the place of `State::Conflict`.

use crate::contract::{Record, State};
use crate::mutations::{Fault, Fragment, Mutant};

pub const MUTANT: Mutant = Mutant {
    id: "conflict-replayed",
    summary: "Any known key counts as a resend.",
    python: Fragment { right: r#"else "conflict""#, broken: r#"else "replay""# },
    rust: Fault::Classify(classify),
};

fn classify(record: Option<&Record>, digest: &str) -> State {
    match record {
        None => State::New,
        Some(record) if record.fingerprint == digest => State::Replay,
        Some(_) => State::Replay,
    }
}
