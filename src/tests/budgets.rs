use std::time::Duration;

use super::toy::{InProcess, LAB, Replacement, Toy};
use crate::engine::budget::Budget;
use crate::engine::counterexample::Counterexample;
use crate::engine::deadline::Deadline;
use crate::engine::hunt::breaks;
use crate::engine::search::{Smallest, Trial, search};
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

/// Takes an addend of at least `least` for a fault, and believes only those of at least `confirmed`.
struct Doubting {
    least: u32,
    confirmed: u32,
    recorded: Vec<Toy>,
}

impl Trial<Toy> for Doubting {
    type Input = u32;

    fn run(&mut self, right: u32) -> Vec<Counterexample<Toy>> {
        let zero = &mut InProcess(vec![Replacement::Add(|_, _| 0)]);
        Vec::from_iter(
            breaks(&LAB.steps[0].laws[0], &Toy::Add(0, right), zero)
                .filter(|_| right >= self.least),
        )
    }

    fn confirm(&mut self, suspect: Counterexample<Toy>) -> Option<Counterexample<Toy>> {
        Some(suspect).filter(|suspect| suspect.case != Toy::Add(0, 13))
    }

    fn try_smaller(
        &mut self,
        _: &Counterexample<Toy>,
        case: &Toy,
        _: &Budget,
    ) -> Option<Counterexample<Toy>> {
        let Toy::Add(_, right) = case else { return None };
        self.run(*right).pop()
    }

    fn confirm_smallest(&mut self, smallest: Counterexample<Toy>) -> Smallest<Toy> {
        if self.least >= self.confirmed {
            return Smallest::Stands(smallest);
        }
        self.least = self.confirmed;
        self.run(20).pop().map_or(Smallest::Falls, Smallest::ShrinkAgain)
    }

    fn record(&mut self, found: Counterexample<Toy>) {
        self.recorded.push(found.case);
    }

    fn end_case(&mut self) -> bool {
        self.recorded.is_empty()
    }
}

#[test]
fn a_search_records_only_what_is_confirmed_before_and_after_it_is_shrunk() {
    let recorded = |cases: &[u32], confirmed| {
        let mut trial = Doubting { least: 5, confirmed, recorded: Vec::new() };
        search(cases.iter().copied(), &mut trial);
        trial.recorded
    };
    assert_eq!(recorded(&[4, 13], 5), []);
    assert_eq!(recorded(&[4, 13, 9, 8], 5), [Toy::Add(0, 5)]);
    assert_eq!(recorded(&[9], 7), [Toy::Add(0, 7)]);
    assert_eq!(recorded(&[9], 21), []);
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
fn a_deadline_passes_as_it_is_charged_and_a_share_of_it_passes_sooner() {
    let (whole, seconds) = (Deadline::after(Some(Duration::from_secs(10))), Duration::from_secs);
    whole.charge(seconds(2));
    let part = whole.share(0.25);
    assert_eq!([whole.left(), part.left()], [8, 2].map(seconds));
    part.charge(seconds(2));
    assert_eq!((whole.left(), whole.has_passed(), part.has_passed()), (seconds(6), false, true));
    assert_eq!(Deadline::after(None).share(0.0).left(), Duration::MAX);
}
