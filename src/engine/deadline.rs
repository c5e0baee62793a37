//! When the work on one submission must end: once it has been charged its time, or the user interrupts.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// The signal that asked samekey to stop, or 0. Once it is set, every deadline has passed.
pub static INTERRUPTION: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub fn is_interrupted() -> bool {
    INTERRUPTION.load(Ordering::Relaxed) != 0
}

/// Its time passes only as a worker's meter charges it. The default never comes, unless the user interrupts.
#[derive(Clone, Default)]
pub struct Deadline {
    /// Shared with its clones and its shares.
    charged_micros: Arc<AtomicU64>,
    end: Option<Duration>,
}

impl Deadline {
    pub fn after(limit: Option<Duration>) -> Deadline {
        Deadline { end: limit, ..Deadline::default() }
    }

    pub fn charge(&self, time: Duration) {
        self.charged_micros.fetch_add(time.as_micros() as u64, Ordering::Relaxed);
    }

    fn charged(&self) -> Duration {
        Duration::from_micros(self.charged_micros.load(Ordering::Relaxed))
    }

    pub fn left(&self) -> Duration {
        match self.end {
            _ if is_interrupted() => Duration::ZERO,
            Some(end) => end.saturating_sub(self.charged()),
            None => Duration::MAX,
        }
    }

    pub fn has_passed(&self) -> bool {
        self.left().is_zero()
    }

    /// When this share of the time that is left will have gone.
    pub fn share(&self, share: f64) -> Deadline {
        let end = self.end.map(|_| self.charged() + self.left().mul_f64(share));
        Deadline { end, ..self.clone() }
    }
}
