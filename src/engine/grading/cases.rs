//! The cases of each law, drawn once for a whole class.

use std::time::Duration;

use rayon::prelude::*;

use crate::engine::case::{Case, within};
use crate::engine::law::{Law, Step, laws_of};
use crate::engine::strategy::Sampling;
use crate::engine::worker::protocol::Request;
use crate::value::data::Lack;

/// After this, a law's other cases are left out, and the report says so.
pub const LAW_TIME: Duration = Duration::from_secs(5);
/// When the laws share out a submission's time, this many shares are kept for second looks.
const SPARE_SHARES: usize = 8;
/// While so much is left, a law gets a quarter of `LAW_TIME` however small its share.
const PLENTY_OF_TIME: Duration = Duration::from_secs(30);

pub struct DrawnCases<C: Case> {
    pub lacks: Vec<Lack>,
    laws: Vec<(&'static Law<C>, LawCases<C>)>,
}

pub struct LawCases<C> {
    pub requests: Vec<Request<C>>,
    /// How many of the first requests are run however slow the answer is.
    pub required: usize,
    /// How many ordinary calls they are worth.
    work: usize,
}

impl<C: Case> LawCases<C> {
    /// The same, with each case rewritten.
    pub fn map(&self, rewrite: fn(&C) -> C) -> Self {
        let requests = self.requests.iter().map(|request| Request::new(rewrite(&request.case)));
        LawCases { requests: requests.collect(), ..*self }
    }
}

impl<C: Case> DrawnCases<C> {
    pub fn draw(steps: &[Step<C>], sampling: Sampling, lacks: &[Lack]) -> Self {
        let draw = |law: &'static Law<C>| {
            let (sweeps, drawn) = match law.barred_by.is_some_and(|lack| lacks.contains(&lack)) {
                true => Default::default(),
                false => law.edges_first(sampling),
            };
            let requests = |cases: Vec<C>| {
                cases.into_iter().filter_map(|case| within(case, lacks)).map(Request::new)
            };
            let mut all: Vec<_> = requests(sweeps).collect();
            let required = all.len().max(1);
            all.extend(requests(drawn));
            let work = all.iter().map(|request| request.case.cost()).sum();
            (law, LawCases { requests: all, required, work })
        };
        let laws: Vec<_> = laws_of(steps).collect();
        let laws = laws.into_par_iter().with_max_len(1).map(draw).collect();
        DrawnCases { lacks: lacks.to_vec(), laws }
    }

    /// The law's share of the time that is `left`. A slow answer leaves each later law an equal
    /// share, but a law with much of the work gets more.
    pub fn time_for(&self, law: &Law<C>, left: Duration) -> Duration {
        let from_here = self.laws.iter().skip_while(|(other, _)| *other != law);
        let works = Vec::from_iter(from_here.map(|(_, cases)| cases.work));
        let equal = 1.0 / (works.len() + SPARE_SHARES) as f64;
        let by_work = works[0] as f64 / (1 + 2 * works.iter().sum::<usize>()) as f64;
        let least = if left > PLENTY_OF_TIME { LAW_TIME / 4 } else { Duration::ZERO };
        left.min(LAW_TIME * 10_000).mul_f64(equal.max(by_work)).clamp(least, LAW_TIME)
    }

    pub fn of(&self, law: &Law<C>) -> &LawCases<C> {
        &self.laws.iter().find(|(other, _)| *other == law).expect("every law has its cases").1
    }
}
