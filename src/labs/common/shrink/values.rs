//! Shrinks the values in a case.
//!
//! A resend fails only while it equals the first request, and a conflict only while two bodies stay
//! near. So each change is tried on every slot of a role, then on the slots equal to this one, and
//! only then on this one alone.

use super::size::{SIMPLE_CHARACTERS, is_simpler};
use super::slots::{Role, Slots, slots};
use crate::engine::shrink::Shrinker;
use crate::value::data::Data;

/// How much of a text is simplified a character at a time.
const LONGEST_SPELLED_OUT: usize = 80;

/// A value inside a slot, reached by the index of a child at each level.
#[derive(Clone)]
struct Site {
    slot: usize,
    path: Vec<usize>,
}

pub fn simplify_values<C: Slots>(shrinker: &mut Shrinker<C>) {
    for slot in 0..slots(shrinker.best()).len() {
        simplify(shrinker, &Site { slot, path: Vec::new() });
    }
}

fn simplify<C: Slots>(shrinker: &mut Shrinker<C>, site: &Site) {
    let Some((role, node)) = node_at(shrinker, site) else { return };
    if let Some(form) = (role.only_form)(&node) {
        change(shrinker, site, &|node| *node = form.clone());
        return;
    }
    let mut simpler = if site.path.is_empty() { (role.simplest)() } else { any_values() };
    simpler.extend(nearby(&node));
    if site.path.is_empty() {
        let kin = slots(shrinker.best()).into_iter().filter(|(other, _)| *other == role);
        simpler.extend(kin.take(4).map(|(_, data)| data));
    }
    simpler.retain(|candidate| !role.choices.is_empty() || is_simpler(candidate, &node));
    simpler.iter().any(|candidate| change(shrinker, site, &|node| *node = candidate.clone()));
    while hoist(shrinker, site) {}
    match node_at(shrinker, site) {
        Some((Role { choices: [_, ..], .. }, _)) | None => {}
        Some((_, Data::Str(text))) => simplify_text(shrinker, site, text, &|node, _, new| {
            if let Data::Str(text) = node {
                *text = new.to_owned();
            }
        }),
        Some((_, node)) => simplify_children(shrinker, site, node.children().len()),
    }
}

/// Replaces a value by a child of its own, or by the child of a child.
fn hoist<C: Slots>(shrinker: &mut Shrinker<C>, site: &Site) -> bool {
    let Some((_, node)) = node_at(shrinker, site) else { return false };
    let mut paths: Vec<_> = (0..node.children().len().min(4)).map(|child| vec![child]).collect();
    for next in 0..16 {
        let Some(path) = paths.get(next).cloned() else { break };
        let inner = descend(&mut node.clone(), &path).map_or(0, |inner| inner.children().len());
        paths.extend((0..inner.min(4)).map(|child| [&path[..], &[child]].concat()));
    }
    paths.iter().rev().any(|path| {
        change(shrinker, site, &|node| {
            if let Some(inner) = descend(node, path) {
                *node = inner.clone();
            }
        })
    })
}

fn simplify_children<C: Slots>(shrinker: &mut Shrinker<C>, site: &Site, count: usize) {
    shrinker.delete_runs(count, |shrinker, run| {
        change(shrinker, site, &|node| match node {
            Data::List(items) if run.end <= items.len() => drop(items.drain(run.clone())),
            Data::Dict(members) if run.end <= members.len() => drop(members.drain(run.clone())),
            _ => {}
        })
    });
    let Some((role, node)) = node_at(shrinker, site) else { return };
    for child in 0..node.children().len() {
        if let (Data::Dict(members), false) = (&node, role.keeps_names) {
            simplify_text(shrinker, site, members[child].0.clone(), &rename_member);
        }
        simplify(shrinker, &Site { slot: site.slot, path: [&site.path[..], &[child]].concat() });
    }
}

/// `put` writes a new text in the place of an old one, in the value at `site`.
fn simplify_text<C: Slots>(
    shrinker: &mut Shrinker<C>,
    site: &Site,
    text: String,
    put: &dyn Fn(&mut Data, &str, &str),
) {
    let mut text: Vec<char> = text.chars().collect();
    let offer = |shrinker: &mut Shrinker<C>, text: &mut Vec<char>, new: Vec<char>| {
        let [old, new_text] = [&*text, &new].map(String::from_iter);
        let is_kept = is_simpler(&Data::text(&new_text), &Data::text(&old))
            && change(shrinker, site, &|node| put(node, &old, &new_text));
        is_kept.then(|| *text = new).is_some()
    };
    let flattened = vec!['a'; text.len()];
    [vec!['a'], vec!['b'], flattened].into_iter().any(|new| offer(shrinker, &mut text, new));
    shrinker.delete_runs(text.len(), |shrinker, run| {
        let rest = [&text[..run.start], &text[run.end..]].concat();
        offer(shrinker, &mut text, rest)
    });
    for index in 0..text.len().min(LONGEST_SPELLED_OUT) {
        SIMPLE_CHARACTERS.chars().any(|simple| {
            let mut new = text.clone();
            new[index] = simple;
            offer(shrinker, &mut text, new)
        });
    }
}

/// Renames two texts to `a` and `b` in one step, since renaming only one may make the failure vanish.
pub fn rename_pairs<C: Slots>(shrinker: &mut Shrinker<C>, role: &Role) {
    let mut texts = Vec::new();
    for (_, mut data) in slots(shrinker.best()).into_iter().filter(|(other, _)| *other == role) {
        each_text(&mut data, &mut |text| texts.push(text.clone()));
    }
    texts.sort();
    texts.dedup();
    let pairs = texts.iter().flat_map(|first| texts.iter().map(move |second| (first, second)));
    for (first, second) in pairs.filter(|(first, second)| first != second && texts.len() <= 4) {
        let mut rename = |text: &mut String| match &*text {
            old if old == first => *text = "a".to_owned(),
            old if old == second => *text = "b".to_owned(),
            _ => {}
        };
        shrinker.attempt_edit(|case| {
            case.visit(&mut |other, data| {
                if other == role {
                    each_text(data, &mut rename);
                }
            });
        });
    }
}

fn node_at<C: Slots>(shrinker: &mut Shrinker<C>, site: &Site) -> Option<(&'static Role, Data)> {
    let (role, mut root) = slots(shrinker.read_best()?).into_iter().nth(site.slot)?;
    Some((role, descend(&mut root, &site.path)?.clone()))
}

fn change<C: Slots>(shrinker: &mut Shrinker<C>, site: &Site, edit: &dyn Fn(&mut Data)) -> bool {
    let Some((role, root)) = node_at(shrinker, &Site { slot: site.slot, path: Vec::new() }) else {
        return false;
    };
    type Group<'a> = &'a dyn Fn(usize, &Data) -> bool;
    let groups: [Group; 3] = [&|_, _| true, &|_, data| *data == root, &|slot, _| slot == site.slot];
    groups.into_iter().any(|is_in_group| {
        let mut slots = 0..;
        shrinker.attempt_edit(|case| {
            case.visit(&mut |other, data| {
                let slot = slots.next().unwrap_or_default();
                if other == role && is_in_group(slot, data) {
                    descend(data, &site.path).into_iter().for_each(edit);
                }
            });
        })
    })
}
/// The simplest value of each kind.
pub fn any_values() -> Vec<Data> {
    let (list, dict) = (Data::List(Vec::new()), Data::Dict(Vec::new()));
    vec![Data::int(0), Data::int(1), Data::Null, list, dict, Data::text("a")]
}

/// Simpler values of the same kind.
fn nearby(data: &Data) -> Vec<Data> {
    match data {
        Data::Int(digits) => {
            let unsigned = digits.trim_start_matches('-');
            let round = |length: usize| format!("1{}", "0".repeat(length - 1));
            let lengths = [unsigned.len().div_ceil(2), unsigned.len().max(2) - 1, unsigned.len()];
            ["2".to_owned(), "-1".to_owned(), unsigned.to_owned()]
                .into_iter()
                .chain(lengths.map(round))
                .map(Data::Int)
                .collect()
        }
        Data::Float(number) => {
            let rounded =
                (0..16).filter_map(|digits| format!("{:.digits$e}", number.get()).parse().ok());
            [0.0, 0.5, 1.0, f64::NAN, number.get().abs()]
                .into_iter()
                .chain(rounded)
                .map(Data::float)
                .collect()
        }
        Data::List(items) => vec![Data::List(vec![Data::int(0); items.len()])],
        Data::Dict(members) => {
            let values = members.iter().map(|(_, value)| value.clone()).collect();
            let zeroed = members.iter().map(|(name, _)| (name.clone(), Data::int(0))).collect();
            vec![Data::List(values), Data::Dict(zeroed)]
        }
        Data::Twice(item) => vec![Data::List(vec![(**item).clone()])],
        Data::Cycle(_) => vec![Data::Cycle(0)],
        Data::Other(_) => vec![Data::Other("set".to_owned())],
        Data::Null | Data::Bool(_) | Data::Str(_) => Vec::new(),
    }
}

fn descend<'a>(data: &'a mut Data, path: &[usize]) -> Option<&'a mut Data> {
    path.iter().try_fold(data, |data, child| match data {
        Data::List(items) => items.get_mut(*child),
        Data::Dict(members) => members.get_mut(*child).map(|(_, value)| value),
        Data::Twice(item) => Some(&mut **item),
        _ => None,
    })
}

fn rename_member(node: &mut Data, old: &str, new: &str) {
    if let Data::Dict(members) = node {
        members
            .iter_mut()
            .filter(|(name, _)| name == old)
            .for_each(|(name, _)| *name = new.to_owned());
    }
}

fn each_text(data: &mut Data, see: &mut dyn FnMut(&mut String)) {
    match data {
        Data::Str(text) => see(text),
        Data::List(items) => items.iter_mut().for_each(|item| each_text(item, see)),
        Data::Dict(members) => {
            for (name, value) in members {
                see(name);
                each_text(value, see);
            }
        }
        _ => {}
    }
}
