//! Step 2, with `sort_keys: false` in the place of `sort_keys: true`.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::Error;
use crate::labs::requests::variant::{Mutant, Replacement};
use crate::value::Value;
use crate::value::json::Dumps;

pub const MUTANT: Mutant = Mutant {
    id: "unsorted-keys",
    summary: "Members stay in the order in which they were added.",
    python: Fragment { right: "sort_keys=True", broken: "sort_keys=False" },
    rust: Replacement::Canonical(canonical),
};

fn canonical(body: &Value) -> Result<String, Error> {
    let Value::Dict(_) = body else { return Err(Error::NotAnObject(body.brief())) };
    Dumps { sort_keys: false, ensure_ascii: false }.text(body)
}
