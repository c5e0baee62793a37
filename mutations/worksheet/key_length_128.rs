//! Step 1, with `1..=128` in the place of `1..=64`.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::Error;
use crate::labs::requests::variant::{Mutant, Replacement};
use crate::value::Value;

pub const MUTANT: Mutant = Mutant {
    id: "key-length-128",
    summary: "A key may be 128 characters long.",
    python: Fragment { right: "{1,64}", broken: "{1,128}" },
    rust: Replacement::ValidKey(valid_key),
};

fn valid_key(value: &Value) -> Result<String, Error> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    value
        .as_str()
        .filter(|key| (1..=128).contains(&key.len()) && key.bytes().all(allowed))
        .map(str::to_owned)
        .ok_or_else(|| Error::InvalidKey(value.brief()))
}
