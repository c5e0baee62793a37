//! Other bodies, made from the user's: ones that mean the same, and ones that only just do not.

use anyhow::{Result, ensure};

use crate::value::data::Data;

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

/// Up to `most` changed bodies, each with the member that it changes, and how many there are in all. Each member is changed once before
/// any is changed twice.
pub fn changes(
    body: &Data,
    allowed: &[String],
    most: usize,
) -> Result<(Vec<(String, Data)>, usize)> {
    let (mut sites, allowed) = (sites(body), Vec::from_iter(allowed.iter().map(|text| path(text))));
    for wanted in &allowed {
        ensure!(
            sites.iter().any(|(path, _)| path == wanted),
            "--vary names {}, which the body does not have",
            wanted.join(".")
        );
    }
    sites.retain(|(path, _)| {
        allowed.is_empty() || allowed.iter().any(|wanted| path.starts_with(wanted))
    });
    sites.sort_by_key(|(_, data)| data.is_container());
    let options: Vec<_> = sites.iter().map(|(path, data)| (path, near(data))).collect();
    let mut chosen = Vec::new();
    for round in 0..options.iter().map(|(_, near)| near.len()).max().unwrap_or(0) {
        let due =
            options.iter().filter_map(|(path, near)| Some((*path, near.get(round)?))).collect();
        chosen.extend(spread_out(due, most - chosen.len()));
    }
    Ok((
        chosen.into_iter().map(|(path, new)| (path.join("."), replaced(body, path, new))).collect(),
        options.iter().map(|(_, near)| near.len()).sum(),
    ))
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
            let texts = ended.into_iter().chain([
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
pub fn without(data: &Data, ignored: &[Path], here: &[String]) -> Data {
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
