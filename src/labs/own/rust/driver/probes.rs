// This is added to the audited crate, in whatever edition that has.
extern crate core;
use self::core::sync::atomic::Ordering::Relaxed;
use self::core::sync::atomic::{AtomicBool, AtomicUsize};

pub static HITS: [AtomicBool; COUNT] = [const { AtomicBool::new(false) }; COUNT];
/// The probe that was hit last.
pub static LAST: AtomicUsize = AtomicUsize::new(0);
/// How many more statements the call may run.
pub static LEFT: AtomicUsize = AtomicUsize::new(usize::MAX);
/// The number of the mutant that is switched on.
pub static CHOSEN: AtomicUsize = AtomicUsize::new(usize::MAX);

/// The call has used something that a test must leave alone.
pub static HAS_EFFECTS: AtomicBool = AtomicBool::new(false);

pub fn touch() {
    HAS_EFFECTS.store(true, Relaxed);
}

pub fn is(mutant: usize) -> bool {
    CHOSEN.load(Relaxed) == mutant
}

pub fn hit(probe: usize) {
    HITS[probe].store(true, Relaxed);
    LAST.store(probe, Relaxed);
    // The count wraps, so that a destructor does not panic too.
    if LEFT.fetch_sub(1, Relaxed) == 0 {
        core::panic!("endless");
    }
}
