//! The worksheet's eight. Each file repeats one function of the reference with one fragment changed.

#[cfg(feature = "mutant-action-on-replay")]
mod action_on_replay;
#[cfg(feature = "mutant-conflict-replayed")]
mod conflict_replayed;
#[cfg(feature = "mutant-key-length-128")]
mod key_length_128;
#[cfg(feature = "mutant-lowercased-path")]
mod lowercased_path;
#[cfg(feature = "mutant-replayed-by-reference")]
mod replayed_by_reference;
#[cfg(feature = "mutant-sha512-fingerprint")]
mod sha512_fingerprint;
#[cfg(feature = "mutant-stored-by-reference")]
mod stored_by_reference;
#[cfg(feature = "mutant-unsorted-keys")]
mod unsorted_keys;

use crate::labs::requests::variant::Mutant;

pub const MUTANTS: &[Mutant] = &[
    #[cfg(feature = "mutant-key-length-128")]
    key_length_128::MUTANT,
    #[cfg(feature = "mutant-unsorted-keys")]
    unsorted_keys::MUTANT,
    #[cfg(feature = "mutant-sha512-fingerprint")]
    sha512_fingerprint::MUTANT,
    #[cfg(feature = "mutant-lowercased-path")]
    lowercased_path::MUTANT,
    #[cfg(feature = "mutant-conflict-replayed")]
    conflict_replayed::MUTANT,
    #[cfg(feature = "mutant-stored-by-reference")]
    stored_by_reference::MUTANT,
    #[cfg(feature = "mutant-replayed-by-reference")]
    replayed_by_reference::MUTANT,
    #[cfg(feature = "mutant-action-on-replay")]
    action_on_replay::MUTANT,
];
