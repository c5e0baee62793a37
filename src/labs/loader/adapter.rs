//! Joins this lab's cases, model and wording to the engine.

use super::case::{Case, Op};
use super::{compare, model, wording};
use crate::engine::case::{self, Deviations, Focus};
use crate::labs::common::calls::Observation;
use crate::labs::common::wording::{one_line, outcome, show};
use crate::value::data::{Data, Lack};

impl case::Case for Case {
    type Observation = Observation;
    type Expected = Vec<(u8, Data)>;
    type Kind = ();

    fn observations(&self) -> usize {
        self.ops.len()
    }

    fn expected(&self) -> Option<Self::Expected> {
        model::expect(self)
    }

    fn compare(expected: &Self::Expected, trace: &[Observation]) -> Deviations<()> {
        compare::deviations(expected, trace)
    }

    fn describe(&self) -> String {
        one_line(self, wording::describe)
    }

    fn contrast(expected: &Self::Expected, trace: &[Observation], focus: Focus<()>) -> [String; 2] {
        let index =
            if let Focus::Deviation(deviation) = focus { deviation.index } else { trace.len() - 1 };
        [show(&expected[index].1), outcome(&trace[index])]
    }

    fn up_to(&self, index: usize) -> Case {
        Case { ops: self.ops[..=index].to_vec() }
    }

    fn parts(&self) -> Vec<Case> {
        self.split()
    }

    fn joined(cases: Vec<Case>) -> Option<Case> {
        Some(Case::concat(cases))
    }

    fn adapted(self, lacks: &[Lack]) -> Case {
        let without_table = |op| match op {
            Op::Kept { .. } => None,
            Op::Load { store, rows, .. } => {
                Some(Op::Load { store, rows, keep: model::KEEPS[0].to_owned(), rows_only: true })
            }
            other => Some(other),
        };
        match lacks.contains(&Lack::Tables) {
            true => self.ops.into_iter().filter_map(without_table).collect(),
            false => self,
        }
    }
}
