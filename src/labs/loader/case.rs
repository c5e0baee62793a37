//! The lines of a case's script. Its stores are tables.

use serde::{Deserialize, Serialize};

use crate::labs::common::calls::{Script, ScriptOp};
use crate::value::data::Data;

pub type Case = Script<Op>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Op {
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
        /// The call is `load(rows)`, and the store is a freshly loaded answer.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        rows_only: bool,
    },
    /// Observes the `event_id` of each row in a table, sorted.
    Kept {
        store: usize,
    },
}

impl Op {
    pub fn step(&self) -> u8 {
        if self.store().is_some() { 2 } else { 1 }
    }

    pub fn store(&self) -> Option<usize> {
        if let Op::Load { store, .. } | Op::Kept { store } = self { Some(*store) } else { None }
    }
}

impl ScriptOp for Op {
    fn store_mut(&mut self) -> Option<&mut usize> {
        if let Op::Load { store, .. } | Op::Kept { store } = self { Some(store) } else { None }
    }
}
