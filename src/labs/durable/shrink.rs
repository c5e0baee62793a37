//! Smaller scenarios.

use super::case::{Case, Scenario};
use super::scenarios;
use super::simulation::Until;
use super::topic::{self, Topic};
use crate::engine::shrink::{Shrink, Shrinker, Size};

impl Shrink for Case {
    fn size(&self) -> Size {
        let sum = |count: fn(&Scenario) -> usize| self.0.iter().map(count).sum::<usize>();
        let steps = |scenario: &Scenario| {
            scenario
                .turns
                .iter()
                .map(|turn| if let Until::Steps(steps) = turn.until { steps } else { 0 })
                .sum()
        };
        let distances = |scenario: &Scenario| {
            let times = scenario
                .rows
                .iter()
                .map(|row| row.expires_at)
                .chain(scenario.calls.iter().map(|call| call.now));
            times.map(|time| time.abs_diff(topic::NOW) as usize).sum()
        };
        // The text of a lone scenario settles any tie, so that equal faults meet at one witness.
        let text = if let [only] = &self.0[..] { format!("{only:?}") } else { String::new() };
        let measures = [
            sum(|it| it.calls.iter().map(|call| call.function as usize).sum()),
            sum(distances),
            text.len(),
        ];
        Size {
            calls: sum(|it| it.calls.len()),
            complications: sum(complications),
            length: sum(steps),
            tie_breaks: measures
                .into_iter()
                .map(|it| it as u64)
                .chain(text.bytes().map(u64::from))
                .collect(),
        }
    }

    fn simplify(shrinker: &mut Shrinker<Case>) {
        shrinker.attempt(|case| Case(case.0[case.0.len() - 1..].into()));
        shrinker.delete_runs(shrinker.best().0.len(), |shrinker, run| {
            run.len() < shrinker.best().0.len()
                && shrinker.attempt_edit(|case| drop(case.0.drain(run)))
        });
        let [best] = &shrinker.best().0.clone()[..] else { return };
        let is_kin = |small: &&Scenario| {
            (small.calls.len(), complications(small)) <= (best.calls.len(), complications(best))
                && small.rows.len() <= best.rows.len() + best.turns.len() + best.calls.len()
                && (small.calls.len() == 1
                    && small.turns.is_empty()
                    && topic::of(small) != Topic::Values
                    || topic::of(small) == topic::of(best))
        };
        let mut small: Vec<_> = scenarios::small(best.judged().function)
            .iter()
            .filter(is_kin)
            .map(|small| Case(vec![small.clone()]))
            .collect();
        small.sort_by_cached_key(Case::size);
        if small.into_iter().any(|small| shrinker.attempt(|_| small)) {
            return;
        }
        shrinker.delete_runs(best.rows.len(), |shrinker, run| {
            edit(shrinker, |it| drop(it.rows.drain(run)))
        });
        shrinker.delete_runs(best.turns.len(), |shrinker, run| {
            edit(shrinker, |it| drop(it.turns.drain(run)))
        });
        for index in (0..best.calls.len()).rev() {
            edit(shrinker, |it| it.calls[index].failure = None);
            edit(shrinker, |it| {
                it.calls.remove(index);
                it.turns.retain(|turn| turn.call != index);
                it.turns.iter_mut().for_each(|turn| turn.call -= usize::from(turn.call > index));
            });
        }
        for index in 0..shrinker.best().0[0].turns.len() {
            let mut shorter = [Until::End].into_iter().chain((1..=26).map(Until::Steps));
            shorter.any(|until| edit(shrinker, |it| it.turns[index].until = until));
        }
    }
}

fn complications(Scenario { rows, calls, turns }: &Scenario) -> usize {
    turns.len() + rows.len() + calls.iter().flat_map(|call| call.failure).count()
}

fn edit(shrinker: &mut Shrinker<Case>, change: impl FnOnce(&mut Scenario)) -> bool {
    shrinker.attempt_edit(|case| change(&mut case.0[0]))
}
