//! Sets what a subject did beside what the model expects, and lists where they part.

use super::case::{Case, Op};
use crate::engine::case::{Deviation, Deviations};
use crate::labs::common::calls::Observation;
use crate::value::data::Data;

pub type DeviationRef<'a> = crate::engine::comparison::DeviationRef<'a, Case>;

pub fn deviations(expected: &[(u8, Data)], trace: &[Observation]) -> Deviations<()> {
    let mut found = Vec::new();
    for (index, ((step, wanted), observed)) in expected.iter().zip(trace).enumerate() {
        let is_right = observed.returned().is_some_and(|returned| wanted.means_the_same(returned));
        if is_right && observed.runs == 0 {
            continue;
        }
        found.push(Deviation { index, step: Some(*step), kind: (), leniency: None });
        // After a load that went wrong, nobody knows what the table holds.
        if observed.has_died() || *step == 2 {
            return Deviations { found, is_cut_short: index + 1 < expected.len() };
        }
    }
    Deviations { found, is_cut_short: false }
}

/// What a law looks at to decide whether a deviation is its own.
impl<'a> DeviationRef<'a> {
    pub fn op(self) -> &'a Op {
        &self.comparison.case.ops[self.deviation.index]
    }

    /// The ops up to and including this one.
    pub fn ops(self) -> &'a [Op] {
        &self.comparison.case.ops[..=self.deviation.index]
    }

    pub fn expected(self) -> &'a Data {
        &self.comparison.expected[self.deviation.index].1
    }
}
