//! Shrinks the values in a case.
//!
//! A resend fails only while it equals the first request, and a conflict only while two bodies stay
//! near. So each change is tried on every slot of a role, then on the slots equal to this one, and
//! only then on this one alone.

use super::Shrinker;
use super::size::{SIMPLE_CHARACTERS, SIMPLE_METHODS, is_simpler};
use super::slot::{self, Role};
use crate::case::Data;
use crate::law::facts::{NOON, instant};

/// How much of a text is simplified a character at a time.
const LONGEST_SPELLED_OUT: usize = 80;

/// A value inside a slot, reached by the index of a child at each level.
#[derive(Clone)]
struct Site {
    slot: usize,
    path: Vec<usize>,
}

impl Shrinker<'_> {
    pub(super) fn simplify_values(&mut self) {
        self.simplify_twins();
        for slot in 0..slot::slots(&self.best).len() {
            self.simplify(&Site { slot, path: Vec::new() });
        }
        [Role::Tenant, Role::Key, Role::Body, Role::RecordKey, Role::Digest]
            .into_iter()
            .for_each(|role| self.rename_pairs(role));
    }

    fn simplify(&mut self, site: &Site) {
        let Some((role, node)) = self.node(site) else { return };
        // A time can only become another that is spelled out in full.
        if role == Role::Rows && node.as_str().is_some_and(|text| instant(text).is_some()) {
            self.change(site, &|node| *node = Data::text(NOON));
            return;
        }
        let mut simpler = simplest(role, site.path.is_empty());
        simpler.extend(nearby(&node));
        if site.path.is_empty() {
            let kin = slot::slots(&self.best).into_iter().filter(|(other, _)| *other == role);
            simpler.extend(kin.take(4).map(|(_, data)| data));
        }
        simpler.retain(|candidate| role == Role::Method || is_simpler(candidate, &node));
        simpler.iter().any(|candidate| self.change(site, &|node| *node = candidate.clone()));
        while self.hoist(site) {}
        match self.node(site) {
            Some((Role::Method, _)) | None => {}
            Some((_, Data::Str(text))) => self.simplify_text(site, text, &|node, _, new| {
                if let Data::Str(text) = node {
                    *text = new.to_owned();
                }
            }),
            Some((_, node)) => self.simplify_children(site, node.children().len()),
        }
    }

    /// Replaces a value by a child of its own, or by the child of a child.
    fn hoist(&mut self, site: &Site) -> bool {
        let Some((_, node)) = self.node(site) else { return false };
        let mut paths: Vec<_> =
            (0..node.children().len().min(4)).map(|child| vec![child]).collect();
        for next in 0..16 {
            let Some(path) = paths.get(next).cloned() else { break };
            let inner = descend(&mut node.clone(), &path).map_or(0, |inner| inner.children().len());
            paths.extend((0..inner.min(4)).map(|child| [&path[..], &[child]].concat()));
        }
        paths.iter().rev().any(|path| {
            self.change(site, &|node| {
                if let Some(inner) = descend(node, path) {
                    *node = inner.clone();
                }
            })
        })
    }

    fn simplify_children(&mut self, site: &Site, count: usize) {
        self.delete_runs(count, |shrinker, run| {
            shrinker.change(site, &|node| match node {
                Data::List(items) if run.end <= items.len() => drop(items.drain(run.clone())),
                Data::Dict(members) if run.end <= members.len() => drop(members.drain(run.clone())),
                _ => {}
            })
        });
        let Some((role, node)) = self.node(site) else { return };
        for child in 0..node.children().len() {
            if let (Data::Dict(members), false) = (&node, role == Role::Rows) {
                self.simplify_text(site, members[child].0.clone(), &rename_member);
            }
            self.simplify(&Site { slot: site.slot, path: [&site.path[..], &[child]].concat() });
        }
    }

    /// `put` writes a new text in the place of an old one, in the value at `site`.
    fn simplify_text(&mut self, site: &Site, text: String, put: &dyn Fn(&mut Data, &str, &str)) {
        let mut text: Vec<char> = text.chars().collect();
        let offer = |shrinker: &mut Self, text: &mut Vec<char>, new: Vec<char>| {
            let [old, new_text] = [&*text, &new].map(String::from_iter);
            let is_kept = is_simpler(&Data::text(&new_text), &Data::text(&old))
                && shrinker.change(site, &|node| put(node, &old, &new_text));
            is_kept.then(|| *text = new).is_some()
        };
        let flattened = vec!['a'; text.len()];
        [vec!['a'], vec!['b'], flattened].into_iter().any(|new| offer(self, &mut text, new));
        self.delete_runs(text.len(), |shrinker, run| {
            let rest = [&text[..run.start], &text[run.end..]].concat();
            offer(shrinker, &mut text, rest)
        });
        for index in 0..text.len().min(LONGEST_SPELLED_OUT) {
            SIMPLE_CHARACTERS.chars().any(|simple| {
                let mut new = text.clone();
                new[index] = simple;
                offer(self, &mut text, new)
            });
        }
    }

    /// Copies of a fact stay copies only if a text changes in all of them at once.
    fn simplify_twins(&mut self) {
        fn replace(data: &mut Data, old: &Data, new: &Data) {
            match data {
                Data::List(items) => items.iter_mut().for_each(|item| replace(item, old, new)),
                Data::Dict(members) => {
                    members.iter_mut().for_each(|(_, value)| replace(value, old, new))
                }
                _ if data == old => *data = new.clone(),
                _ => {}
            }
        }

        let lists = slot::slots(&self.best).into_iter().filter(|(role, _)| *role == Role::Rows);
        let lists: Vec<Data> = lists.map(|(_, rows)| rows).collect();
        for old in lists.iter().flat_map(Data::children).flat_map(Data::children) {
            ["a", "b", NOON].map(Data::text).iter().any(|new| {
                self.attempt_edit(|case| slot::visit(case, &mut |_, rows| replace(rows, old, new)))
            });
        }
    }

    /// Calls two texts `a` and `b` at once: one at a time can pass through a case that holds.
    fn rename_pairs(&mut self, role: Role) {
        let mut texts = Vec::new();
        for (_, mut data) in slot::slots(&self.best).into_iter().filter(|(other, _)| *other == role)
        {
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
            self.attempt_edit(|case| {
                slot::visit(case, &mut |other, data| {
                    if other == role {
                        each_text(data, &mut rename);
                    }
                });
            });
        }
    }

    fn node(&mut self, site: &Site) -> Option<(Role, Data)> {
        if self.is_spent() {
            return None;
        }
        self.work += self.size.bulk();
        let (role, mut root) = slot::slots(&self.best).into_iter().nth(site.slot)?;
        Some((role, descend(&mut root, &site.path)?.clone()))
    }

    fn change(&mut self, site: &Site, edit: &dyn Fn(&mut Data)) -> bool {
        let Some((role, root)) = self.node(&Site { slot: site.slot, path: Vec::new() }) else {
            return false;
        };
        type Group<'a> = &'a dyn Fn(usize, &Data) -> bool;
        let groups: [Group; 3] =
            [&|_, _| true, &|_, data| *data == root, &|slot, _| slot == site.slot];
        groups.into_iter().any(|is_in_group| {
            let mut slots = 0..;
            self.attempt_edit(|case| {
                slot::visit(case, &mut |other, data| {
                    let slot = slots.next().unwrap_or_default();
                    if other == role && is_in_group(slot, data) {
                        descend(data, &site.path).into_iter().for_each(edit);
                    }
                });
            })
        })
    }
}

fn simplest(role: Role, is_root: bool) -> Vec<Data> {
    let (list, dict) = (Data::List(Vec::new()), Data::Dict(Vec::new()));
    let any = [Data::int(0), Data::int(1), Data::Null, list, dict.clone(), Data::text("a")];
    match role {
        _ if !is_root => any.into(),
        Role::Method => SIMPLE_METHODS.map(Data::text).into(),
        Role::Path => [Data::text("/")].into_iter().chain(any).collect(),
        Role::Body => [dict, Data::member("a", Data::int(0))].into_iter().chain(any).collect(),
        Role::Response | Role::Rows => any.into(),
        Role::Tenant | Role::Key | Role::RecordKey | Role::Digest => {
            [Data::text("a")].into_iter().chain(any).collect()
        }
    }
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
