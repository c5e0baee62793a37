//! Runs laws on a subject, and shrinks what breaks them.

#[cfg(feature = "cli")]
pub mod evidence;
mod finding;
#[cfg(feature = "cli")]
pub mod kill;
mod shrink;
#[cfg(feature = "cli")]
pub mod witness;

pub use finding::Finding;

use crate::case::Case;
use crate::law::review::Review;
use crate::law::{Law, Lesson};
use crate::subject::Subject;

/// Which cases a search draws.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub seed: u64,
    /// For each law.
    pub cases: u32,
}

impl Default for Draw {
    fn default() -> Self {
        Draw { seed: 1, cases: 256 }
    }
}

impl Draw {
    #[cfg(feature = "cli")]
    pub const MOST_CASES: u32 = 100_000;

    pub fn of(self, law: &Law) -> impl Iterator<Item = Case> + use<> {
        law.cases(self.seed, self.cases)
    }
}

/// Tries `law`'s cases until one shows any deviation at all. Gives how many it ran, and that one.
pub fn check(
    law: &'static Law,
    cases: impl IntoIterator<Item = Case>,
    subject: &mut dyn Subject,
) -> (usize, Option<Finding>) {
    let mut ran = 0;
    let found = cases.into_iter().find_map(|case| {
        let review = Review::of(&case, |case| subject.observe(case))?;
        ran += 1;
        any_finding(law, &case, &review, subject)
    });
    (ran, found.map(|found| shrunk(found, subject)))
}

/// A case made for one law can show a fault that is another's, and that must not be lost.
pub fn any_finding(
    drawn_for: &'static Law,
    case: &Case,
    review: &Review,
    subject: &mut dyn Subject,
) -> Option<Finding> {
    review.flaws.first()?;
    let others = Lesson::of(drawn_for.step).laws().filter(|other| other.takes_referrals());
    let (kin, strangers): (Vec<_>, Vec<_>) = others.partition(|other| other.step == drawn_for.step);
    let mut laws = [drawn_for].into_iter().chain(kin).chain(strangers);
    laws.find_map(|law| Finding::within(law, case, review, subject))
}

pub fn shrunk(finding: Finding, subject: &mut dyn Subject) -> Finding {
    let law = finding.law;
    finding.shrunk(|case| Finding::of(law, case, subject))
}

#[cfg(all(test, feature = "default"))]
mod tests;
