use std::time::Duration;

use super::toy::Toy;
use crate::engine::budget::Budget;
use crate::engine::deadline::{Deadline, slowdown_by};
use crate::engine::search::{Verdict, search};
use crate::engine::shrink::{Shrink, Shrinker, Size, shrink};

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

/// Shrinks by one at a time, so that only a limit stops it.
#[derive(Clone, Hash)]
struct Countdown {
    left: u64,
    calls: usize,
    length: usize,
    reads_first: bool,
}

impl Shrink for Countdown {
    fn size(&self) -> Size {
        let Countdown { left, calls, length, .. } = *self;
        Size { calls, length, tie_breaks: vec![left], ..Size::default() }
    }

    fn simplify(shrinker: &mut Shrinker<Self>) {
        if !shrinker.best().reads_first || shrinker.read_best().is_some() {
            shrinker.attempt_edit(|case| case.left -= 1);
        }
    }
}

#[test]
fn a_shrink_ends_after_so_many_runs_and_sooner_for_a_large_case() {
    let runs = |calls, length, reads_first| {
        let case = Countdown { left: 10_000, calls, length, reads_first };
        10_000 - shrink(case, &Budget::unlimited(), &mut |_| true).left
    };
    assert_eq!(runs(1, 1, false), 1_500);
    assert_eq!(runs(10_000, 30_000, false), 100);
    assert_eq!(runs(10_000, 30_000, true), 50);
}

#[test]
fn a_deadline_passes_at_its_limit_and_a_share_of_it_passes_sooner() {
    let after = |seconds| Deadline::after(Some(Duration::from_secs(seconds)));
    assert_eq!([after(0), after(3_600)].map(Deadline::has_passed), [true, false]);
    assert!((600..=900).contains(&after(3_600).share(0.25).left().as_secs()));
    assert_eq!(Deadline::after(None).share(0.0).left(), Duration::MAX);
}

#[test]
fn a_busy_machine_gets_up_to_four_times_the_time() {
    let averages = ["", "0.52 9.00 9.00 1/90 77", "5.00 0.10 0.10 6/90 77", "90.00"];
    assert_eq!(averages.map(|averages| slowdown_by(averages, 2)), [1.0, 1.0, 2.5, 4.0]);
}
