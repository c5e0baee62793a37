//! Shrinks a failing case as data.
//!
//! Proptest's own shrinking follows the strategy, and so ends at a different form for each seed. It
//! also cannot shrink a case that no strategy made, such as the history of a whole process. Here a
//! change is kept only if it makes the case smaller in one fixed order, so equal faults meet at one
//! witness.

pub(super) mod size;
mod slot;
mod values;

use std::collections::HashSet;
use std::ops::Range;

use crate::case::{Case, Op, Reply};
use crate::law::hash_of;
use size::{Size, size};

/// Limits are counts, not times, so that a seed always gives the same witness.
const MOST_RUNS: usize = 1_500;
const MOST_WORK: usize = 4_000_000;
/// How many runs of one length may prove indispensable before a shorter length is tried.
const PATIENCE: usize = 80;

pub fn shrink(case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
    let mut shrinker =
        Shrinker { size: size(&case), best: case, fails, tried: HashSet::new(), work: 0 };
    loop {
        let before = shrinker.size.clone();
        shrinker.drop_ops();
        shrinker.simplify_ops();
        shrinker.simplify_values();
        if shrinker.size == before {
            return shrinker.best;
        }
    }
}

struct Shrinker<'a> {
    best: Case,
    size: Size,
    fails: &'a mut dyn FnMut(&Case) -> bool,
    tried: HashSet<u64>,
    work: usize,
}

impl Shrinker<'_> {
    fn is_spent(&self) -> bool {
        self.tried.len() >= MOST_RUNS || self.work >= MOST_WORK
    }

    /// Keeps what `change` makes of the best case, if that is smaller and still fails.
    fn attempt(&mut self, change: impl FnOnce(&Case) -> Case) -> bool {
        if self.is_spent() {
            return false;
        }
        let candidate = change(&self.best);
        let size = size(&candidate);
        self.work += size.bulk();
        let is_kept =
            size < self.size && self.tried.insert(hash_of(&candidate)) && (self.fails)(&candidate);
        if is_kept {
            (self.best, self.size) = (candidate, size);
        }
        is_kept
    }

    fn attempt_edit(&mut self, edit: impl FnOnce(&mut Case)) -> bool {
        self.attempt(|best| {
            let mut candidate = best.clone();
            edit(&mut candidate);
            candidate
        })
    }

    /// Offers `delete` runs of a sequence, long ones first and from the end.
    fn delete_runs(
        &mut self,
        length: usize,
        mut delete: impl FnMut(&mut Self, Range<usize>) -> bool,
    ) {
        let (mut length, mut run) = (length, length);
        while run > 0 {
            let (mut end, mut refusals) = (length, 0);
            while end > 0 && refusals < PATIENCE {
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

    fn drop_ops(&mut self) {
        self.delete_runs(self.best.ops.len(), |shrinker, run| {
            shrinker.attempt(|best| best.without(|index, _| run.contains(&index)))
        });
    }

    fn simplify_ops(&mut self) {
        self.attempt_edit(number_stores_in_order);
        for index in 0..self.best.ops.len() {
            let mut edit =
                |edit: &dyn Fn(&mut Op)| self.attempt_edit(|case| edit(&mut case.ops[index]));
            edit(&|op| op.store_mut().into_iter().for_each(|store| *store = 0));
            edit(&|op| {
                if let Op::Execute { edits_body, .. } = op {
                    *edits_body = false;
                }
            });
            for simpler in [
                Reply::Returns(crate::case::Data::int(0)),
                Reply::Raises("RuntimeError".to_owned()),
            ] {
                edit(&|op| {
                    if let Op::Execute { action, .. } = op {
                        *action = simpler.clone();
                    }
                });
            }
            self.thin_crowd(index);
        }
    }

    fn thin_crowd(&mut self, index: usize) {
        let Op::Crowd { store, through, count } = self.best.ops[index] else { return };
        let (mut too_few, mut enough) = (0, count);
        while enough - too_few > 1 {
            let count = too_few.midpoint(enough);
            match self.attempt_edit(|case| case.ops[index] = Op::Crowd { store, through, count }) {
                true => enough = count,
                false => too_few = count,
            }
        }
    }
}

fn number_stores_in_order(case: &mut Case) {
    let mut numbers = std::collections::HashMap::new();
    for store in case.ops.iter_mut().filter_map(Op::store_mut) {
        let next = numbers.len();
        *store = *numbers.entry(*store).or_insert(next);
    }
}
