//! The lines of a case's script.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Data;

/// A script. Its stores, numbered from 0, start empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Case {
    pub ops: Vec<Op>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Op {
    ValidKey {
        value: Data,
    },
    Canonical {
        body: Data,
    },
    Fingerprint {
        body: Data,
    },
    ScopedKey {
        #[serde(flatten)]
        scope: Scope,
    },
    /// Classifies the record under `key`, or no record if there is none.
    Classify {
        store: usize,
        key: String,
        digest: String,
    },
    Remember {
        store: usize,
        key: String,
        digest: String,
        response: Data,
    },
    Replay {
        store: usize,
        key: String,
    },
    Execute {
        store: usize,
        #[serde(flatten)]
        scope: Scope,
        body: Data,
        action: Reply,
        /// The action edits the body before it replies.
        edits_body: bool,
    },
    /// An earlier call once more, on the very same body object or, for `remember`, response.
    Again {
        call: usize,
    },
    /// Stores `count` numbered records through the subject, and observes the size of the store.
    Crowd {
        store: usize,
        through: Through,
        count: usize,
    },
    /// Stores a record without the subject's help.
    Put {
        store: usize,
        key: String,
        digest: String,
        response: Data,
    },
    /// Edits every list and dict in something that an earlier call took or gave, if it has one.
    Edit {
        call: usize,
        part: Part,
    },
    /// Observes something that an earlier call took or gave, as it is now.
    Look {
        call: usize,
        part: Part,
    },
    /// Empties a store without the subject's help.
    Clear {
        store: usize,
    },
    /// Observes a whole store.
    Read {
        store: usize,
    },
    /// The rest are the loader's. Its stores are tables.
    FactKey {
        row: Data,
    },
    /// Whether the two rows in this list have one key.
    SameFact {
        rows: Data,
    },
    Load {
        store: usize,
        rows: Data,
        keep: String,
    },
    /// Observes the `event_id` of each row in a table, sorted.
    Kept {
        store: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope {
    pub tenant: Data,
    pub method: String,
    pub path: Data,
    pub key: Data,
}

/// What an action does each time that it runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Returns(Data),
    /// The name of one of Python's built-in exceptions.
    Raises(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Body,
    /// The response given to `remember`, or the action's own object.
    Response,
    Result,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Through {
    Remember,
    Execute,
}

impl Through {
    /// The call that stores a crowd's record number `index`.
    pub fn member(self, store: usize, index: usize) -> Op {
        let (key, response) = (format!("crowd-{index}"), Data::int(index));
        match self {
            Through::Remember => Op::Remember { store, key, digest: "a".to_owned(), response },
            Through::Execute => Op::Execute {
                store,
                scope: Scope::new("a", "POST", "/", &key),
                body: Data::Dict(Vec::new()),
                action: Reply::Returns(response),
                edits_body: false,
            },
        }
    }
}

impl Scope {
    pub fn new(tenant: &str, method: &str, path: &str, key: &str) -> Scope {
        let (tenant, path, key) = (Data::text(tenant), Data::text(path), Data::text(key));
        Scope { tenant, method: method.to_owned(), path, key }
    }
}

impl Op {
    /// The step whose function this calls, if it names one.
    pub fn step(&self) -> Option<u8> {
        match self {
            Op::ValidKey { .. } => Some(1),
            Op::Canonical { .. } => Some(2),
            Op::Fingerprint { .. } => Some(3),
            Op::ScopedKey { .. } => Some(4),
            Op::Classify { .. } => Some(5),
            Op::Remember { .. } | Op::Crowd { through: Through::Remember, .. } => Some(6),
            Op::Replay { .. } => Some(7),
            Op::Execute { .. } | Op::Crowd { through: Through::Execute, .. } => Some(8),
            Op::FactKey { .. } | Op::SameFact { .. } => Some(9),
            Op::Load { .. } | Op::Kept { .. } => Some(10),
            _ => None,
        }
    }

    pub fn body(&self) -> Option<&Data> {
        match self {
            Op::Canonical { body } | Op::Fingerprint { body } | Op::Execute { body, .. } => {
                Some(body)
            }
            Op::FactKey { row: rows } | Op::SameFact { rows } | Op::Load { rows, .. } => Some(rows),
            _ => None,
        }
    }

    pub fn response(&self) -> Option<&Data> {
        match self {
            Op::Remember { response, .. }
            | Op::Put { response, .. }
            | Op::Execute { action: Reply::Returns(response), .. } => Some(response),
            _ => None,
        }
    }

    /// The object that an `again` of this op passes once more.
    pub fn reused(&self) -> Part {
        if matches!(self, Op::Remember { .. }) { Part::Response } else { Part::Body }
    }

    /// The earlier op that this one refers to.
    pub fn call_mut(&mut self) -> Option<&mut usize> {
        match self {
            Op::Again { call } | Op::Edit { call, .. } | Op::Look { call, .. } => Some(call),
            _ => None,
        }
    }

    pub fn store(&self) -> Option<usize> {
        match self {
            Op::Classify { store, .. }
            | Op::Remember { store, .. }
            | Op::Replay { store, .. }
            | Op::Execute { store, .. }
            | Op::Crowd { store, .. }
            | Op::Put { store, .. }
            | Op::Clear { store }
            | Op::Read { store }
            | Op::Load { store, .. }
            | Op::Kept { store } => Some(*store),
            _ => None,
        }
    }

    pub fn store_mut(&mut self) -> Option<&mut usize> {
        match self {
            Op::Classify { store, .. }
            | Op::Remember { store, .. }
            | Op::Replay { store, .. }
            | Op::Execute { store, .. }
            | Op::Crowd { store, .. }
            | Op::Put { store, .. }
            | Op::Clear { store }
            | Op::Read { store }
            | Op::Load { store, .. }
            | Op::Kept { store } => Some(store),
            _ => None,
        }
    }
}

impl Case {
    /// This script without the ops that `unwanted` picks, nor those that refer to them.
    pub fn without(&self, unwanted: impl Fn(usize, &Op) -> bool) -> Case {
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
        Case { ops }
    }

    /// The scripts that this one falls into, which share no store and no object.
    pub fn parts(&self) -> Vec<Case> {
        let (mut parts, mut of_store) = (Vec::<Case>::new(), BTreeMap::new());
        let mut moved_to: Vec<(usize, usize)> = Vec::new();
        for mut op in self.ops.iter().cloned() {
            let mut part = parts.len();
            if let Some(store) = op.store_mut() {
                part = *of_store.entry(std::mem::take(store)).or_insert(part);
            } else if let Some(call) = op.call_mut() {
                (part, *call) = moved_to[*call];
            }
            parts.resize_with(parts.len().max(part + 1), Case::default);
            moved_to.push((part, parts[part].ops.len()));
            parts[part].ops.push(op);
        }
        parts
    }

    /// One script that runs `cases` in turn, each on stores of its own.
    pub fn joined(cases: impl IntoIterator<Item = Case>) -> Case {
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
        Case { ops }
    }
}

impl FromIterator<Op> for Case {
    fn from_iter<I: IntoIterator<Item = Op>>(ops: I) -> Self {
        Case { ops: ops.into_iter().collect() }
    }
}

impl<const N: usize> From<[Op; N]> for Case {
    fn from(ops: [Op; N]) -> Self {
        Case { ops: ops.into() }
    }
}
