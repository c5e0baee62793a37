//! The search loop. Every job is this loop, with its own cases and its own check.

use super::budget::Budget;

/// What a check made of one case.
pub enum Verdict<T> {
    /// The case was run, and the search goes on.
    Continue,
    /// The case could show nothing, and does not count.
    Discard,
    Stop(T),
}

pub struct Searched<T> {
    /// How many cases were run, the last one included.
    pub ran: usize,
    /// What the search stopped at, if it did.
    pub found: Option<T>,
    /// Cases were left when the budget ran out.
    pub is_out_of_budget: bool,
}

pub fn search<C, T>(
    cases: impl IntoIterator<Item = C>,
    budget: &Budget,
    mut check: impl FnMut(C) -> Verdict<T>,
) -> Searched<T> {
    let mut searched = Searched { ran: 0, found: None, is_out_of_budget: false };
    for case in cases {
        if budget.is_spent() {
            return Searched { is_out_of_budget: true, ..searched };
        }
        match check(case) {
            Verdict::Continue => searched.ran += 1,
            Verdict::Discard => {}
            Verdict::Stop(found) => {
                return Searched { ran: searched.ran + 1, found: Some(found), ..searched };
            }
        }
    }
    searched
}

impl<T> From<Option<T>> for Verdict<T> {
    fn from(found: Option<T>) -> Self {
        found.map_or(Verdict::Continue, Verdict::Stop)
    }
}
