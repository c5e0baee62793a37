//! Values that a language does not have, and so is not judged on.

use serde::{Deserialize, Serialize};

use super::{Case, Data, Op};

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
    fn bars(self, op: &Op) -> bool {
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

impl Case {
    pub fn is_barred(&self, lacks: &[Lack]) -> bool {
        lacks.iter().any(|lack| self.ops.iter().any(|op| lack.bars(op)))
    }

    /// As much of this case as a language with these `lacks` can hold.
    pub fn within(self, lacks: &[Lack]) -> Option<Case> {
        if !self.is_barred(lacks) {
            return Some(self);
        }
        let case = Case::joined(self.parts().into_iter().filter(|part| !part.is_barred(lacks)));
        case.ops.iter().any(|op| op.step().is_some()).then_some(case)
    }
}
