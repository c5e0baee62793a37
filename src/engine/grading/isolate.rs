//! Runs a failing case again by itself. A batch cannot tell which call a death came at, nor
//! whether earlier cases are the cause.

use super::runner::Runner;
use crate::engine::case::{Case, Trace, death_in, has_timed_out};
use crate::engine::comparison::Comparison;

pub enum Isolated<C: Case> {
    /// The subject is slow but not stuck: it finished this lighter case.
    Lighter(C, Trace<C>),
    Alone {
        trace: Trace<C>,
        /// Set if the case went otherwise after the earlier ones.
        in_batch: Option<Trace<C>>,
    },
}

/// With `is_trusted`, a batch's trace stands unless there is a reason to doubt it.
pub fn isolate<C: Case>(
    case: &C,
    in_batch: Trace<C>,
    is_trusted: bool,
    runner: &mut Runner<C>,
) -> Isolated<C> {
    for lighter in if has_timed_out(&in_batch) { case.lighter() } else { Vec::new() } {
        let trace = runner.run_in_new_process(&lighter);
        if !has_timed_out(&trace) {
            return Isolated::Lighter(lighter, trace);
        }
    }
    let has_died = death_in(&in_batch).is_some();
    if is_trusted && !runner.resets_each_case && !has_died {
        return Isolated::Alone { trace: in_batch, in_batch: None };
    }
    let trace = runner.run_after_reset(case);
    let differs = match has_died {
        true => !runner.uses_short_timeout && death_in(&trace).is_none(),
        false => first_wrong(case, &in_batch) != first_wrong(case, &trace),
    };
    runner.uses_short_timeout |= death_in(&trace).is_some();
    Isolated::Alone { trace, in_batch: differs.then_some(in_batch) }
}

/// The first observation at which `trace` breaks the contract.
pub fn first_wrong<C: Case>(case: &C, trace: &Trace<C>) -> Option<usize> {
    Comparison::of(case, trace.clone())?.first_wrong()
}
