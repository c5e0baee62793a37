//! Turns a suspicion into a small witness that fails again in a new process.

use std::time::{Duration, Instant};

use super::bench::{Bench, has_died};
use super::blame::{Blame, blames};
use crate::case::{Case, Lack, Observation};
use crate::hunt::Finding;
use crate::law::Law;
use crate::law::review::Review;
use crate::subject::Subject;

/// Past either, the smallest case so far has to do. Only a slow or dying subject gets there.
const SHRINK_TIME: Duration = Duration::from_secs(10);
const SHRINK_DEATHS: usize = 8;

pub struct Prover<'a, 'b> {
    pub bench: &'a mut Bench<'b>,
    pub lacks: &'a [Lack],
    /// A function that is not there has nobody to blame.
    pub is_missing: bool,
}

impl Prover<'_, '_> {
    /// Takes the flaws that are not `step`'s own out of `review`, and gives their blames.
    pub fn excuse(&mut self, step: u8, case: &Case, review: &mut Review) -> Vec<Blame> {
        if review.flaws.is_empty() || self.is_missing {
            return Vec::new();
        }
        let mut blames = blames(step, case, review, self.bench);
        let mut each = blames.iter();
        review.flaws.retain(|_| matches!(each.next(), Some(Blame::Own)));
        blames.retain(|blame| !matches!(blame, Blame::Own));
        blames
    }

    pub fn own_finding(
        &mut self,
        law: &'static Law,
        case: &Case,
        trace: Vec<Observation>,
    ) -> Option<Finding> {
        let mut review = Review::of(case, |_| trace)?;
        review.deviations().find(|seen| law.claims(*seen))?;
        self.excuse(law.step, case, &mut review);
        Finding::within(law, case, &review, self.bench)
    }

    /// Tries the quick way first, and takes more care each time that the result does not stand.
    pub fn prove(&mut self, suspect: &Finding) -> Option<Finding> {
        let law = suspect.law;
        let quick = self.shrunk(suspect, |prover, case| Finding::of(law, case, prover.bench));
        self.confirm(&quick).or_else(|| {
            let confirmed = self.confirm(suspect)?;
            let was_stateful = std::mem::replace(&mut self.bench.is_stateful, true);
            let careful = |prover: &mut Self| {
                let small = prover.shrunk(&confirmed, |prover, case| {
                    crate::law::model::expect(case)?;
                    let trace = prover.bench.observe(case);
                    prover.own_finding(law, case, trace)
                });
                prover.confirm(&small)
            };
            let proven = careful(self).or_else(|| {
                self.bench.worker.distrust_resets();
                careful(self)
            });
            self.bench.is_stateful = was_stateful;
            Some(proven.unwrap_or(confirmed))
        })
    }

    fn confirm(&mut self, suspect: &Finding) -> Option<Finding> {
        let trace = self.bench.anew(&suspect.case);
        let was_stateful = std::mem::replace(&mut self.bench.is_stateful, true);
        let confirmed = self.own_finding(suspect.law, &suspect.case, trace);
        self.bench.is_stateful = was_stateful;
        confirmed
    }

    fn shrunk(
        &mut self,
        suspect: &Finding,
        mut find: impl FnMut(&mut Self, &Case) -> Option<Finding>,
    ) -> Finding {
        let (started, deaths) = (Instant::now(), self.bench.worker.deaths);
        let was_hasty = self.bench.is_hasty;
        self.bench.is_hasty |= has_died(&suspect.trace);
        let small = suspect.clone().shrunk(|case| {
            let is_spent = started.elapsed() > SHRINK_TIME
                || self.bench.worker.deaths >= deaths + SHRINK_DEATHS;
            (!is_spent && !case.ops.is_empty() && !case.is_barred(self.lacks))
                .then(|| find(self, case))?
        });
        self.bench.is_hasty = was_hasty;
        small
    }
}
