//! When the work on one submission must end: at its time limit, or when the user interrupts.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// The signal that asked samekey to stop, or 0. Once it is set, every deadline has passed.
pub static INTERRUPTION: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub fn is_interrupted() -> bool {
    INTERRUPTION.load(Ordering::Relaxed) != 0
}

/// The default never comes, unless the user interrupts.
#[derive(Clone, Copy, Default)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(limit: Option<Duration>) -> Deadline {
        Deadline(limit.map(|limit| Instant::now() + limit))
    }

    pub fn left(self) -> Duration {
        match self.0 {
            _ if is_interrupted() => Duration::ZERO,
            Some(end) => end.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        }
    }

    pub fn has_passed(self) -> bool {
        self.left().is_zero()
    }

    /// When this share of the time that is left will have gone.
    pub fn share(self, share: f64) -> Deadline {
        Deadline::after(self.0.map(|_| self.left().mul_f64(share)))
    }
}
