//! How much a search or a shrink may cost.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// Counts whatever is costly for a subject: a worker's deaths, or the requests sent to a service.
pub struct Budget {
    most: usize,
    spent: AtomicUsize,
    deadline: Option<Instant>,
}

impl Budget {
    pub fn of(most: usize) -> Budget {
        Budget { most, spent: AtomicUsize::new(0), deadline: None }
    }

    pub fn unlimited() -> Budget {
        Budget::of(usize::MAX)
    }

    /// It is also spent once this much time has passed.
    pub fn within(self, time: Duration) -> Budget {
        Budget { deadline: Some(Instant::now() + time), ..self }
    }

    /// Records a cost that has been paid already.
    pub fn spend(&self, cost: usize) {
        self.spent.fetch_add(cost, Ordering::Relaxed);
    }

    /// Records a cost before it is paid, and gives true, unless that would go over the budget.
    #[must_use]
    pub fn reserve(&self, cost: usize) -> bool {
        let add = |spent| Some(spent + cost).filter(|spent| *spent <= self.most);
        self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_ok()
    }

    pub fn spent(&self) -> usize {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn left(&self) -> usize {
        self.most.saturating_sub(self.spent())
    }

    pub fn is_spent(&self) -> bool {
        self.spent() >= self.most || self.deadline.is_some_and(|end| end <= Instant::now())
    }
}
