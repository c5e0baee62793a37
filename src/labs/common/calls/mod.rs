//! A case that is a script of calls, and what a subject reports of each.

mod observation;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use observation::{Observation, Outcome};

/// Its stores, numbered from 0, start empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Script<O> {
    pub ops: Vec<O>,
}

/// One line of a script.
pub trait ScriptOp: Clone {
    /// The store that it works on.
    fn store_mut(&mut self) -> Option<&mut usize>;

    /// The earlier op that it refers to.
    fn call_mut(&mut self) -> Option<&mut usize> {
        None
    }
}

impl<O: ScriptOp> Script<O> {
    /// This script without the ops that `unwanted` picks, nor those that refer to them.
    pub fn without(&self, unwanted: impl Fn(usize, &O) -> bool) -> Self {
        let mut ops = Vec::new();
        let mut moved_to = vec![None; self.ops.len()];
        for (index, op) in self.ops.iter().enumerate().filter(|(index, op)| !unwanted(*index, op)) {
            let mut op = op.clone();
            if let Some(call) = op.call_mut() {
                let Some(&Some(moved)) = moved_to.get(*call) else { continue };
                *call = moved;
            }
            moved_to[index] = Some(ops.len());
            ops.push(op);
        }
        Self { ops }
    }

    /// The scripts that this one falls into, which share no store and no object.
    pub fn split(&self) -> Vec<Self> {
        let (mut parts, mut of_store) = (Vec::<Self>::new(), BTreeMap::new());
        let mut moved_to: Vec<(usize, usize)> = Vec::new();
        for mut op in self.ops.iter().cloned() {
            let mut part = parts.len();
            if let Some(store) = op.store_mut() {
                part = *of_store.entry(std::mem::take(store)).or_insert(part);
            } else if let Some(call) = op.call_mut() {
                (part, *call) = moved_to[*call];
            }
            parts.resize_with(parts.len().max(part + 1), || Self::from([]));
            moved_to.push((part, parts[part].ops.len()));
            parts[part].ops.push(op);
        }
        parts
    }

    /// One script that runs `cases` in turn, each on stores of its own.
    pub fn concat(cases: impl IntoIterator<Item = Self>) -> Self {
        let (mut ops, mut stores) = (Vec::new(), 0);
        for case in cases {
            let (first_op, first_store) = (ops.len(), stores);
            for mut op in case.ops {
                if let Some(call) = op.call_mut() {
                    *call += first_op;
                }
                if let Some(store) = op.store_mut() {
                    *store += first_store;
                    stores = stores.max(*store + 1);
                }
                ops.push(op);
            }
        }
        Self { ops }
    }
}

impl<O> FromIterator<O> for Script<O> {
    fn from_iter<I: IntoIterator<Item = O>>(ops: I) -> Self {
        Self { ops: ops.into_iter().collect() }
    }
}

impl<O, const N: usize> From<[O; N]> for Script<O> {
    fn from(ops: [O; N]) -> Self {
        Self { ops: ops.into() }
    }
}
