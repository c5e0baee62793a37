//! The shrinker. A lab offers simpler cases, and this keeps those that are smaller and still fail.
//!
//! Proptest's own shrinking follows the strategy, and so ends at a different form for each seed. It
//! also cannot shrink a case that no strategy made, such as the history of a whole process. Here a
//! change is kept only if it makes the case smaller in one fixed order, so equal faults meet at one
//! counterexample.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::quality::FixedState;

use super::budget::Budget;

/// These limits are counts, so that a seed always gives the same counterexample.
const MOST_RUNS: usize = 1_500;
const MOST_WORK: usize = 4_000_000;
/// How many deletions of one length may be refused before a shorter length is tried.
const MOST_REFUSALS: usize = 80;

pub trait Shrink: Clone + Hash {
    fn size(&self) -> Size;

    /// Offers the shrinker simpler cases. It is called again for as long as one of them is kept.
    fn simplify(shrinker: &mut Shrinker<Self>);
}

/// Cases are compared by these fields, in this order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub calls: usize,
    /// Unusual events, such as an action that fails.
    pub complications: usize,
    /// How many symbols it takes to write the values down.
    pub length: usize,
    /// Any further measures, the most important first.
    pub tie_breaks: Vec<u64>,
}

pub struct Shrinker<'a, C> {
    best: C,
    size: Size,
    budget: &'a Budget,
    fails: &'a mut dyn FnMut(&C) -> bool,
    tried: HashSet<u64>,
    work: usize,
}

/// The smallest case found that `fails`. No case is tried twice.
pub fn shrink<C: Shrink>(case: C, budget: &Budget, fails: &mut dyn FnMut(&C) -> bool) -> C {
    let (size, tried) = (case.size(), HashSet::new());
    let mut shrinker = Shrinker { best: case, size, budget, fails, tried, work: 0 };
    loop {
        let before = shrinker.size.clone();
        C::simplify(&mut shrinker);
        if shrinker.size == before {
            return shrinker.best;
        }
    }
}

impl<C: Shrink> Shrinker<'_, C> {
    pub fn best(&self) -> &C {
        &self.best
    }

    /// The best case, for a caller that will go through all of it. `None` once a limit is reached.
    pub fn read_best(&mut self) -> Option<&C> {
        (!self.is_spent()).then_some(())?;
        self.work += self.size.calls + self.size.length;
        Some(&self.best)
    }

    fn is_spent(&self) -> bool {
        self.tried.len() >= MOST_RUNS || self.work >= MOST_WORK || self.budget.is_spent()
    }

    /// Keeps what `change` makes of the best case, if that is smaller and still fails.
    pub fn attempt(&mut self, change: impl FnOnce(&C) -> C) -> bool {
        if self.is_spent() {
            return false;
        }
        let candidate = change(&self.best);
        let size = candidate.size();
        self.work += size.calls + size.length;
        let is_kept =
            size < self.size && self.tried.insert(hash_of(&candidate)) && (self.fails)(&candidate);
        if is_kept {
            (self.best, self.size) = (candidate, size);
        }
        is_kept
    }

    pub fn attempt_edit(&mut self, edit: impl FnOnce(&mut C)) -> bool {
        self.attempt(|best| {
            let mut candidate = best.clone();
            edit(&mut candidate);
            candidate
        })
    }

    /// Offers `delete` runs of a sequence, long ones first and from the end.
    pub fn delete_runs(
        &mut self,
        length: usize,
        mut delete: impl FnMut(&mut Self, Range<usize>) -> bool,
    ) {
        let (mut length, mut run) = (length, length);
        while run > 0 {
            let (mut end, mut refusals) = (length, 0);
            while end > 0 && refusals < MOST_REFUSALS {
                let start = end.saturating_sub(run);
                match delete(self, start..end) {
                    true => length -= end - start,
                    false => refusals += 1,
                }
                end = start;
            }
            run = if run == 1 { 0 } else { run.div_ceil(2) };
        }
    }
}

pub fn hash_of(value: &impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
