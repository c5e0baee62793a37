//! Bodies as values: how they are written, taken apart and compared.

use crate::value::data::{Data, build, data_of};
use crate::value::json::Dumps;

/// Compact, and with members in their order.
pub fn json(body: &Data) -> String {
    let dumps = Dumps { sort_keys: false, ensure_ascii: false };
    dumps.text(&build(body)).expect("a body was read from JSON")
}

/// Compact JSON with white space around its tokens. `None` for other text.
pub fn respaced(compact: &str) -> Option<String> {
    compact.parse::<crate::value::Value>().ok()?;
    let (mut text, mut is_in_string, mut is_escaped) = (String::new(), false, false);
    for next in compact.chars() {
        is_in_string ^= next == '"' && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        text.push(next);
        text.extend((!is_in_string && "{[,:".contains(next)).then_some(' '));
    }
    Some(if text == compact { text + " " } else { text })
}

/// A response as it is compared: JSON as a value without the ignored members, and the rest as text.
pub fn meaning(text: &str, ignored: &[Path]) -> Data {
    match text.parse() {
        Ok(value) if ignored.is_empty() => data_of(&value),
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
pub fn sites(data: &Data) -> Vec<(Path, &Data)> {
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
