//! Puts edge values into scripts that are otherwise ordinary, one place at a time. Chance would seldom find these.
//!
//! Some edges are the same for every lab. The others are the values that one answer's own code names.

use std::collections::HashSet;
use std::mem::discriminant;

use jiff::civil::date;

use super::call::{Call, Form};
use super::interface::Interface;
use super::value::{DAY, Unit, Value, day_number};
use crate::value::data::Data;

const RUNS: [&str; 3] = ["abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"];
/// Each means something to a library that an answer may lean on.
const PHRASES: [&str; 5] = [", ", ": ", "..", "%20", "{0}"];
/// Only for a step that speaks of ASCII or Unicode.
const CONTROLS: &str = "\0\u{8}\u{b}\u{c}\r\u{1f}\u{7f}é\u{301}٣😀";
const EDGE_DAYS: [(i16, i8, i8); 9] = [
    (2000, 2, 29),
    (2001, 2, 28),
    (2001, 3, 1),
    (2023, 12, 31),
    (2024, 1, 1),
    (2024, 1, 31),
    (2024, 2, 29),
    (2100, 1, 31),
    (2100, 2, 28),
];
/// Every lab's own cases have the integers up to this.
const COMMON: i64 = 3;
/// The most items that a list is given, the most levels that one is nested to, and the most times that a call is repeated.
const LONGEST_LIST: usize = 130;
const DEEPEST: usize = 70;
const MOST_REPEATS: usize = 40;

pub struct Edges<'a> {
    pub interface: &'a Interface,
    pub bases: &'a [&'a [Call]],
}

/// A value in one of the bases, with the call and the argument that it is in.
struct Site<'a> {
    base: &'a [Call],
    call: &'a Call,
    place: usize,
    value: &'a Value,
}

impl Site<'_> {
    /// A call that is made again stays the same as the first.
    fn with(&self, new: &Value) -> Vec<Call> {
        let mut calls = self.base.to_vec();
        let alike = calls.iter_mut().filter(|call| call.name == self.call.name);
        alike
            .filter_map(|call| call.arguments.get_mut(self.place))
            .for_each(|value| value.replace(self.value, new));
        calls
    }
}

impl<'a> Edges<'a> {
    /// The first of each kind of value in each parameter stands for the others there.
    fn sites(&self, base: &'a [Call]) -> Vec<Site<'a>> {
        let (mut sites, mut seen) = (Vec::new(), HashSet::new());
        for call in base {
            for (place, argument) in call.arguments.iter().enumerate() {
                let is_new = |value: &&Value| {
                    seen.insert((&call.name, place, discriminant(*value), *value == argument))
                };
                sites.extend(argument.parts().into_iter().filter(is_new).map(|value| Site {
                    base,
                    call,
                    place,
                    value,
                }));
            }
        }
        sites
    }

    /// Those of the scripts that are the lab's, once each.
    fn admitted(
        &self,
        scripts: impl Iterator<Item = Vec<Call>>,
    ) -> impl Iterator<Item = Vec<Call>> {
        let mut seen = HashSet::new();
        scripts.filter(move |calls| self.interface.admits(calls) && seen.insert(calls.clone()))
    }

    /// The edges that any lab has, in the first base.
    pub fn common(&self, has_unicode: bool) -> Vec<Vec<Call>> {
        let Some(&base) = self.bases.first() else { return Vec::new() };
        let (sites, mut scripts) = (self.sites(base), Vec::new());
        let signs = ('\t'..='\n').chain(' '..='~').filter(|sign| !sign.is_ascii_alphanumeric());
        let signs = signs.chain(CONTROLS.chars().filter(|_| has_unicode)).map(String::from);
        let pieces = Vec::from_iter(RUNS.into_iter().chain(PHRASES).map(String::from).chain(signs));
        let texts = sites
            .iter()
            .filter(|site| self.interface.admits(&site.with(&Value::text("?a"))))
            .take(4);
        for site in texts {
            let old = site.value.as_str().unwrap_or("a");
            scripts.extend(
                pieces.iter().map(|piece| site.with(&Value::text(format!("{old}{piece}")))),
            );
        }
        let is_plain = base.iter().all(|call| call.form == Form::Call);
        for site in &sites {
            // Python takes several of these for one another, and most of them for false.
            let numbers = [0, 1]
                .into_iter()
                .flat_map(|it| [Value::Int(it), Value::float(it as f64), Value::Bool(it == 1)]);
            let empty =
                [Value::None, Value::text(""), Value::List(Vec::new()), Value::Dict(Vec::new())];
            let each =
                Vec::from_iter(self.admitted(numbers.chain(empty).map(|value| site.with(&value))));
            scripts.extend(if is_plain && each.len() > 3 { vec![each.concat()] } else { each });
        }
        scripts.extend(sites.iter().map(|site| site.with(&negated(site.value))));
        scripts.extend(on_edge_days(&sites));
        scripts.extend(shifted(base).into_iter().chain(reused(base)));
        self.admitted(scripts.into_iter()).collect()
    }

    /// At most so many scripts that have this value of an answer's, wherever some form of it fits.
    pub fn of_answer(&self, data: &Data, most: usize) -> Vec<Vec<Call>> {
        let length = match data {
            Data::Str(text) if text.len() > 2 && text.bytes().all(|byte| byte == b'a') => {
                Some(text.len())
            }
            Data::List(items) => Some(items.len()),
            Data::Dict(members) if members.first().is_some_and(|(name, _)| name == "a0") => {
                Some(members.len())
            }
            _ => None,
        };
        let of_base = |base: &&'a [Call]| {
            let forms = |site: &Site| match length {
                Some(length) => of_length(site.value, data, length),
                None => forms(site.value, data),
            };
            let sites = self.sites(base);
            let placed = sites
                .iter()
                .flat_map(|site| forms(site).into_iter().map(|value| site.with(&value)));
            let whole = length.and_then(|length| lengthened(base, data, length));
            Vec::from_iter(self.admitted(whole.into_iter().chain(placed)).take(most))
        };
        let each = Vec::from_iter(self.bases.iter().map(of_base));
        let in_turn = (0..most).flat_map(|index| each.iter().filter_map(move |own| own.get(index)));
        in_turn.take(most).cloned().collect()
    }
}

/// Code that starts a maximum at 0 goes wrong only if every number is below that.
fn negated(value: &Value) -> Value {
    let mut value = value.clone();
    value.edit_parts(&mut |part| match part {
        Value::Int(number) => *number = number.saturating_neg(),
        Value::Float(number) => *part = Value::float(0.0 - number.get()),
        _ => {}
    });
    value
}

/// Each pair of days on which calendars go wrong, in the first two dates.
fn on_edge_days(sites: &[Site]) -> Vec<Vec<Call>> {
    let dated = |site: &&Site| {
        matches!(site.value, Value::Time(Unit::Date | Unit::DateTime | Unit::Utc, _))
    };
    let on_each_day = |site: &Site, base: &[Call]| {
        let Value::Time(unit, count) = *site.value else { return Vec::new() };
        let moved = |day: i64| {
            Value::Time(
                unit,
                if unit == Unit::Date { day } else { day * DAY + count.rem_euclid(DAY) },
            )
        };
        EDGE_DAYS
            .map(|(year, month, day)| {
                Site { base, ..*site }.with(&moved(day_number(date(year, month, day))))
            })
            .into()
    };
    let mut dates = sites.iter().filter(dated);
    let scripts = dates.next().map(|first| on_each_day(first, first.base)).unwrap_or_default();
    dates.next().map_or(scripts.clone(), |second| {
        scripts.iter().flat_map(|base| on_each_day(second, base)).collect()
    })
}

/// The script, and then its last call again with a letter moved from one argument to another. An answer that
/// joins its arguments into one key takes the two for the same.
fn shifted(base: &[Call]) -> Vec<Vec<Call>> {
    let Some((last, earlier)) = base.split_last() else { return Vec::new() };
    let texts = Vec::from_iter(
        last.arguments.iter().enumerate().filter_map(|(place, it)| Some((place, it.as_str()?))),
    );
    let pairs = texts.iter().flat_map(|left| {
        texts.iter().filter(|right| right.0 > left.0).map(move |right| (*left, *right))
    });
    let script = |((left, start), (right, end)): ((usize, &str), (usize, &str))| {
        let [mut one, mut other] = [last.clone(), last.clone()];
        (one.arguments[left], other.arguments[right]) =
            (Value::text(format!("{start}a")), Value::text(format!("a{end}")));
        [earlier, &[one, other]].concat()
    };
    pairs.take(6).map(script).collect()
}

/// The script, and then its last call again with the caller's very same list or dict, as it was or emptied. An
/// answer that knows its arguments by their identity takes the two for the same.
fn reused(base: &[Call]) -> Vec<Vec<Call>> {
    let Some(last) = base.last().filter(|call| call.form == Form::Call) else { return Vec::new() };
    let mut seconds = Vec::new();
    for (place, argument) in last.arguments.iter().enumerate() {
        let empty = match argument {
            Value::List(_) => Value::List(Vec::new()),
            Value::Dict(_) => Value::Dict(Vec::new()),
            _ => continue,
        };
        let same = Call { reuses: Some(place), ..last.clone() };
        let mut other = same.clone();
        other.arguments[place] = empty;
        // The same key may be refused a second time.
        let mut renamed = other.clone();
        if let Some(Value::Str(text)) =
            renamed.arguments.iter_mut().find(|value| value.as_str().is_some())
        {
            text.push('a');
        }
        seconds.extend([same, other, renamed]);
    }
    seconds.into_iter().map(|second| [base, &[second]].concat()).collect()
}

/// What could take the place of `old`.
fn forms(old: &Value, data: &Data) -> Vec<Value> {
    let Some(value) = plain(data) else { return Vec::new() };
    match (old, &value, value.number()) {
        (_, Value::None | Value::Bool(_), _) => Vec::new(),
        (_, Value::Int(number), _) if number.abs() <= COMMON => Vec::new(),
        (Value::Float(_), _, Some(number)) if number.abs() < 1e6 => vec![Value::float(number)],
        (Value::Decimal(_), _, Some(number)) => vec![Value::Decimal(number.to_string())],
        (Value::Str(old), Value::Str(text), _) => vec![Value::text(format!("{old}{text}")), value],
        _ => vec![value],
    }
}

/// `None` for a value that no lab would draw.
fn plain(data: &Data) -> Option<Value> {
    match data {
        Data::Null => Some(Value::None),
        Data::Bool(truth) => Some(Value::Bool(*truth)),
        Data::Int(digits) => digits
            .parse::<i64>()
            .ok()
            .filter(|number| number.unsigned_abs() < 1 << 53)
            .map(Value::Int),
        Data::Float(number) => {
            (1e-3..1e6).contains(&number.get().abs()).then_some(Value::Float(*number))
        }
        Data::Str(text) => {
            text.chars().all(|next| matches!(next, ' '..='~')).then(|| Value::text(text))
        }
        Data::Dict(members) => members
            .iter()
            .map(|(name, value)| Some((Value::text(name), plain(value)?)))
            .collect::<Option<_>>()
            .map(Value::Dict),
        _ => None,
    }
}

/// Values of this length, and of the same kind as `data`.
fn of_length(old: &Value, data: &Data, length: usize) -> Vec<Value> {
    match (old, data) {
        (Value::Str(text), Data::Str(_)) => {
            vec![Value::Str(text.chars().chain(std::iter::repeat('a')).take(length).collect())]
        }
        (_, Data::Str(text)) => vec![Value::text(text)],
        (Value::Dict(pairs), Data::Dict(_)) if let Some((key, value)) = pairs.first() => {
            vec![Value::Dict(
                (0..length).map(|index| (nth_like(key, index), value.clone())).collect(),
            )]
        }
        (_, Data::List(_)) if length <= LONGEST_LIST => {
            let (items, empty) = (old.children(), Value::List(Vec::new()));
            let alike = (0..length).filter_map(|index| Some(nth_like(items.first()?, index)));
            let nested = (0..length).fold(empty.clone(), |inner, _| Value::List(vec![inner]));
            let lists = [alike.collect(), vec![empty; length]]
                .into_iter()
                .filter(|items: &Vec<_>| !items.is_empty());
            lists.map(Value::List).chain((length <= DEEPEST).then_some(nested)).collect()
        }
        _ => Vec::new(),
    }
}

/// These rise, so that a sorted list stays sorted and its items stay distinct.
fn nth_like(first: &Value, index: usize) -> Value {
    match first {
        Value::Int(number) => Value::Int(number.saturating_add(index as i64)),
        Value::Str(text) => Value::text(format!("{text}{index:04}")),
        _ => first.clone(),
    }
}

/// The whole script at this length: with so long a start to every text, or with its last call made so many more times.
fn lengthened(base: &[Call], data: &Data, length: usize) -> Option<Vec<Call>> {
    let mut calls = base.to_vec();
    let has_state = base.iter().any(|call| call.form != Form::Call);
    match data {
        Data::Str(start) if length <= LONGEST_LIST => {
            let prefix = |value: &mut Value| match value {
                Value::Str(text) => text.insert_str(0, start),
                Value::Dict(pairs) => pairs.iter_mut().for_each(|(_, value)| {
                    if let Value::Str(text) = value {
                        text.insert_str(0, start);
                    }
                }),
                _ => {}
            };
            calls.iter_mut().flat_map(|call| &mut call.arguments).for_each(prefix);
        }
        Data::List(_) if length <= MOST_REPEATS && has_state => {
            calls.extend(vec![base.last()?.clone(); length])
        }
        _ => {}
    }
    (calls != base).then_some(calls)
}
