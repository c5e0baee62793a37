//! Step 3.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use sha2::{Digest, Sha256};

use crate::engine::mutant::Fragment;
use crate::labs::requests::reference::steps;
use crate::labs::requests::variant::Mutant;
use crate::labs::requests::variant::Replacement::Fingerprint;
use crate::value::json::Dumps;

pub const MUTANTS: &[Mutant] = &[
    Mutant {
        id: "own-dumps-hashed",
        summary: "A second encoding is hashed, one that escapes all that is not ASCII.",
        python: Fragment {
            right: r#"canonical(body).encode("utf-8")"#,
            broken: r#"json.dumps(json.loads(canonical(body)), sort_keys=True, separators=(",", ":")).encode()"#,
        },
        rust: Fingerprint(|lab, body| {
            lab.canonical(body)?;
            Ok(hex::encode(Sha256::digest(
                Dumps { sort_keys: true, ensure_ascii: true }.text(body)?,
            )))
        }),
    },
    Mutant {
        id: "fingerprint-truncated",
        summary: "Only the first 16 hex digits are kept.",
        python: Fragment { right: ".hexdigest()", broken: ".hexdigest()[:16]" },
        rust: Fingerprint(|lab, body| Ok(steps::fingerprint(lab, body)?[..16].to_owned())),
    },
    Mutant {
        id: "builtin-hash",
        summary: "The language's own table hash is used, which need not survive a restart or an upgrade.",
        python: Fragment {
            right: r#"hashlib.sha256(canonical(body).encode("utf-8")).hexdigest()"#,
            broken: r#""%064x" % abs(hash(canonical(body)))"#,
        },
        rust: Fingerprint(|lab, body| {
            Ok(format!(
                "{:064x}",
                BuildHasherDefault::<DefaultHasher>::new().hash_one(lab.canonical(body)?)
            ))
        }),
    },
];
