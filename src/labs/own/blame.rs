//! Whether another step is to blame. The reference says which calls it made of the other steps, and the
//! answer's own versions of those are given the same arguments.

use std::rc::Rc;

use super::interface::Outline;
use super::script::Script;
use crate::engine::blame::{Blames, Inherited};
use crate::engine::case::{Case, Subject};
use crate::engine::comparison::Comparison;

pub fn blames(
    step: u8,
    comparison: &Comparison<Script>,
    subject: &mut dyn Subject<Script>,
) -> Blames<Script> {
    let oracle = comparison.expected.oracle;
    let Outline { helpers, uses_helpers, .. } = oracle.interface.step(step);
    let find = |index: usize| {
        let inner = oracle.inner_calls(&comparison.case.up_to(index).calls);
        inner.into_iter().find_map(|calls| {
            let other = oracle.interface.signature(calls.last()?)?.step;
            let case =
                Some(Script::new(oracle, other, calls)).filter(|_| helpers.contains(&other))?;
            Comparison::run(&case, subject)?.first_wrong()?;
            Some(Inherited { step: other, case: Rc::new(case), is_checked: false })
        })
    };
    // With no reference there is no second look, and a step that is excused could not be checked at all.
    let blamed =
        comparison.first_wrong().filter(|_| *uses_helpers && oracle.has_reference()).and_then(find);
    comparison.iter().map(|seen| blamed.clone().filter(|_| !seen.is_lenient())).collect()
}
