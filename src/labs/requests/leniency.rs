//! The questions on which the lab is silent. `docs/contract.md` gives both answers to each.

use crate::engine::case::Leniency;

const fn named(name: &'static str) -> Leniency {
    Leniency { name, covers_python: true }
}

pub const NON_ASCII_KEYS: Leniency = named("non-ascii-keys");
pub const ANY_EXCEPTION: Leniency = named("any-exception");
pub const RAW_PATH_CHARACTERS: Leniency = named("raw-path-characters");
pub const UPPER_CASE_HEX: Leniency = named("upper-case-hex");
pub const EXTRA_FIELDS: Leniency = named("extra-fields");
/// Python spells floats as Python does, unless the answer goes out of its way.
pub const FLOAT_SPELLING: Leniency = Leniency { covers_python: false, ..named("float-spelling") };

pub const ALL: [Leniency; 6] = [
    NON_ASCII_KEYS,
    ANY_EXCEPTION,
    RAW_PATH_CHARACTERS,
    UPPER_CASE_HEX,
    EXTRA_FIELDS,
    FLOAT_SPELLING,
];
