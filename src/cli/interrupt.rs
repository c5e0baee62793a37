//! Ctrl-C while students' code runs. The work stops, and its temporary files are removed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::engine::deadline::{INTERRUPTION, is_interrupted};

/// A second Ctrl-C ends samekey at once.
pub fn listen() -> Result<()> {
    static IS_LISTENING: AtomicBool = AtomicBool::new(false);
    if IS_LISTENING.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let is_second = Arc::new(AtomicBool::new(false));
    flag::register_conditional_default(SIGINT, is_second.clone())?;
    flag::register(SIGINT, is_second)?;
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, INTERRUPTION.clone(), signal as usize)?;
    }
    Ok(())
}

/// A grade that was cut short in this way is no mark.
pub fn check() -> Result<()> {
    ensure!(!is_interrupted(), "interrupted");
    Ok(())
}

/// Ends by the signal that came, if one did, so that a calling script stops too.
pub fn pass_on() {
    if is_interrupted() {
        let _ = low_level::emulate_default_handler(INTERRUPTION.load(Ordering::Relaxed) as i32);
    }
}
