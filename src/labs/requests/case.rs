//! The lines of a case's script.

use serde::{Deserialize, Serialize};

use crate::labs::common::calls::{Script, ScriptOp};
use crate::value::data::Data;

pub type Case = Script<Op>;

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

            _ => None,
        }
    }

    pub fn body(&self) -> Option<&Data> {
        match self {
            Op::Canonical { body } | Op::Fingerprint { body } | Op::Execute { body, .. } => {
                Some(body)
            }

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

    pub fn store(&self) -> Option<usize> {
        match self {
            Op::Classify { store, .. }
            | Op::Remember { store, .. }
            | Op::Replay { store, .. }
            | Op::Execute { store, .. }
            | Op::Crowd { store, .. }
            | Op::Put { store, .. }
            | Op::Clear { store }
            | Op::Read { store } => Some(*store),
            _ => None,
        }
    }
}

impl ScriptOp for Op {
    fn call_mut(&mut self) -> Option<&mut usize> {
        match self {
            Op::Again { call } | Op::Edit { call, .. } | Op::Look { call, .. } => Some(call),
            _ => None,
        }
    }

    fn store_mut(&mut self) -> Option<&mut usize> {
        match self {
            Op::Classify { store, .. }
            | Op::Remember { store, .. }
            | Op::Replay { store, .. }
            | Op::Execute { store, .. }
            | Op::Crowd { store, .. }
            | Op::Put { store, .. }
            | Op::Clear { store }
            | Op::Read { store } => Some(store),
            _ => None,
        }
    }
}
