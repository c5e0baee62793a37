//! The strategy that draws a step's scripts, from its types, its examples and its constants.
//!
//! Each script first draws a *style*, such as "short lists of small numbers, often repeated". Values that
//! are all drawn alike rarely satisfy a condition or meet an edge together, and values in one style often do.

mod numbers;
mod scripts;
mod text;
mod values;

use proptest::prelude::*;
use proptest::test_runner::TestRng;

use super::call::Call;
use super::interface::Interface;
use super::reading::Constants;
use super::script::Script;
use super::value::Value;

/// What a step's scripts are drawn from.
#[derive(Clone)]
pub struct Sources {
    pub interface: &'static Interface,
    pub step: u8,
    pub constants: &'static Constants,
    /// Calls that the examples make, though their arguments may not fit their types.
    pub seeds: Vec<Vec<Call>>,
    /// Results of the other steps, which this one may be meant to take.
    pub library: Vec<Value>,
    /// Scripts of any step, whose last call is known to give an object.
    pub recipes: Vec<Vec<Call>>,
    /// Scripts to vary, grouped by what the reference did on them.
    pub parents: Vec<Vec<Script>>,
    /// The indices of the groups that are varied most, if any are.
    pub favourites: Vec<usize>,
    /// Large numbers have stalled the reference, so no more are drawn.
    pub is_tame: bool,
}

pub fn scripts(sources: Sources) -> BoxedStrategy<Vec<Call>> {
    Just(()).prop_perturb(move |(), rng| Draw::new(rng, &sources).script()).boxed()
}

/// One script, as it is being drawn.
struct Draw<'a> {
    rng: TestRng,
    sources: &'a Sources,
    style: Style,
    calls: Vec<Call>,
    /// The values so far, and those inside them.
    seen: Vec<Value>,
    /// The lengths drawn so far, each with its depth.
    lengths: Vec<(usize, usize)>,
    /// The examples of the parameter that is being drawn, and the values inside them.
    examples: Vec<&'a Value>,
    /// Gives that parameter habits of its own within the style.
    habit: u64,
    depth: usize,
}

#[derive(Clone, Copy)]
struct Style {
    longest: usize,
    /// In percent: how often an earlier value comes again, and an earlier length, and an example.
    reuse: usize,
    same_length: usize,
    from_examples: usize,
    /// From this, choices are made that stay the same throughout a script.
    salt: u64,
    /// Whether all parameters share their habits.
    is_uniform: bool,
    /// If set, there are only so many numbers and names, which therefore meet often.
    world: Option<usize>,
}

impl<'a> Draw<'a> {
    fn new(mut rng: TestRng, sources: &'a Sources) -> Self {
        let mut pick = |table: &[usize]| table[rng.random_range(0..table.len())];
        let style = Style {
            longest: pick(&[2, 3, 3, 4, 5, 6, 7, 8, 10, 12]),
            reuse: pick(&[0, 0, 10, 25, 25, 50, 90]),
            same_length: pick(&[0, 0, 30, 100]),
            from_examples: pick(&[0, 0, 15, 30, 70]),
            is_uniform: pick(&[0, 1]) == 0,
            world: Some(pick(&[0, 0, 0, 0, 0, 0, 0, 0, 2, 3, 4, 6])).filter(|size| *size > 0),
            salt: rng.random(),
        };
        let style = if style.world.is_some() {
            Style { longest: style.longest.max(6), reuse: 0, from_examples: 0, ..style }
        } else {
            style
        };
        let (calls, seen, lengths, examples) = Default::default();
        Draw { rng, sources, style, calls, seen, lengths, examples, habit: style.salt, depth: 0 }
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    /// 0 if `bound` is.
    fn below(&mut self, bound: usize) -> usize {
        self.rng.random_range(0..bound.max(1))
    }

    fn between(&mut self, least: i64, most: i64) -> i64 {
        self.rng.random_range(least..=most.max(least))
    }

    fn pick<T: Clone>(&mut self, table: &[T]) -> Option<T> {
        table.get(self.below(table.len())).cloned()
    }

    fn one_of<T: Copy, const N: usize>(&mut self, table: [T; N]) -> T {
        table[self.below(N)]
    }

    /// A number below `bound` that is the same whenever this parameter is asked about this `topic`.
    fn habit(&self, topic: &str, bound: usize) -> usize {
        (crate::engine::shrink::hash_of(&(self.habit, topic)) % bound.max(1) as u64) as usize
    }

    fn remember(&mut self, value: &Value) {
        self.seen.extend(value.parts().into_iter().take(40).cloned());
    }
}
