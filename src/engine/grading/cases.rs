//! The cases of each law, drawn once for a whole class.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::engine::case::{Case, within};
use crate::engine::law::{Law, Step, laws_of};
use crate::engine::rules::Rules;
use crate::engine::shrink::hash_of;
use crate::engine::strategy::Sampling;
use crate::engine::worker::protocol::Request;
use crate::value::data::Lack;

pub struct DrawnCases<C: Case> {
    pub lacks: Vec<Lack>,
    laws: Vec<(&'static Law<C>, LawCases<C>)>,
}

pub struct LawCases<C> {
    pub requests: Vec<Request<C>>,
    /// How many of the first requests are run however slow the answer is.
    pub required: usize,
}

impl<C: Case> DrawnCases<C> {
    pub fn draw(steps: &[Step<C>], sampling: Sampling, rules: Rules, lacks: &[Lack]) -> Self {
        let draw = |law: &'static Law<C>| {
            let (sweeps, drawn) = match rules {
                _ if law.barred_by.is_some_and(|lack| lacks.contains(&lack)) => Default::default(),
                Rules::V1 => (Vec::new(), law.cases(sampling).collect()),
                Rules::V2 => edges_first(law, sampling),
            };
            let requests = |cases: Vec<C>| {
                cases.into_iter().filter_map(|case| within(case, lacks)).map(Request::new)
            };
            let mut all: Vec<_> = requests(sweeps).collect();
            let required = all.len().max(1);
            all.extend(requests(drawn));
            (law, LawCases { requests: all, required })
        };
        let laws: Vec<_> = laws_of(steps).collect();
        let laws = laws.into_par_iter().with_max_len(1).map(draw).collect();
        DrawnCases { lacks: lacks.to_vec(), laws }
    }

    pub fn cost(&self, law: &Law<C>) -> usize {
        let own = self.laws.iter().filter(|(other, _)| *other == law);
        own.flat_map(|(_, cases)| &cases.requests).map(|request| request.case.cost()).sum()
    }

    pub fn of(&self, law: &Law<C>) -> &LawCases<C> {
        &self.laws.iter().find(|(other, _)| *other == law).expect("every law has its cases").1
    }
}

/// The sweeps, and then the drawn cases. The first half of those are the same for every seed, so the
/// first case to show a fault seldom depends on the seed.
fn edges_first<C: Case>(law: &Law<C>, Sampling { seed, cases }: Sampling) -> (Vec<C>, Vec<C>) {
    let all = law.all_cases();
    let sweeps = all.sweeps();
    let fixed = Sampling { seed: 0, cases: cases.div_ceil(2) };
    let fixed = fixed.draw(all.random.clone(), &format!("{} on every seed", law.name));
    let seeded = Sampling { seed, cases: cases / 2 }.draw(all.random, law.name);
    let mut seen: HashSet<_> = sweeps.iter().map(hash_of).collect();
    (sweeps, fixed.chain(seeded).filter(|case| seen.insert(hash_of(case))).collect())
}
