use std::time::Duration;

use super::toy::Toy;
use crate::engine::budget::Budget;
use crate::engine::search::{Verdict, search};
use crate::engine::shrink::shrink;

#[test]
fn a_reservation_past_the_budget_is_refused_and_costs_nothing() {
    let budget = Budget::of(5);
    assert_eq!([3, 3, 1].map(|cost| budget.reserve(cost)), [true, false, true]);
    assert_eq!((budget.spent(), budget.is_spent()), (4, false));
    assert!(budget.reserve(1) && budget.is_spent());
}

#[test]
fn a_budget_is_spent_once_its_time_has_passed() {
    let within = |seconds| Budget::unlimited().within(Duration::from_secs(seconds)).is_spent();
    assert_eq!([within(0), within(3_600)], [true, false]);
}

#[test]
fn a_search_counts_what_it_ran_and_says_why_it_ended() {
    let searched = |last: u32, most| {
        let budget = Budget::of(most);
        let searched = search(1..=last, &budget, |case| {
            budget.spend(1);
            match case {
                2 => Verdict::Discard,
                5 => Verdict::Stop(case),
                _ => Verdict::Continue,
            }
        });
        (searched.ran, searched.found, searched.is_out_of_budget)
    };
    assert_eq!(searched(9, 9), (4, Some(5), false));
    assert_eq!(searched(9, 3), (2, None, true));
    assert_eq!(searched(3, 3), (2, None, false));
}

#[test]
fn a_shrink_keeps_the_best_so_far_when_its_budget_runs_out() {
    let shrunk = |most| {
        let budget = Budget::of(most);
        shrink(Toy::Add(0, 9), &budget, &mut |_| {
            budget.spend(1);
            true
        })
    };
    assert_eq!([0, 2, 99].map(shrunk), [9, 7, 0].map(|right| Toy::Add(0, right)));
}
