//! Values that a language does not have, and so is not judged on.

use serde::{Deserialize, Serialize};

use super::Data;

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
    /// The answer keeps its rows to itself, and takes no table.
    Tables,
}

impl Lack {
    /// Whether `data` holds such a value anywhere.
    pub fn bars(self, data: &Data) -> bool {
        data.any(&|part| match (self, part) {
            (Lack::BigIntegers, Data::Int(digits)) => digits.parse::<i64>().is_err(),
            (Lack::UnsafeIntegers, Data::Int(digits)) => {
                !digits.parse::<i64>().is_ok_and(|number| number.unsigned_abs() < 1 << 53)
            }
            (Lack::WholeFloats, Data::Float(number)) => number.get().fract() == 0.0,
            (Lack::NonFiniteFloats, Data::Float(number)) => !number.get().is_finite(),
            (Lack::OtherTypes, Data::Other(_)) | (Lack::Cycles, Data::Cycle(_)) => true,
            _ => false,
        })
    }
}
