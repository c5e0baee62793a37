//! The lines that a worker and its parent exchange. `docs/protocol.md` is the specification.

use serde::{Deserialize, Serialize};

use crate::case::{Case, Data, Op, Raised};

pub const VERSION: u32 = 1;
pub const RESET: &[u8] = b"{\"reset\":true}\n";

#[derive(Deserialize)]
pub struct Hello {
    pub protocol: u32,
    #[serde(default)]
    pub cannot_hold: Vec<Lack>,
    #[serde(default)]
    pub can_reset: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Load {
    Loaded {
        #[serde(default)]
        missing: Vec<String>,
        #[serde(default)]
        notes: Vec<String>,
    },
    LoadFailed(Raised),
}

/// A kind of value that a worker's language does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lack {
    BigIntegers,
    UnsafeIntegers,
    WholeFloats,
    NonFiniteFloats,
    OtherTypes,
    Cycles,
    NonTextArguments,
}

impl Lack {
    pub fn bars(self, op: &Op) -> bool {
        let texts = match op {
            Op::ValidKey { value } => vec![value],
            Op::ScopedKey { scope } | Op::Execute { scope, .. } => {
                vec![&scope.tenant, &scope.path, &scope.key]
            }
            _ => Vec::new(),
        };
        let is_barred = |data: &Data| match (self, data) {
            (Lack::BigIntegers, Data::Int(digits)) => digits.parse::<i64>().is_err(),
            (Lack::UnsafeIntegers, Data::Int(digits)) => {
                !digits.parse::<i64>().is_ok_and(|number| number.unsigned_abs() < 1 << 53)
            }
            (Lack::WholeFloats, Data::Float(number)) => number.get().fract() == 0.0,
            (Lack::NonFiniteFloats, Data::Float(number)) => !number.get().is_finite(),
            (Lack::OtherTypes, Data::Other(_)) | (Lack::Cycles, Data::Cycle(_)) => true,
            _ => false,
        };
        (self == Lack::NonTextArguments && texts.iter().any(|text| text.as_str().is_none()))
            || texts
                .into_iter()
                .chain(op.body())
                .chain(op.response())
                .any(|data| data.any(&is_barred))
    }
}

pub fn request(case: &Case, stream: bool) -> Vec<u8> {
    #[derive(Serialize)]
    struct Request<'a> {
        ops: &'a Case,
        stream: bool,
    }

    let mut line = serde_json::to_vec(&Request { ops: case, stream }).expect("a case is JSON");
    line.push(b'\n');
    line
}
