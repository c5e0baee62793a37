//! The ways to make a script smaller. They know no types: the oracle does not judge a script that breaks one.

use super::call::{Call, TICKS, without};
use super::script::Script;
use super::size::{SIMPLE_CHARACTERS, simplest_time, size_of};
use super::value::{DAY, Unit, Value};
use crate::engine::shrink::{Shrink, Shrinker, Size};

/// How much of a text is simplified a character at a time.
const LONGEST_SPELLED_OUT: usize = 24;

/// A value in a script: the index of its call, its argument's place, and the index of a child at each level.
type Site = Vec<usize>;

impl Shrink for Script {
    fn size(&self) -> Size {
        size_of(&self.calls)
    }

    fn simplify(shrinker: &mut Shrinker<Script>) {
        if shrinker.best().is_fixed {
            return;
        }
        shrinker.delete_runs(shrinker.best().calls.len(), |shrinker, run| {
            let before = shrinker.best().calls.len();
            shrinker.attempt(|best| best.with(without(&best.calls, |index| run.contains(&index))))
                && shrinker.best().calls.len() + run.len() == before
        });
        edit(shrinker, |calls| rank_integers(calls));
        for index in 0..shrinker.best().calls.len() {
            simplify_call(shrinker, index);
        }
    }
}

fn edit(shrinker: &mut Shrinker<Script>, change: impl FnOnce(&mut Vec<Call>)) -> bool {
    shrinker.attempt(|best| {
        let mut calls = best.calls.to_vec();
        change(&mut calls);
        best.with(calls)
    })
}

fn edit_values(calls: &mut [Call], change: &mut dyn FnMut(&mut Value)) {
    calls
        .iter_mut()
        .flat_map(|call| &mut call.arguments)
        .for_each(|argument| argument.edit_parts(change));
}

/// Makes the positive integers 1, 2, 3 and so on, in the order that they had.
fn rank_integers(calls: &mut [Call]) {
    let positive =
        |value: &Value| if let Value::Int(number @ 1..) = value { Some(*number) } else { None };
    let mut all = Vec::from_iter(calls.iter().flat_map(Call::values).filter_map(positive));
    all.sort_unstable();
    all.dedup();
    edit_values(calls, &mut |value| {
        if let Some(rank) = positive(value).and_then(|number| all.binary_search(&number).ok()) {
            *value = Value::Int(rank as i64 + 1);
        }
    });
}

fn simplify_call(shrinker: &mut Shrinker<Script>, index: usize) {
    let Some(call) = shrinker.best().calls.get(index).cloned() else { return };
    let waits = [
        0,
        1,
        TICKS,
        call.wait / 2,
        call.wait - call.wait % TICKS,
        call.wait.saturating_sub(TICKS),
    ];
    waits.into_iter().any(|wait| edit(shrinker, |calls| calls[index].wait = wait));
    edit(shrinker, |calls| calls[index].reuses = None);
    let drop_last = |calls: &mut Vec<Call>| {
        if let Some(call) = calls.get_mut(index) {
            call.arguments.pop();
            call.keywords.pop();
        }
    };
    while edit(shrinker, drop_last) {}
    for place in 0..call.arguments.len() {
        simplify(shrinker, &vec![index, place]);
    }
}

fn at<'a>(calls: &'a mut [Call], site: &[usize]) -> Option<&'a mut Value> {
    let argument = calls.get_mut(site[0])?.arguments.get_mut(site[1])?;
    site[2..].iter().try_fold(argument, |value, child| value.children_mut().into_iter().nth(*child))
}

fn value_at(shrinker: &mut Shrinker<Script>, site: &[usize]) -> Option<Value> {
    at(&mut shrinker.read_best()?.calls.to_vec(), site).cloned()
}

/// A fault may need two values to stay equal, so every copy is changed first, and then only this one.
fn replace(shrinker: &mut Shrinker<Script>, site: &[usize], new: &Value) -> bool {
    let Some(old) = value_at(shrinker, site).filter(|old| old != new) else { return false };
    let everywhere = |calls: &mut Vec<Call>| {
        calls
            .iter_mut()
            .flat_map(|call| &mut call.arguments)
            .for_each(|value| value.replace(&old, new));
    };
    edit(shrinker, everywhere)
        || edit(shrinker, |calls| at(calls, site).into_iter().for_each(|it| *it = new.clone()))
}

fn simplify(shrinker: &mut Shrinker<Script>, site: &Site) {
    let Some(value) = value_at(shrinker, site) else { return };
    simpler(&value).iter().any(|new| replace(shrinker, site, new));
    let Some(mut value) = value_at(shrinker, site) else { return };
    shrinker.delete_runs(value.length().unwrap_or(0), |shrinker, run| {
        let mut shorter = value.clone();
        match &mut shorter {
            Value::List(items) | Value::Tuple(items) | Value::Set(items) | Value::Action(items) => {
                drop(items.drain(run))
            }
            Value::Dict(pairs) => drop(pairs.drain(run)),
            Value::Bytes(bytes) => drop(bytes.drain(run)),
            Value::Str(text) => {
                *text = text.chars().take(run.start).chain(text.chars().skip(run.end)).collect()
            }
            _ => {}
        }
        replace(shrinker, site, &shorter).then(|| value = shorter).is_some()
    });
    if let Value::Str(text) = &value {
        let mut text = Vec::from_iter(text.chars());
        for index in 0..text.len().min(LONGEST_SPELLED_OUT) {
            for simple in SIMPLE_CHARACTERS.chars().take_while({
                let own = text[index];
                move |it| *it != own
            }) {
                let old = std::mem::replace(&mut text[index], simple);
                if replace(shrinker, site, &Value::text(String::from_iter(&text))) {
                    break;
                }
                text[index] = old;
            }
        }
    }
    for child in 0..value.children().len() {
        simplify(shrinker, &[&site[..], &[child]].concat());
    }
}

/// The simplest come first.
fn simpler(value: &Value) -> Vec<Value> {
    let mut all = vec![Value::Int(0), Value::None, Value::Bool(false), Value::Int(1)];
    let towards_zero = |number: i64| [2, 4, 16, 256].map(|share| number - number / share);
    match value {
        Value::Int(number) => {
            let near = [2, -1, number.saturating_abs()].into_iter().chain(towards_zero(*number));
            all.extend(near.chain([number - number.signum()]).map(Value::Int));
        }
        Value::Float(_) | Value::Decimal(_) => {
            let own = value.number().unwrap_or_default();
            let near = [
                0.0,
                1.0,
                2.0,
                0.5,
                -1.0,
                own.abs(),
                own.trunc(),
                (own / 2.0).trunc(),
                own - own.trunc(),
            ];
            let near =
                near.into_iter().chain([own - own.signum()]).filter(|number| number.is_finite());
            let is_float = matches!(value, Value::Float(_));
            all.extend(near.map(|it| {
                if is_float { Value::float(it) } else { Value::Decimal(it.to_string()) }
            }));
        }
        Value::Time(unit, count) => {
            let (first, day) = (simplest_time(*unit), if *unit == Unit::Date { 1 } else { DAY });
            let whole =
                [day, (day / 24).max(1), (day / 1_440).max(1)].map(|step| count - count % step);
            let days = count.saturating_sub(first) / day;
            let earlier =
                [days, days / 365 * 365, days / 2, days.signum()].map(|days| count - days * day);
            all.extend(
                [first]
                    .into_iter()
                    .chain(whole)
                    .chain(earlier)
                    .map(|count| Value::Time(*unit, count)),
            );
        }
        Value::Str(text) => {
            all.extend(["", "a", "b", &"a".repeat(text.chars().count())].map(Value::text))
        }
        Value::Tuple(items) => all.push(Value::List(items.clone())),
        Value::Dict(pairs) => all.extend([
            Value::List(Vec::new()),
            Value::List(vec![Value::Int(0); pairs.len().min(1)]),
        ]),
        _ => {}
    }
    all.extend(value.parts().into_iter().skip(1).take(6).cloned());
    all
}
