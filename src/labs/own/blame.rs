//! Whether another step is to blame. The reference says which calls it made of the other steps, and the
//! answer's own versions of those are given the same arguments.

use std::rc::Rc;

use super::call::{Call, Form, independent_parts};
use super::interface::{Interface, Outline};
use super::script::Script;
use crate::engine::blame::{Blames, Inherited};
use crate::engine::case::Subject;
use crate::engine::comparison::Comparison;

/// For one deviation.
const MOST_SCRIPTS: usize = 48;

pub fn blames(
    step: u8,
    comparison: &Comparison<Script>,
    subject: &mut dyn Subject<Script>,
) -> Blames<Script> {
    let (oracle, calls) = (comparison.expected.oracle, &comparison.case.calls);
    let Outline { helpers, uses_helpers, .. } = oracle.interface.step(step);
    let helper_of = |call: &Call| {
        Some(oracle.interface.signature(call)?.step).filter(|it| helpers.contains(it))
    };
    let find = |index: usize| {
        let inner = oracle.inner_calls(step, &calls[..=index]);
        let parts = Vec::from_iter(inner.iter().flat_map(|calls| independent_parts(calls)));
        let looks = parts.iter().flat_map(|calls| with_a_look(&oracle.interface, calls));
        parts.iter().cloned().chain(looks).take(MOST_SCRIPTS).find_map(|calls| {
            let case = Script::new(oracle, helper_of(calls.last()?)?, calls);
            Comparison::run(&case, subject)?.first_wrong()?;
            Some(Inherited { step: case.step, case: Rc::new(case), is_checked: false })
        })
    };
    // With no reference there is no second look, and a step that is excused could not be checked at all.
    let may_blame = oracle.has_reference()
        && (*uses_helpers || calls.iter().any(|call| helper_of(call).is_some()));
    let blamed = comparison.first_wrong().filter(|_| may_blame).and_then(find);
    comparison.iter().map(|seen| blamed.clone().filter(|_| !seen.is_lenient())).collect()
}

/// The script with one more call on an object, for each call that could show the object's state. A step may
/// read that state from attributes, which no script can.
fn with_a_look(interface: &Interface, calls: &[Call]) -> Vec<Vec<Call>> {
    let (mut scripts, values) = (Vec::new(), Vec::from_iter(calls.iter().flat_map(Call::values)));
    for (index, call) in calls.iter().enumerate() {
        let Some(class) = interface.class_given(call) else { continue };
        let members = interface.signatures.iter().filter(|it| it.receiver() == Some(class));
        for member in members.filter(|it| !it.returns_nothing && it.form != Form::New) {
            let choices =
                [Vec::new()].into_iter().chain(values.iter().map(|value| vec![(*value).clone()]));
            let look = |arguments| Call {
                on: Some(index),
                ..Call::new(member.form, &member.name, arguments)
            };
            let longer = choices.map(|arguments| [calls, &[look(arguments)]].concat());
            scripts.extend(longer.filter(|calls| interface.admits(calls)).take(3));
        }
    }
    scripts
}
