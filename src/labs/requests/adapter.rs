//! Joins this lab's cases, model and wording to the engine.

use super::case::{Case, Op};
use super::compare::{self, DeviationKind};
use super::interface::Lab;
use super::model::{self, Expectation};
use super::subject::observations;
use super::wording::{contrast, input};
use crate::engine::case::{self, Deviations, Focus, Subject};
use crate::labs::common::calls::Observation;
use crate::value::data::Lack;

/// This many of a crowd's calls cost as much as one op, since they are small and stay in the worker.
const CROWD_CALLS_PER_OP: usize = 25;
const SMALLER_CROWDS: [usize; 3] = [1_100, 130, 10];

/// A Rust implementation, made for each case by the function inside.
pub struct InProcess<F>(pub F);

impl<L: Lab, F: FnMut() -> L> Subject<Case> for InProcess<F> {
    fn observe(&mut self, case: &Case) -> Vec<Observation> {
        observations(&self.0(), case).collect()
    }
}

impl case::Case for Case {
    type Observation = Observation;
    type Expected = Vec<Expectation>;
    type Kind = DeviationKind;

    fn observations(&self) -> usize {
        self.ops.len()
    }

    fn expected(&self) -> Option<Vec<Expectation>> {
        model::expect(self)
    }

    fn compare(expected: &Vec<Expectation>, trace: &[Observation]) -> Deviations<DeviationKind> {
        compare::deviations(expected, trace)
    }

    fn describe(&self) -> String {
        input::describe(self)
    }

    fn contrast(
        expected: &Vec<Expectation>,
        trace: &[Observation],
        focus: Focus<DeviationKind>,
    ) -> [String; 2] {
        contrast::contrast(expected, trace, focus)
    }

    fn up_to(&self, index: usize) -> Case {
        Case { ops: self.ops[..=index].to_vec() }
    }

    fn calls_the_answer(&self) -> bool {
        self.ops.iter().any(|op| op.step().is_some())
    }

    fn cost(&self) -> usize {
        let cost =
            |op: &Op| if let Op::Crowd { count, .. } = op { count / CROWD_CALLS_PER_OP } else { 1 };
        self.ops.iter().map(cost).sum()
    }

    fn lighter(&self) -> Vec<Case> {
        let thinned = |fewer: usize| {
            let mut case = self.clone();
            let mut crowds = case.ops.iter_mut();
            *crowds.find_map(|op| {
                if let Op::Crowd { count, .. } = op { Some(count) } else { None }
            })? = fewer;
            Some(case)
        };
        SMALLER_CROWDS.into_iter().map_while(thinned).collect()
    }

    fn parts(&self) -> Vec<Case> {
        self.split()
    }

    fn joined(cases: Vec<Case>) -> Option<Case> {
        Some(Case::concat(cases))
    }

    fn needs(&self, lack: Lack) -> bool {
        self.ops.iter().any(|op| {
            let texts = match op {
                Op::ValidKey { value } => vec![value],
                Op::ScopedKey { scope } | Op::Execute { scope, .. } => {
                    vec![&scope.tenant, &scope.path, &scope.key]
                }
                _ => Vec::new(),
            };
            (lack == Lack::NonTextArguments && texts.iter().any(|text| text.as_str().is_none()))
                || texts
                    .into_iter()
                    .chain(op.body())
                    .chain(op.response())
                    .any(|data| lack.bars(data))
        })
    }
}
