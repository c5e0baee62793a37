//! When the work on one submission must end: at its time limit, or when the user interrupts.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// The signal that asked samekey to stop, or 0. Once it is set, every deadline has passed.
pub static INTERRUPTION: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub fn is_interrupted() -> bool {
    INTERRUPTION.load(Ordering::Relaxed) != 0
}

/// How many times as long as usual work takes on this machine just now. Only Linux tells.
pub fn slowdown() -> f64 {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    slowdown_by(&fs::read_to_string("/proc/loadavg").unwrap_or_default(), cores)
}

/// `averages` begins with how many tasks have wanted a core, over the last minute.
pub fn slowdown_by(averages: &str, cores: usize) -> f64 {
    const MOST: f64 = 4.0;
    let tasks = averages.split(' ').next().and_then(|tasks| tasks.parse().ok()).unwrap_or(0.0);
    (tasks / cores as f64).clamp(1.0, MOST)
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
