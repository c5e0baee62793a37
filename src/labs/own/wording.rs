//! A script and what went wrong in it: in one line, as a few lines of Python, and as a test.

use super::call::{Call, Form, TICKS};
use super::compare::{Aspect, left_in};
use super::interface::Interface;
use super::literal::{literal, show};
use super::observation::{Observation, Sharing, StubCall};
use super::script::{Expected, Script};
use super::value::{ClockKind, DAY, RecordKind, SECOND, Unit, Value};
use crate::engine::counterexample::Counterexample;
use crate::engine::counts::plural;
use crate::engine::evidence::TestStyle;
use crate::labs::common::python::{string, test_file};

/// In seconds since 1970, the time at which a clock of dates starts. `samekey_calls.py` has it too.
const FIRST_DATE: i64 = 1_709_078_400;
/// How Python writes each operator. `{}` is the object, and `[]` the arguments.
const OPERATORS: &str = "add:+ sub:- mul:* truediv:/ floordiv:// mod:% pow:** matmul:@ and:& or:| xor:^ lshift:<< \
    rshift:>> eq:== ne:!= lt:< le:<= gt:> ge:>=";
/// The names that a test may need, by their modules.
const LIBRARY: [(&str, &[&str]); 8] = [
    ("collections", &["Counter", "OrderedDict", "deque"]),
    ("contextlib", &["suppress"]),
    ("datetime", &["date", "datetime", "time", "timedelta", "timezone"]),
    ("decimal", &["Decimal"]),
    ("fractions", &["Fraction"]),
    ("itertools", &["cycle", "islice"]),
    ("operator", &["iadd", "imul", "isub", "setitem", "delitem"]),
    ("unittest.mock", &["Mock"]),
];

const NO_END: &str = "no answer in time";

/// A script as Python.
pub struct Code {
    /// Those that lead up to the last call.
    pub lines: Vec<String>,
    pub last: String,
    /// Whether `last` has a value.
    pub is_expression: bool,
}

impl Code {
    /// The arguments at the `named` places of the last call get variables, as each stub does.
    /// An earlier call that has an `answer` is written so that a test gets past it, and its iterator is used up.
    pub fn of(
        interface: &Interface,
        calls: &[Call],
        named: &[usize],
        answer: &[Observation],
    ) -> Code {
        let variable = |index: usize| variable(interface, calls, index);
        let clock = calls
            .iter()
            .flat_map(Call::values)
            .find_map(|it| if let Value::Clock(kind) = it { Some(*kind) } else { None });
        let (mut lines, mut ticks) = (Vec::new(), 0);
        for (index, call) in calls.iter().enumerate() {
            ticks += i64::from(call.wait);
            if let Some(time) =
                clock.filter(|_| index == 0 || call.wait > 0).map(|kind| show(&time(kind, ticks)))
            {
                lines.push(if index == 0 {
                    format!("clock = Mock(return_value={time})")
                } else {
                    format!("clock.return_value = {time}")
                });
            }
            let mut arguments = Vec::new();
            for (place, value) in call.arguments.iter().enumerate() {
                let mut text = literal(value, &variable);
                let is_reused = calls.get(index + 1).is_some_and(|next| next.reuses == Some(place));
                if call.reuses == Some(place)
                    && let Some(before) =
                        index.checked_sub(1).and_then(|at| calls[at].arguments.get(place))
                {
                    let name = argument_name(interface, calls, index, place);
                    let fill = if matches!(value, Value::List(_)) { "extend" } else { "update" };
                    lines.extend((before != value).then(|| format!("{name}.clear()")));
                    lines.extend(
                        (before != value && value.length() != Some(0))
                            .then(|| format!("{name}.{fill}({text})")),
                    );
                    text = name;
                } else if is_reused
                    || matches!(value, Value::Action(_))
                    || (index + 1 == calls.len() && named.contains(&place))
                {
                    let name = argument_name(interface, calls, index, place);
                    lines.push(format!("{name} = {}", std::mem::replace(&mut text, name.clone())));
                }
                let keyword = (place + call.keywords.len()).checked_sub(call.arguments.len());
                arguments.push(
                    keyword.map_or(text.clone(), |at| format!("{}={text}", call.keywords[at])),
                );
            }
            let text = written(call, &call.on.map(variable).unwrap_or_default(), &arguments);
            let is_needed = call.form == Form::State
                || calls.iter().any(|later| later.needs().any(|it| it == index));
            match answer
                .get(index)
                .filter(|_| index + 1 < calls.len())
                .map(|seen| (&seen.raised, &seen.returned))
            {
                _ if is_needed => lines.push(format!("{} = {text}", variable(index))),
                Some((Some(raised), _)) => lines
                    .extend([format!("with suppress({}):", raised.name), format!("    {text}")]),
                Some((_, Some(Value::Items(items, true)))) => {
                    lines.push(format!("list(islice({text}, {}))", items.len()))
                }
                Some((_, Some(Value::Items(..)))) => lines.push(format!("list({text})")),
                _ => lines.push(text),
            }
        }
        let is_statement = |call: &Call| {
            matches!(call.form, Form::Set | Form::Example | Form::Names | Form::State)
                || ["__setitem__", "__delitem__"].iter().any(|name| call.name.ends_with(name))
        };
        Code {
            last: lines.pop().unwrap_or_default(),
            lines,
            is_expression: !calls.last().is_some_and(is_statement),
        }
    }
}

fn time(kind: ClockKind, ticks: i64) -> Value {
    let whole = ticks / i64::from(TICKS);
    match kind {
        ClockKind::Float => Value::float(ticks as f64 / f64::from(TICKS)),
        ClockKind::Int => Value::Int(whole),
        ClockKind::Date => Value::Time(Unit::Date, FIRST_DATE * SECOND / DAY + whole),
        ClockKind::DateTime => {
            Value::Time(Unit::DateTime, FIRST_DATE * SECOND + ticks * SECOND / i64::from(TICKS))
        }
    }
}

fn written(call: &Call, object: &str, arguments: &[String]) -> String {
    let (member, listed) = (call.name.rsplit('.').next().unwrap_or_default(), arguments.join(", "));
    let word = member.trim_matches('_');
    let sign = |word: &str| {
        OPERATORS.split(' ').find_map(|pair| pair.strip_prefix(word)?.strip_prefix(':'))
    };
    match (call.form, word, arguments) {
        (Form::Call | Form::New, ..) => format!("{}({listed})", call.name),
        (Form::Method, ..) => format!("{object}.{member}({listed})"),
        (Form::Get, ..) => format!("{object}.{member}"),
        (Form::Set, ..) => format!("{object}.{} = {listed}", member.trim_end_matches('=')),
        (Form::State, ..) => listed,
        (Form::Example, ..) => call.name.trim_end().to_owned(),
        (Form::Names, ..) => format!("# the code of {}", call.name),
        (_, "call", _) => format!("{object}({listed})"),
        (_, "enter", _) => format!("{object}.__enter__()"),
        (_, "exit", [error]) if error == "None" => format!("{object}.__exit__(None, None, None)"),
        (_, "exit", _) => {
            format!("bool({object}.__exit__({0}, {0}(), None))", listed.trim_matches('"'))
        }
        (_, "hash", _) => format!("len({{{object}, {listed}}})"),
        (_, "contains", _) => format!("{listed} in {object}"),
        (_, "getitem", _) => format!("{object}[{listed}]"),
        (_, "setitem", [key, value]) => format!("{object}[{key}] = {value}"),
        (_, "delitem", _) => format!("del {object}[{listed}]"),
        (_, "neg", _) => format!("-{object}"),
        (_, "invert", _) => format!("~{object}"),
        (_, _, []) => format!("{word}({object})"),
        _ => match (sign(word), word.strip_prefix('r').and_then(sign)) {
            (Some(sign), _) => format!("{object} {sign} {listed}"),
            (_, Some(sign)) => format!("{listed} {sign} {object}"),
            _ => format!("{word}({object}, {listed})"),
        },
    }
}

/// The name that holds what the call at `index` gave.
fn variable(interface: &Interface, calls: &[Call], index: usize) -> String {
    let stem = |call: &Call| match interface.class_given(call) {
        Some(class) if class.ends_with(')') => "function".to_owned(),
        Some(class) => {
            let word = class[class.rfind(char::is_uppercase).unwrap_or(0)..].to_lowercase();
            let is_taken = word.len() < 2
                || ["list", "set", "dict", "range", "date", "time", "clock", "class"]
                    .contains(&&*word);
            if is_taken || interface.given.steps.contains(&word) {
                format!("my_{}", class.to_lowercase())
            } else {
                word
            }
        }
        None => call.name.clone(),
    };
    let Some(own) = calls.get(index).map(stem) else { return String::new() };
    let is_used = |at: &usize| calls.iter().any(|later| later.needs().any(|it| it == *at));
    numbered(&own, (0..index).filter(|at| stem(&calls[*at]) == own).filter(is_used).count())
}

pub fn argument_name(interface: &Interface, calls: &[Call], index: usize, place: usize) -> String {
    let name = |call: &Call, place: usize| {
        Some(&interface.signature(call)?.parameters_of(call)?.get(place).copied()?.name)
    };
    let Some(own) = calls.get(index).and_then(|call| name(call, place)) else {
        return "a stub".to_owned();
    };
    let is_twin = |call: &&Call| {
        name(call, place) == Some(own) && matches!(call.arguments[place], Value::Action(_))
    };
    numbered(own, calls[..index].iter().filter(is_twin).count())
}

fn numbered(stem: &str, earlier: usize) -> String {
    if earlier == 0 { stem.to_owned() } else { format!("{stem}{}", earlier + 1) }
}

pub fn one_line(interface: &Interface, calls: &[Call]) -> String {
    let Code { lines, last, .. } = Code::of(interface, calls, &[], &[]);
    [lines, vec![last]].concat().join("; ").replace('\n', " ")
}

/// What was expected of the call at `index`, and what was observed.
pub fn contrast(
    expected: &Expected,
    trace: &[Observation],
    index: usize,
    aspect: Aspect,
) -> [String; 2] {
    let (interface, calls) = (&expected.oracle.interface, &expected.calls[..]);
    let (call, both) = (&calls[index], [&expected.answer[index], &trace[index]]);
    match aspect {
        Aspect::Outcome => {
            let [wanted, got] = both.map(|seen| outcome(call, seen));
            let signature = interface.signature(call).filter(|_| both[0].raised.is_none());
            match signature {
                Some(signature) if signature.returns_nothing => ["no error".to_owned(), got],
                Some(signature) if signature.has_accept => {
                    [format!("a right result, such as {wanted}"), got]
                }
                _ => [wanted, got],
            }
        }
        Aspect::StubCalls => both.map(|seen| {
            let one = |StubCall(index, place, arguments): &StubCall| {
                let listed = Vec::from_iter(arguments.children().into_iter().map(show)).join(", ");
                format!("{}({listed})", argument_name(interface, calls, *index, *place))
            };
            let each = Vec::from_iter(seen.stub_calls.iter().take(12).map(one)).join(", ");
            format!(
                "{} to the functions that it was given: {each}",
                plural(seen.stub_calls.len(), "call")
            )
            .trim_end_matches([':', ' '])
            .to_owned()
        }),
        Aspect::State(made) => both.map(|seen| {
            format!(
                "{} is then {}",
                variable(interface, calls, made),
                seen.state_of(made).map(show).unwrap_or_default()
            )
        }),
        Aspect::Argument(place) if place < call.arguments.len() => both.map(|seen| {
            format!(
                "{} is then {}",
                argument_name(interface, calls, index, place),
                show(left_in(call, seen, place))
            )
        }),
        Aspect::Argument(_) => ["no argument is changed", "one is"].map(String::from),
        Aspect::Aliases => both.map(|seen| {
            let pairs = Vec::from_iter(seen.aliases.iter().map(|pair| {
                pair.join(" is ").replace("$result", "the result").replace('$', "argument ")
            }));
            if pairs.is_empty() { "nothing is shared".to_owned() } else { pairs.join(", ") }
        }),
        Aspect::Shares(fact) => {
            let (holder, other) = match fact {
                Sharing::ResultArgument => ("the result", "an argument"),
                Sharing::ResultStub => ("the result", "what a given function returned"),
                Sharing::ResultState => ("the result", "what is stored"),
                Sharing::ResultResult => ("the result", "an earlier result"),
                Sharing::ResultItself => ("one part of the result", "another"),
                Sharing::StateArgument => ("what is stored", "an argument"),
                Sharing::StateStub => ("what is stored", "what a given function returned"),
            };
            ["a copy".to_owned(), format!("{holder} shares a list, dict or set with {other}")]
        }
    }
}

pub fn outcome(call: &Call, seen: &Observation) -> String {
    match (call.form, &seen.returned, &seen.raised, &seen.died) {
        // A hang is confirmed with the whole timeout, and then shrunk with a shorter one.
        (.., Some(death)) if death.is_timeout() => NO_END.to_owned(),
        (.., Some(death)) => death.to_string(),
        (_, _, Some(raised), _) if raised.name == "Endless" && seen.is_exhausted() => {
            NO_END.to_owned()
        }
        (_, _, Some(raised), _) if raised.name.is_empty() => "a panic".to_owned(),
        (_, None, None, _) if seen.is_exhausted() => NO_END.to_owned(),
        (_, _, Some(raised), _) if raised.message.is_empty() => raised.name.clone(),
        (_, _, Some(raised), _) => format!("{}({})", raised.name, string(&raised.message)),
        (Form::Names, Some(Value::Str(found)), ..) => format!("a use of {found}"),
        (Form::Names, ..) => format!(
            "no use of {}",
            Vec::from_iter(call.arguments.iter().filter_map(Value::as_str)).join(" or ")
        ),
        (Form::New, ..) => "a new object".to_owned(),
        (Form::Example, Some(Value::List(shown)), ..) if shown.is_empty() => {
            "nothing to show".to_owned()
        }
        (Form::Example, Some(Value::List(shown)), ..) => {
            Vec::from_iter(shown.iter().map(show)).join(", ")
        }
        (_, Some(items @ Value::Items(..)), ..) => format!("an iterable of {}", show(items)),
        (_, returned, ..) => returned.as_ref().map(show).unwrap_or_default(),
    }
}

pub fn write_test(found: &Counterexample<Script>, style: TestStyle, name: &str) -> Option<String> {
    let (expected, aspect) = (found.expected(), found.deviation.kind);
    let (interface, calls) = (&expected.oracle.interface, &expected.calls[..]);
    let (call, wanted) = (calls.last()?, expected.answer.last()?);
    let named = if let Aspect::Argument(place) = aspect { Some(place) } else { None };
    let answer = if style == TestStyle::Python { &expected.answer[..] } else { &[] };
    let Code { mut lines, last, is_expression } =
        Code::of(interface, calls, named.as_slice(), answer);
    let last = match wanted.returned {
        Some(Value::Items(_, false)) => format!("list({last})"),
        Some(Value::Items(ref items, true)) => format!("list(islice({last}, {}))", items.len()),
        _ => last,
    };
    let after = match aspect {
        Aspect::State(made) => Some((variable(interface, calls, made), wanted.state_of(made)?)),
        Aspect::Argument(place) => Some((
            argument_name(interface, calls, calls.len() - 1, place),
            call.arguments.get(place).map(|_| left_in(call, wanted, place))?,
        )),
        _ => None,
    };
    if style == TestStyle::PythonSnippet {
        lines.push(if aspect == Aspect::Outcome && is_expression {
            format!("print({last})")
        } else {
            last
        });
        lines.extend(after.map(|(name, _)| format!("print({name})")));
        return Some(lines.join("\n"));
    }
    (style == TestStyle::Python && call.form != Form::Names).then_some(())?;
    let signature = interface.signature(call);
    let is_judged =
        signature.is_some_and(|it| !it.returns_nothing && !it.has_accept) && call.form != Form::New;
    lines.push(match (&wanted.raised, &wanted.returned) {
        (Some(raised), _) => format!("with self.assertRaises({}):\n    {last}", raised.name),
        (_, Some(Value::List(shown)))
            if call.form == Form::Example && shown.len() == 1 && !last.starts_with("print") =>
        {
            assertion(&last, &shown[0])?
        }
        (_, Some(result)) if is_judged && is_expression && aspect == Aspect::Outcome => {
            assertion(&last, result)?
        }
        // Only an error can be told from what is wanted here.
        _ if aspect == Aspect::Outcome && found.trace.last()?.returned.is_some() => return None,
        _ => last,
    });
    match (aspect, after) {
        (_, Some((name, value))) => lines.push(assertion(&name, value)?),
        (Aspect::StubCalls, _) => {
            let each = |(stub, made): (String, Value)| {
                assertion(
                    &format!(
                        "[[*call.args, *call.kwargs.values()] for call in {stub}.call_args_list]"
                    ),
                    &made,
                )
            };
            lines.extend(stub_calls(&expected).into_iter().filter_map(each))
        }
        (Aspect::Shares(_), _) => return None,
        _ => {}
    }
    let lines = Vec::from_iter(lines.join("\n").lines().map(String::from));
    let name = name.replace(|next: char| !next.is_ascii_alphanumeric(), "_");
    Some(test_file(&imports(interface, &lines.join("\n")), &name, found.law.sentence, &lines))
}

/// `None` for a value that no test can write down.
fn assertion(expression: &str, value: &Value) -> Option<String> {
    let is_opaque =
        |part: &&Value| matches!(part, Value::Other(_) | Value::Record(_, RecordKind::Object, _));
    let text = match value {
        Value::Items(items, _) => show(&Value::List(items.clone())),
        _ => show(value),
    };
    let method = if matches!(value, Value::Float(_)) { "assertAlmostEqual" } else { "assertEqual" };
    (!value.parts().iter().any(is_opaque)).then(|| format!("self.{method}({expression}, {text})"))
}

/// Each stub's variable, with the arguments of each call that the reference made of it.
pub fn stub_calls(Expected { oracle, calls, answer, .. }: &Expected) -> Vec<(String, Value)> {
    let places = calls
        .iter()
        .enumerate()
        .flat_map(|(index, call)| (0..call.arguments.len()).map(move |place| (index, place)));
    let stubs =
        places.filter(|(index, place)| matches!(calls[*index].arguments[*place], Value::Action(_)));
    let check = |(index, place)| {
        let own = answer
            .iter()
            .flat_map(|seen| &seen.stub_calls)
            .filter(|it| (it.0, it.1) == (index, place));
        let own = Value::List(own.map(|it| it.2.clone()).collect());
        (argument_name(&oracle.interface, calls, index, place), own)
    };
    stubs.map(check).collect()
}

pub fn words_in(code: &str) -> Vec<&str> {
    code.split(|next: char| !next.is_alphanumeric() && next != '_').collect()
}

pub fn library_imports(words: &[&str]) -> Vec<String> {
    LIBRARY.iter().filter_map(|(module, names)| import(module, names, words)).collect()
}

fn import(module: &str, names: &[&str], words: &[&str]) -> Option<String> {
    let used = Vec::from_iter(names.iter().copied().filter(|name| words.contains(name)));
    (!used.is_empty()).then(|| format!("from {module} import {}", used.join(", ")))
}

fn imports(interface: &Interface, code: &str) -> String {
    let words = words_in(code);
    let own = Vec::from_iter(
        interface.given.names.iter().chain(&interface.given.steps).map(String::as_str),
    );
    Vec::from_iter(library_imports(&words).into_iter().chain(import("lab", &own, &words)))
        .join("\n")
}
