//! Faults that show only after other cases have run in the same process.

use super::isolate::first_wrong;
use super::runner::Runner;
use crate::engine::case::{Case, Trace};

/// The first case that went wrong only after others.
pub struct OrderDependent<C: Case> {
    /// Ends with that case.
    pub cases: Vec<C>,
    pub trace: Trace<C>,
}

/// The cases that one process has run.
pub struct History<'c, C: Case> {
    pub cases: Vec<&'c C>,
    pub order_dependent: Option<OrderDependent<C>>,
}

impl<C: Case> History<'_, C> {
    /// The last case gave `trace` after the others, and something else when it was run alone.
    pub fn note_order_dependence(&mut self, trace: Trace<C>, runner: &mut Runner<C>) {
        runner.resets_each_case = true;
        let is_wrong = |last: &&C| first_wrong(*last, &trace).is_some();
        if self.order_dependent.is_none() && self.cases.last().is_some_and(is_wrong) {
            let cases = self.cases.iter().copied().cloned().collect();
            self.order_dependent = Some(OrderDependent { cases, trace });
        }
    }
}

impl<C: Case> OrderDependent<C> {
    /// The case that went wrong, joined to ever more of those before it.
    pub fn joined_with_earlier(&self) -> impl Iterator<Item = C> {
        let all = self.cases.len();
        let longer = move |length: &usize| (*length < all).then(|| all.min(4 * length));
        let lengths = std::iter::successors(Some(1), longer).skip(1);
        lengths.map_while(move |length| C::joined(self.cases[all - length..].to_vec()))
    }
}
