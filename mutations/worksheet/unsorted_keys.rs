//! Step 2, with `sort_keys: false` in the place of `sort_keys: true`.

use crate::contract::Error;
use crate::json::Dumps;
use crate::mutations::{Fault, Fragment, Mutant};
use crate::value::Value;

pub const MUTANT: Mutant = Mutant {
    id: "unsorted-keys",
    summary: "Members stay in the order in which they were added.",
    python: Fragment { right: "sort_keys=True", broken: "sort_keys=False" },
    rust: Fault::Canonical(canonical),
};

fn canonical(body: &Value) -> Result<String, Error> {
    let Value::Dict(_) = body else { return Err(Error::NotAnObject(body.brief())) };
    Dumps { sort_keys: false, ensure_ascii: false }.text(body)
}
