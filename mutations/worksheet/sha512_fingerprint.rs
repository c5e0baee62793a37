//! Step 3, with `Sha512::` in the place of `Sha256::`.

use sha2::{Digest, Sha512};

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::{Error, Lab};
use crate::labs::requests::variant::{Mutant, Replacement};
use crate::value::Value;

pub const MUTANT: Mutant = Mutant {
    id: "sha512-fingerprint",
    summary: "The hash is SHA-512.",
    python: Fragment { right: "hashlib.sha256(", broken: "hashlib.sha512(" },
    rust: Replacement::Fingerprint(fingerprint),
};

fn fingerprint(lab: &dyn Lab, body: &Value) -> Result<String, Error> {
    Ok(hex::encode(Sha512::digest(lab.canonical(body)?)))
}
