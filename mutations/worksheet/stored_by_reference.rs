//! Step 6, with `response.clone()` in the place of `response.deep_copy()`.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::{Error, Record, Records};
use crate::labs::requests::variant::{Mutant, Replacement};
use crate::value::Value;

pub const MUTANT: Mutant = Mutant {
    id: "stored-by-reference",
    summary: "The record holds the caller's own response.",
    python: Fragment { right: "copy.deepcopy(response)", broken: "response" },
    rust: Replacement::Remember(remember),
};

fn remember(records: &mut Records, key: &str, digest: &str, response: &Value) -> Result<(), Error> {
    if records.contains_key(key) {
        return Err(Error::AlreadyStored(key.to_owned()));
    }
    let record = Record { fingerprint: digest.to_owned(), response: response.clone() };
    records.insert(key.to_owned(), record);
    Ok(())
}
