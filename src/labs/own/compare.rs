//! Sets what an answer did beside what the reference did, and lists where they part.

use super::call::{Call, Form};
use super::equal::{same, same_items};
use super::interface::{Interface, Parameter, Signature};
use super::observation::{Observation, Sharing, StubCall};
use super::script::Expected;
use super::value::Value;
use crate::engine::case::{Deviation, Deviations, Leniency};

pub const SHARING: Leniency = Leniency { name: "sharing", covers_python: true };

/// The size up to which an argument counts as small, with an example to go by and without one.
const SMALL: [f64; 2] = [2.0, 5.0];

/// What is wrong with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// Its result or its error.
    Outcome,
    StubCalls,
    /// The shared state that the call at this index made.
    State(usize),
    /// What it left in the argument at this place.
    Argument(usize),
    Shares(Sharing),
    /// Two places hold one container in one version, and not in the other.
    Aliases,
}

enum Verdict {
    Right,
    /// It may be right, but the answer's state may now differ from the reference's.
    Unknown,
    Wrong(Aspect),
}

/// Nothing is judged after the first wrong call, because it may have spoilt the state.
pub fn deviations(expected: &Expected, trace: &[Observation]) -> Deviations<Aspect> {
    let (mut found, oracle) = (Vec::new(), expected.oracle);
    for (index, (wanted, got)) in
        expected.answer.iter().zip(trace).enumerate().filter(|(_, (it, got))| it != got)
    {
        let (call, is_cut_short) = (&expected.calls[index], index + 1 < trace.len());
        let deviation = |kind, leniency| Deviation { index, step: None, kind, leniency };
        match judge(expected, index, got) {
            Verdict::Right => {}
            // A plain function's other result has no bearing on later calls.
            Verdict::Unknown
                if call.form == Form::Call && got.returned.is_some() && got.state.is_empty() =>
            {
                continue;
            }
            Verdict::Unknown => return Deviations { found, is_cut_short },
            Verdict::Wrong(aspect) => {
                found.push(deviation(aspect, None));
                return Deviations { found, is_cut_short };
            }
        }
        if let Some(aspect) = sharing(call, oracle.interface.signature(call), wanted, got) {
            let counts = oracle.counts_sharing(expected.step);
            found.push(deviation(aspect, (!counts).then_some(SHARING)));
            if counts {
                return Deviations { found, is_cut_short };
            }
        }
    }
    Deviations { found, is_cut_short: false }
}

fn judge(expected: &Expected, index: usize, got: &Observation) -> Verdict {
    let (call, wanted, interface) =
        (&expected.calls[index], &expected.answer[index], &expected.oracle.interface);
    let is_exact = expected.oracle.is_exact;
    // An answer may take long to reach the hundredth item, or list them all. The examples show that it gives any.
    let has_many_items = matches!(wanted.returned, Some(Value::Items(_, true)));
    let is_large = || {
        (has_many_items && interface.step(expected.step).has_examples)
            || !is_small(interface, &expected.calls[..=index])
    };
    if (got.is_exhausted() && !is_exact && is_large())
        || (has_many_items && got.returned == Some(Value::TooLarge))
    {
        return Verdict::Unknown;
    }
    let signature = interface.signature(call);
    let by_effects = || {
        effects(call, is_exact || signature.is_some_and(|it| it.returns_nothing), wanted, got)
            .map_or(Verdict::Right, Verdict::Wrong)
    };
    let is_accepted = |own: &Value| {
        signature.is_some_and(|it| it.has_accept) && expected.oracle.accepts(call, own)
    };
    match (&wanted.raised, &wanted.returned, &got.raised, &got.returned) {
        (Some(error), _, Some(own), _)
            if own.is_a(&error.name)
                && (!is_exact || error.message.is_empty() || own.message == error.message) =>
        {
            by_effects()
        }
        (_, Some(result), _, Some(own)) if is_right_result(call, signature, result, own) => {
            by_effects()
        }
        (_, Some(_), _, Some(own)) if is_accepted(own) => Verdict::Unknown,
        _ => Verdict::Wrong(Aspect::Outcome),
    }
}

fn is_right_result(
    call: &Call,
    signature: Option<&Signature>,
    result: &Value,
    own: &Value,
) -> bool {
    match (signature, result) {
        (Some(signature), _) if signature.returns_nothing => true,
        (Some(signature), Value::List(items) | Value::Tuple(items))
            if signature.takes_any_iterable =>
        {
            same_items(items, false, own)
        }
        // A statement that shows nothing may be the call of a function whose result is free.
        (_, Value::List(shown)) if call.form == Form::Example && shown.is_empty() => true,
        _ => same(result, own),
    }
}

fn effects(
    call: &Call,
    judges_arguments: bool,
    wanted: &Observation,
    got: &Observation,
) -> Option<Aspect> {
    let is_same_call = |(left, right): (&StubCall, &StubCall)| {
        (left.0, left.1) == (right.0, right.1) && same(&left.2, &right.2)
    };
    if wanted.stub_calls.len() != got.stub_calls.len()
        || !wanted.stub_calls.iter().zip(&got.stub_calls).all(is_same_call)
    {
        return Some(Aspect::StubCalls);
    }
    let is_wrong = |(index, value): &&(usize, Value)| {
        !got.state_of(*index).is_some_and(|own| same(value, own))
    };
    if let Some((index, _)) = wanted.state.iter().find(is_wrong) {
        return Some(Aspect::State(*index));
    }
    let is_changed = |place: &usize| {
        [wanted, got].iter().any(|seen| seen.changed.iter().any(|(own, _)| own == place))
    };
    let differs = |place: &usize| !same(left_in(call, wanted, *place), left_in(call, got, *place));
    let mut places = (0..call.arguments.len()).filter(is_changed);
    places
        .find(differs)
        .filter(|_| judges_arguments)
        .map(Aspect::Argument)
        .or((wanted.aliases != got.aliases).then_some(Aspect::Aliases))
}

/// The argument at `place`, as the call left it.
pub fn left_in<'a>(call: &'a Call, seen: &'a Observation, place: usize) -> &'a Value {
    let changed = seen.changed.iter().find(|(own, _)| *own == place);
    changed.map_or(&call.arguments[place], |(_, value)| value)
}

/// What the answer shares or changes, and the reference does not.
fn sharing(
    call: &Call,
    signature: Option<&Signature>,
    wanted: &Observation,
    got: &Observation,
) -> Option<Aspect> {
    let is_of_state = |fact: &Sharing| matches!(fact, Sharing::StateArgument | Sharing::StateStub);
    let is_allowed =
        |fact: &Sharing| wanted.shares.iter().any(|own| is_of_state(own) == is_of_state(fact));
    let is_free =
        |fact: &Sharing| signature.is_some_and(|it| it.returns_nothing) && !is_of_state(fact);
    let shared = got.shares.iter().find(|fact| !is_allowed(fact) && !is_free(fact));
    let is_changed = |(place, value): &&(usize, Value)| {
        call.arguments.get(*place).is_none_or(|before| !same(before, value))
    };
    let changed = got.changed.iter().filter(|_| wanted.changed.is_empty()).find(is_changed);
    changed.map(|(place, _)| Aspect::Argument(*place)).or(shared.copied().map(Aspect::Shares))
}

/// Whether no argument is larger than the examples of its parameter.
pub fn is_small(interface: &Interface, calls: &[Call]) -> bool {
    let is_within = |(parameter, value): (&Parameter, &Value)| {
        let least = SMALL[usize::from(parameter.examples.is_empty())];
        let most = parameter
            .examples
            .iter()
            .map(bulk)
            .fold([least; 2], |most, own| [0, 1].map(|at| most[at].max(own[at])));
        bulk(value).iter().zip(most).all(|(own, most)| *own <= most)
    };
    calls.iter().all(|call| {
        let parameters =
            interface.signature(call).and_then(|signature| signature.parameters_of(call));
        parameters.into_iter().flatten().zip(&call.arguments).all(is_within)
    })
}

/// The largest number in a value, and how many items it has at all depths.
fn bulk(value: &Value) -> [f64; 2] {
    let parts = value.parts();
    let largest = parts.iter().filter_map(|part| part.number()).map(f64::abs).fold(0.0, f64::max);
    // A word in a list is one item.
    let is_word =
        |part: &Value| part != value && part.as_str().is_some_and(|text| text.len() <= 16);
    [
        largest,
        parts.iter().filter(|part| !is_word(part)).filter_map(|part| part.length()).sum::<usize>()
            as f64,
    ]
}
