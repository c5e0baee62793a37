//! Tries a step on the values that the answer's own code names.

use std::slice;
use std::time::Duration;

use super::judge::Judge;
use super::runner::Runner;
use super::trial::search_cases;
use crate::engine::case::{Case, death_in, within};
use crate::engine::comparison::Comparison;
use crate::engine::worker::protocol::Request;
use crate::value::data::Data;

/// For one step. It gets at most this share of the time that is left, so that it costs no law its turn.
const MOST_TIME: Duration = Duration::from_secs(2);
const SHARE_DIVISOR: u32 = 30;
/// In characters or items.
const LARGE: usize = 200;

/// It ends at the first fault, because a special case for one value can show in many ways.
pub fn search_values<C: Case>(
    values: &[Data],
    rewrite: fn(&C) -> C,
    judge: &mut Judge<C>,
    runner: &mut Runner<C>,
) {
    let request = |value: &Data| {
        let cases = (judge.laws.cases_with)(judge.step.number, value);
        let cases = cases.iter().filter_map(|case| within(rewrite(case), judge.lacks));
        let joined = C::joined(cases.filter(|case| case.expected().is_some()).collect());
        joined.filter(C::calls_the_answer).map(Request::new)
    };
    let (usual, large): (Vec<_>, Vec<_>) = values.iter().partition(|value| !is_large(value));
    let large = Vec::from_iter(large.into_iter().filter_map(request));
    let of_large = large.len();
    let requests = Vec::from_iter(usual.into_iter().filter_map(request).chain(large));
    let faults = |judge: &Judge<C>| {
        judge.result.laws.iter().filter(|law| law.is_broken() && law.leniency.is_none()).count()
    };
    let known = faults(judge);
    let late = runner.process.charged() + MOST_TIME.min(runner.deadline.left() / SHARE_DIVISOR);
    let (mut traces, mut rest) = (Vec::new().into_iter(), &requests[..]);
    while let [Request { case, .. }, later @ ..] = rest {
        if traces.len() == 0 {
            if runner.process.charged() >= late {
                judge.result.was_too_slow |= rest.len() > of_large;
                return;
            }
            traces = runner.run_batch(rest, late).into_iter();
        }
        let trace = traces.next();
        // The contract sets no speed, and a large value may run a right answer out of time or memory.
        if rest.len() <= of_large && trace.as_ref().is_some_and(|trace| death_in(trace).is_some()) {
            return;
        }
        let comparison = trace.and_then(|trace| Comparison::of(case, trace));
        if comparison.is_some_and(|it| {
            it.iter().any(|seen| judge.is_news(seen) && !judge.is_explained(seen))
        }) {
            search_cases(slice::from_ref(case), None, judge, runner);
            if faults(judge) > known || judge.is_stopped() {
                return;
            }
        }
        rest = later;
    }
}

fn is_large(value: &Data) -> bool {
    value.as_str().map_or(value.children().len(), str::len) > LARGE
}
