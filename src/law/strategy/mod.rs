//! Proptest strategies for the parts of a case.
//!
//! Each mixes random values with a table of the contract's edges. A `sweep` tries a whole table in
//! one case, so that finding a fault at an edge does not hang on the seed.

pub mod event;
pub mod request;
pub mod text;
pub mod value;

use std::cell::Cell;
use std::fmt::Debug;

use proptest::prelude::*;
use proptest::strategy::NewTree;
use proptest::test_runner::TestRunner;

use crate::case::{Case, Op};

/// Like `prop_oneof!`, with weights.
macro_rules! one_of {
    ($($weight:expr => $strategy:expr),+ $(,)?) => {
        $crate::law::strategy::OneOf(vec![$(($weight, $strategy.boxed())),+]).boxed()
    };
}
pub(crate) use one_of;

/// Proptest's own union forks the runner for each branch that it might shrink to. Cases are shrunk
/// as data, so that work would be wasted.
#[derive(Debug)]
pub struct OneOf<T>(pub Vec<(u32, BoxedStrategy<T>)>);

impl<T: Debug> Strategy for OneOf<T> {
    type Tree = <BoxedStrategy<T> as Strategy>::Tree;
    type Value = T;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let total: u32 = self.0.iter().map(|(weight, _)| weight).sum();
        let mut ticket = runner.rng().random_range(0..total);
        for (weight, strategy) in &self.0 {
            match ticket.checked_sub(*weight) {
                Some(rest) => ticket = rest,
                None => return strategy.new_tree(runner),
            }
        }
        unreachable!("the ticket is below the total")
    }
}

/// One entry of a table.
pub fn pick<T: Clone + Debug + 'static>(table: impl IntoIterator<Item = T>) -> BoxedStrategy<T> {
    let table: Vec<T> = table.into_iter().collect();
    (0..table.len()).prop_map(move |index| table[index].clone()).boxed()
}

/// A case of one op.
pub fn single<T: Debug>(
    inputs: impl Strategy<Value = T> + 'static,
    op: impl Fn(T) -> Op + 'static,
) -> BoxedStrategy<Case> {
    inputs.prop_map(move |input| Case::from([op(input)])).boxed()
}

/// Cases made from drawn inputs. At each draw, until it has come up, there is one chance in five of
/// a case made from every entry of `table` in turn.
pub fn with_sweep<T: Debug + 'static, C: Into<Case>>(
    inputs: impl Strategy<Value = T> + 'static,
    table: impl IntoIterator<Item = T> + 'static,
    case: impl Fn(T) -> C + 'static,
) -> BoxedStrategy<Case> {
    let unswept = Cell::new(Some(table));
    (inputs, proptest::bool::weighted(0.2))
        .prop_map(move |(input, sweeps)| match sweeps.then(|| unswept.take()).flatten() {
            Some(table) => Case::joined(table.into_iter().map(|entry| case(entry).into())),
            None => case(input).into(),
        })
        .boxed()
}
