//! Draws cases from proptest strategies, the same ones for the same seed.

use std::cell::{Cell, LazyCell};
use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;
use std::rc::Rc;

use proptest::prelude::*;
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use sha2::{Digest, Sha256};

use super::case::Case;
use super::shrink::hash_of;

/// Which cases a search draws.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub seed: u64,
    /// For each law.
    pub cases: u32,
}

impl Default for Sampling {
    fn default() -> Self {
        Sampling { seed: 1, cases: 256 }
    }
}

impl Sampling {
    pub const MOST_CASES: u32 = 100_000;

    /// The distinct values among those drawn. They depend on the seed and the name alone.
    pub fn draw<T: Hash + Debug>(
        self,
        strategy: BoxedStrategy<T>,
        name: &str,
    ) -> impl Iterator<Item = T> + use<T> {
        let seed = self.seed.to_le_bytes();
        let entropy = Sha256::new().chain_update(seed).chain_update(name).finalize();
        let rng = TestRng::from_seed(RngAlgorithm::XorShift, &entropy[..16]);
        // The default reads PROPTEST_* variables. Only this one bears on drawing a value.
        let config = Config { max_local_rejects: u32::MAX, ..Config::default() };
        let (mut runner, mut seen) = (TestRunner::new_with_rng(config, rng), HashSet::new());
        (0..self.cases)
            .map(move |_| strategy.new_tree(&mut runner).expect("no strategy rejects").current())
            .filter(move |case| seen.insert(hash_of(case)))
    }
}

/// Like `prop_oneof!`, with weights.
macro_rules! one_of {
    ($($weight:expr => $strategy:expr),+ $(,)?) => {
        $crate::engine::strategy::OneOf(vec![$(($weight, $strategy.boxed())),+]).boxed()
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

/// A *sweep*: one case that tries every entry of a table of edges. It is built when first needed.
type Sweep<C> = Rc<LazyCell<C, Box<dyn FnOnce() -> C>>>;

/// Where a law's cases come from.
pub struct Cases<C> {
    /// It may also give each sweep, once.
    pub random: BoxedStrategy<C>,
    sweeps: Vec<Sweep<C>>,
}

impl<C: Case> Cases<C> {
    pub fn mix(choices: Vec<(u32, Cases<C>)>) -> Cases<C> {
        let sweeps = choices.iter().flat_map(|(_, cases)| cases.sweeps.clone()).collect();
        let random = choices.into_iter().map(|(weight, cases)| (weight, cases.random));
        Cases { random: OneOf(random.collect()).boxed(), sweeps }
    }

    pub fn sweeps(&self) -> Vec<C> {
        self.sweeps.iter().map(|sweep| C::clone(sweep)).collect()
    }
}

impl<C: Debug, S: Strategy<Value = C> + 'static> From<S> for Cases<C> {
    fn from(random: S) -> Cases<C> {
        Cases { random: random.boxed(), sweeps: Vec::new() }
    }
}

/// Like `one_of!`, for cases. It keeps the sweeps of every branch.
macro_rules! mix {
    ($($weight:expr => $cases:expr),+ $(,)?) => {
        $crate::engine::strategy::Cases::mix(vec![$(($weight, $cases.into())),+])
    };
}
pub(crate) use mix;

/// Cases made from drawn inputs, and a sweep of `table`, since random inputs rarely hit an edge.
/// Until the sweep has come up, each draw has one chance in five of giving it.
pub fn with_sweep<T: Debug + 'static, C: Case, Made: Into<C>>(
    inputs: impl Strategy<Value = T> + 'static,
    table: impl IntoIterator<Item = T> + 'static,
    case: impl Fn(T) -> Made + 'static,
) -> Cases<C> {
    let case = Rc::new(move |input| case(input).into());
    let of_entry = case.clone();
    let sweep: Sweep<C> = Rc::new(LazyCell::new(Box::new(move || {
        C::joined(table.into_iter().map(&*of_entry).collect())
            .expect("a lab that sweeps can join its cases")
    })));
    let undrawn = Cell::new(Some(sweep.clone()));
    let draw = move |(input, sweeps): (T, bool)| match sweeps.then(|| undrawn.take()).flatten() {
        Some(sweep) => C::clone(&sweep),
        None => case(input),
    };
    let random = (inputs, proptest::bool::weighted(0.2)).prop_map(draw).boxed();
    Cases { random, sweeps: vec![sweep] }
}
