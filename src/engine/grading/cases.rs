//! The cases of each law, drawn once for a whole class.

use rayon::prelude::*;

use crate::engine::case::{Case, within};
use crate::engine::law::{Law, Step, laws_of};
use crate::engine::strategy::Sampling;
use crate::engine::worker::protocol::Request;
use crate::value::data::Lack;

pub struct DrawnCases<C: Case> {
    pub lacks: Vec<Lack>,
    laws: Vec<(&'static Law<C>, Vec<Request<C>>)>,
}

impl<C: Case> DrawnCases<C> {
    pub fn draw(steps: &[Step<C>], sampling: Sampling, lacks: &[Lack]) -> Self {
        let requests = |law: &'static Law<C>| {
            let cases = law.cases(sampling).filter_map(|case| within(case, lacks));
            (law, cases.map(Request::new).collect())
        };
        let laws: Vec<_> = laws_of(steps).collect();
        let laws = laws.into_par_iter().with_max_len(1).map(requests).collect();
        DrawnCases { lacks: lacks.to_vec(), laws }
    }

    pub fn of(&self, law: &Law<C>) -> &[Request<C>] {
        self.laws.iter().find(|(other, _)| *other == law).map_or(&[], |(_, requests)| requests)
    }
}
