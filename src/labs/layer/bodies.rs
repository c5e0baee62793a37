//! Other bodies, made from the user's: ones that mean the same, and ones that only just do not.

use std::collections::BTreeSet;

use crate::value::data::{Data, build, data_of};
use crate::value::json::Dumps;

/// What the user says of the changes to try.
#[derive(Clone, Copy, Default)]
pub struct Variation<'a> {
    /// The members to change. With none, all are.
    pub members: &'a [String],
    /// Other valid values, each as `MEMBER=VALUE`.
    pub values: &'a [String],
}

/// Which changes count as another body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nearness {
    Any,
    /// Only those that no service would normalise away: not a type, letter case or unknown member.
    SameType,
}

/// Compact, and with members in their order.
pub fn json(body: &Data) -> String {
    let dumps = Dumps { sort_keys: false, ensure_ascii: false };
    dumps.text(&build(body)).expect("a body was read from JSON")
}

/// A response as it is compared: JSON as a value without the ignored members, and the rest as text.
pub fn meaning(text: &str, ignored: &[Path]) -> Data {
    match text.parse() {
        Ok(value) => without(&data_of(&value), ignored, &[]),
        Err(_) => Data::Other(text.to_owned()),
    }
}

/// The names and indexes that lead to a member.
pub type Path = Vec<String>;

/// Reads `a.b.0`, or the JSON pointer `/a/b/0`.
pub fn path(text: &str) -> Path {
    match text.strip_prefix('/') {
        Some(pointer) => {
            pointer.split('/').map(|part| part.replace("~1", "/").replace("~0", "~")).collect()
        }
        None => text.split('.').map(String::from).collect(),
    }
}

pub fn members(data: &Data) -> Vec<(String, &Data)> {
    match data {
        Data::Dict(members) => members.iter().map(|(name, value)| (name.clone(), value)).collect(),
        _ => data
            .children()
            .into_iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), item))
            .collect(),
    }
}

/// Every value in `data`, the whole first, with the path to it.
fn sites(data: &Data) -> Vec<(Path, &Data)> {
    let mut sites = vec![(Path::new(), data)];
    let mut next = 0;
    while let Some((path, data)) = sites.get(next).cloned() {
        sites.extend(
            members(data).into_iter().map(|(name, child)| ([&path[..], &[name]].concat(), child)),
        );
        next += 1;
    }
    sites
}

pub fn replaced(data: &Data, path: &[String], new: &Data) -> Data {
    let Some((step, rest)) = path.split_first() else { return new.clone() };
    let members = members(data).into_iter().map(|(name, value)| {
        let value = if name == *step { replaced(value, rest, new) } else { value.clone() };
        (name, value)
    });
    if matches!(data, Data::Dict(_)) {
        Data::Dict(members.collect())
    } else {
        Data::List(members.map(|(_, item)| item).collect())
    }
}

/// The body with the members of one object in the opposite order, for each object; the deepest last.
pub fn reorderings(body: &Data, most: usize) -> Vec<Data> {
    let reversed = sites(body).into_iter().filter_map(|(path, data)| match data {
        Data::Dict(members) if members.len() > 1 => {
            Some((path, Data::Dict(members.iter().rev().cloned().collect())))
        }
        _ => None,
    });
    spread_out(reversed.collect(), most)
        .iter()
        .map(|(path, new)| replaced(body, path, new))
        .collect()
}

/// Up to `most` changed bodies, each with the member that it changes, and how many there are in all.
/// Each member is changed once before any is changed twice.
pub fn changes(
    body: &Data,
    variation: Variation,
    most: usize,
    nearness: Nearness,
) -> Result<(Vec<(String, Data)>, usize), String> {
    let mut sites = sites(body);
    let member = |option: &str, text: &str| {
        let found = sites.iter().find(|(known, _)| *known == path(text));
        found.cloned().ok_or_else(|| format!("{option} names {text}, which the body does not have"))
    };
    let allowed = variation.members.iter().map(|text| Ok(member("--vary", text)?.0));
    let allowed = allowed.collect::<Result<Vec<_>, String>>()?;
    let given = variation.values.iter().map(|text| {
        let (name, value) = text.split_once('=').ok_or("--value takes MEMBER=VALUE")?;
        let (path, old) = member("--value", name)?;
        let new = if old.as_str().is_some() { Data::text(value) } else { meaning(value, &[]) };
        match new.any(&|part| matches!(part, Data::Other(_))) || is_same(&new, old) {
            true => {
                Err(format!("--value must give {name} another value, in JSON unless it is a text"))
            }
            false => Ok((path, new)),
        }
    });
    let given = given.collect::<Result<Vec<_>, String>>()?;
    sites.retain(|(path, _)| {
        allowed.is_empty() || allowed.iter().any(|wanted| path.starts_with(wanted))
    });
    sites.sort_by_key(|(_, data)| data.is_container());
    let others = |data| {
        let others = near(data).into_iter();
        others
            .filter(|other| nearness == Nearness::Any || is_plainly_another(data, other))
            .collect()
    };
    let options: Vec<(_, Vec<_>)> = sites.iter().map(|(path, data)| (path, others(data))).collect();
    let mut chosen = Vec::new();
    for round in 0..options.iter().map(|(_, near)| near.len()).max().unwrap_or(0) {
        let due =
            options.iter().filter_map(|(path, near)| Some((*path, near.get(round)?))).collect();
        chosen.extend(spread_out(due, most - chosen.len()));
    }
    let chosen = given.iter().map(|(path, new)| (path, new)).chain(chosen);
    Ok((
        chosen.map(|(path, new)| (path.join("."), replaced(body, path, new))).collect(),
        given.len() + options.iter().map(|(_, near)| near.len()).sum::<usize>(),
    ))
}

fn is_plainly_another(data: &Data, other: &Data) -> bool {
    match (data, other) {
        (Data::Str(text), Data::Str(other)) => {
            text.trim().to_lowercase() != other.trim().to_lowercase()
        }
        (Data::Float(number), Data::Float(other)) => (number.get() - other.get()).abs() > 0.005,
        (Data::Dict(members), Data::Dict(others)) => {
            others.len() < members.len() && members.last().is_some_and(|last| last.1 != Data::Null)
        }
        _ => std::mem::discriminant(data) == std::mem::discriminant(other),
    }
}

/// A remark, if some changes were left out.
pub fn untried(tried: usize, all: usize) -> Option<String> {
    (tried < all)
        .then(|| format!("{tried} of {all} changes were tried; --vary or --cases reaches others."))
}

/// A remark on those `members` of which no change was accepted.
pub fn unchanged(members: &BTreeSet<String>, accepted: &[&String]) -> Option<String> {
    let is_covered = |member: &str| {
        let lies_in =
            |known: &&String| *known == member || known.starts_with(&format!("{member}."));
        member.is_empty() || accepted.iter().any(lies_in)
    };
    let rejected: Vec<_> =
        members.iter().map(String::as_str).filter(|member| !is_covered(member)).collect();
    (!rejected.is_empty()).then(|| {
        format!("No other value of {} was accepted; give one with --value.", rejected.join(", "))
    })
}

pub fn joined(remarks: [Option<String>; 2]) -> Option<String> {
    remarks.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
}

/// No more than `most`, from all along the list.
fn spread_out<T: Clone>(all: Vec<T>, most: usize) -> Vec<T> {
    if all.len() <= most {
        all
    } else {
        (1..=most).map(|place| all[place * all.len() / most - 1].clone()).collect()
    }
}

/// Other values that a service is likely to accept in the place of this one, the likeliest first.
fn near(data: &Data) -> Vec<Data> {
    let mut near = match data {
        Data::Null => vec![Data::text(""), Data::int(0)],
        Data::Bool(truth) => vec![Data::Bool(!truth), Data::int(u8::from(*truth))],
        Data::Int(digits) => {
            let steps = digits
                .parse::<i128>()
                .into_iter()
                .flat_map(|number| [number.saturating_add(1), number.saturating_sub(1)]);
            let truth = ["0", "1"].contains(&digits.as_str()).then(|| Data::Bool(digits == "1"));
            steps.map(Data::int).chain([Data::text(digits)]).chain(truth).collect()
        }
        Data::Float(number) => {
            let others = [number.get() + 1.0, number.get() + 0.01, number.get().next_up()]
                .into_iter()
                .filter(|other| other.is_finite());
            others.map(Data::float).chain([Data::Str(number.to_string())]).collect()
        }
        Data::Str(text) => {
            let stem = &text[..text.char_indices().last().map_or(0, |(last, _)| last)];
            let ending = if text.ends_with(|last: char| last.is_ascii_digit()) {
                ["1", "2"]
            } else {
                ["a", "b"]
            };
            let ended =
                ending.map(|end| format!("{stem}{end}")).into_iter().find(|other| other != text);
            let texts = other_currency(text).or(ended).into_iter().chain([
                text.to_uppercase(),
                text.to_lowercase(),
                format!("{text} "),
            ]);
            texts.map(Data::Str).chain(text.parse::<i64>().ok().map(Data::int)).collect()
        }
        Data::List(items) => {
            let lists = [
                items.iter().rev().cloned().collect(),
                items[..items.len().saturating_sub(1)].to_vec(),
                [&items[..], &items[..items.len().min(1)]].concat(),
            ];
            lists.map(Data::List).into()
        }
        Data::Dict(members) => {
            let added = data
                .get("samekey")
                .is_none()
                .then(|| [&members[..], &[("samekey".to_owned(), Data::int(1))]].concat());
            added
                .into_iter()
                .chain([members[..members.len().saturating_sub(1)].to_vec()])
                .map(Data::Dict)
                .collect()
        }
        _ => Vec::new(),
    };
    near.retain(|other| !is_same(other, data));
    near
}

/// Another real currency code, since a payment service would reject a made-up one.
fn other_currency(text: &str) -> Option<String> {
    const CODES: [&str; 10] =
        ["usd", "eur", "gbp", "jpy", "cad", "aud", "chf", "cny", "inr", "brl"];
    let place = CODES.iter().position(|code| text.eq_ignore_ascii_case(code))?;
    let other = CODES[usize::from(place == 0)];
    Some(if text == CODES[place] { other.to_owned() } else { other.to_uppercase() })
}

/// Over HTTP `1` and `1.0` are one value, since many languages cannot tell them apart.
pub fn is_same(left: &Data, right: &Data) -> bool {
    left.equals_by(right, &|left, right| match (left, right) {
        (Data::Int(digits), Data::Float(number)) | (Data::Float(number), Data::Int(digits)) => {
            digits.parse() == Ok(number.get())
        }
        (Data::Float(left), Data::Float(right)) => left.get() == right.get(),
        _ => left == right,
    })
}

/// Without the members at those paths or, for a path of one name, of that name at any depth.
fn without(data: &Data, ignored: &[Path], here: &[String]) -> Data {
    let kept = members(data).into_iter().filter_map(|(name, value)| {
        let path = [here, std::slice::from_ref(&name)].concat();
        let is_ignored =
            ignored.iter().any(|ignored| *ignored == path || ignored[..] == path[here.len()..]);
        (!is_ignored).then(|| (name, without(value, ignored, &path)))
    });
    match data {
        Data::Dict(_) => Data::Dict(kept.collect()),
        Data::List(_) => Data::List(kept.map(|(_, item)| item).collect()),
        _ => data.clone(),
    }
}
