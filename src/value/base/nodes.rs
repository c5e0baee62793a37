//! Lists and dicts: mutable, and shared between their clones.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Value;

/// A list. Its clones are the same list.
#[derive(Clone, Default)]
pub struct List(Arc<Mutex<Vec<Value>>>);

/// A dict that remembers the order in which its members were added. Its clones are the same dict.
#[derive(Clone, Default)]
pub struct Dict(Arc<Mutex<BTreeMap<Arc<str>, Member>>>);

struct Member {
    position: usize,
    value: Value,
}

impl List {
    /// The items themselves, not copies.
    pub fn items(&self) -> Vec<Value> {
        lock(&self.0).clone()
    }

    /// One item, not a copy.
    pub fn get(&self, index: usize) -> Option<Value> {
        lock(&self.0).get(index).cloned()
    }

    /// Adds an item at the end.
    pub fn push(&self, item: Value) {
        lock(&self.0).push(item);
    }

    #[track_caller]
    pub(super) fn set(&self, index: usize, item: Value) {
        lock(&self.0)[index] = item;
    }

    pub(super) fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn surrender(&mut self, orphans: &mut Vec<Value>) {
        if let Some(items) = Arc::get_mut(&mut self.0) {
            orphans.append(&mut lock(items));
        }
    }
}

impl Dict {
    /// The members themselves, not copies, in the order in which they were added.
    pub fn members(&self) -> Vec<(Arc<str>, Value)> {
        let members = lock(&self.0);
        let mut members: Vec<_> = members.iter().collect();
        members.sort_unstable_by_key(|(_, member)| member.position);
        members.into_iter().map(|(name, member)| (name.clone(), member.value.clone())).collect()
    }

    /// One member's value, not a copy.
    pub fn get(&self, name: &str) -> Option<Value> {
        lock(&self.0).get(name).map(|member| member.value.clone())
    }

    /// Adds a member at the end. A name that is already there keeps its position.
    pub fn insert(&self, name: impl Into<Arc<str>>, value: Value) {
        let mut members = lock(&self.0);
        let vacant = Member { position: members.len(), value: Value::Null };
        members.entry(name.into()).or_insert(vacant).value = value;
    }

    pub(super) fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn surrender(&mut self, orphans: &mut Vec<Value>) {
        if let Some(members) = Arc::get_mut(&mut self.0) {
            let members = mem::take(&mut *lock(members));
            orphans.extend(members.into_values().map(|member| member.value));
        }
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        List(Arc::new(Mutex::new(items.into_iter().collect())))
    }
}

impl<Name: Into<Arc<str>>> FromIterator<(Name, Value)> for Dict {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(members: I) -> Self {
        let dict = Dict::default();
        members.into_iter().for_each(|(name, value)| dict.insert(name, value));
        dict
    }
}

impl Drop for List {
    fn drop(&mut self) {
        dismantle(|orphans| self.surrender(orphans));
    }
}

impl Drop for Dict {
    fn drop(&mut self) {
        dismantle(|orphans| self.surrender(orphans));
    }
}

/// Frees a value level by level: the derived drop would recurse as deep as the value goes.
fn dismantle(surrender: impl FnOnce(&mut Vec<Value>)) {
    let mut orphans = Vec::new();
    surrender(&mut orphans);
    while let Some(orphan) = orphans.pop() {
        match orphan {
            Value::List(mut list) => list.surrender(&mut orphans),
            Value::Dict(mut dict) => dict.surrender(&mut orphans),
            _ => {}
        }
    }
}

/// No edit is ever left half done, so a lock that a panic poisoned is still good.
fn lock<T>(node: &Mutex<T>) -> MutexGuard<'_, T> {
    node.lock().unwrap_or_else(PoisonError::into_inner)
}
