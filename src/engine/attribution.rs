//! Which law owns a fault. Hunting, grading, replaying and auditing all ask here.

use std::mem::discriminant;

use super::case::{Case, Subject};
use super::comparison::{Comparison, DeviationRef};
use super::counterexample::Counterexample;
use super::law::{Law, Step};

/// The laws that may own a fault, in the order in which they are asked.
pub struct Candidates<'a, C: Case> {
    /// The law that the case was made for.
    pub first: Option<&'static Law<C>>,
    /// A case made for one law can show a fault that is another's, and that must not be lost.
    pub steps: &'a [Step<C>],
}

impl<C: Case> Candidates<'_, C> {
    pub fn only(law: &'static Law<C>) -> Self {
        Candidates { first: Some(law), steps: &[] }
    }

    /// The first law's own step comes before the others. No step's simplest law is among them: to
    /// fail that is to fail the whole step, so it stands on its own simple cases. So does a law with a quorum.
    fn in_order(&self) -> impl Iterator<Item = &'static Law<C>> + use<'_, C> {
        let own = self.first.map(|law| law.step);
        let (kin, others): (Vec<_>, Vec<_>) =
            self.steps.iter().partition(|step| Some(step.number) == own);
        let others = kin.into_iter().chain(others).flat_map(|step| &step.laws[1..]);
        self.first.into_iter().chain(others.filter(|law| law.quorum().is_none()))
    }

    /// The first law that claims a deviation, and that `may_own` it.
    ///
    /// Given the subject, a law also runs its control, and gives way if that fails alike.
    pub fn owner(
        &self,
        comparison: &Comparison<C>,
        may_own: impl Fn(&Law<C>, DeviationRef<C>) -> bool,
        mut subject: Option<&mut dyn Subject<C>>,
    ) -> Option<Counterexample<C>> {
        comparison.deviations.first()?;
        self.in_order().find_map(|law| {
            let seen = comparison.iter().find(|seen| law.claims(*seen) && may_own(law, *seen))?;
            let found = Counterexample::at(law, seen);
            let lies_elsewhere =
                subject.as_mut().is_some_and(|subject| control_fails_alike(&found, *subject));
            (!lies_elsewhere).then_some(found)
        })
    }
}

fn control_fails_alike<C: Case>(found: &Counterexample<C>, subject: &mut dyn Subject<C>) -> bool {
    let Some(control) = found.law.control.map(|control| control(&found.case)) else { return false };
    let is_alike = |seen: DeviationRef<C>| {
        !seen.is_lenient()
            && discriminant(&seen.deviation.kind) == discriminant(&found.deviation.kind)
    };
    Comparison::run(&control, subject).is_some_and(|control| control.iter().any(is_alike))
}
