//! What a subject did on one case, beside what the contract allows.

use super::case::{Case, Deviation, Deviations, Subject, Trace};

pub struct Comparison<'a, C: Case> {
    pub case: &'a C,
    pub expected: C::Expected,
    pub trace: Trace<C>,
    pub deviations: Vec<Deviation<C::Kind>>,
    /// A deviation left the state in doubt, so the calls after it were not judged.
    pub is_cut_short: bool,
}

/// One deviation, with the comparison that it is part of.
pub struct DeviationRef<'a, C: Case> {
    pub comparison: &'a Comparison<'a, C>,
    pub deviation: &'a Deviation<C::Kind>,
}

impl<'a, C: Case> Comparison<'a, C> {
    /// `None` for a case that the contract does not judge, which is then not run.
    pub fn run(case: &'a C, subject: &mut dyn Subject<C>) -> Option<Self> {
        Some(Comparison::new(case, case.expected()?, subject.observe(case)))
    }

    /// The same, of a trace that has been recorded.
    pub fn of(case: &'a C, trace: Trace<C>) -> Option<Self> {
        Some(Comparison::new(case, case.expected()?, trace))
    }

    pub fn new(case: &'a C, expected: C::Expected, trace: Trace<C>) -> Self {
        assert_eq!(case.observations(), trace.len(), "a subject observes the whole case");
        let Deviations { found, is_cut_short } = C::compare(&expected, &trace);
        Comparison { case, expected, trace, deviations: found, is_cut_short }
    }

    pub fn iter(&self) -> impl Iterator<Item = DeviationRef<'_, C>> {
        self.deviations.iter().map(|deviation| DeviationRef { comparison: self, deviation })
    }

    /// Drops the deviations that are not `wanted`.
    pub fn retain(&mut self, mut wanted: impl FnMut(DeviationRef<C>) -> bool) {
        let kept = self.iter().filter(|seen| wanted(*seen)).map(|seen| seen.deviation.clone());
        self.deviations = kept.collect();
    }

    /// The index of the first observation that no leniency allows.
    pub fn first_wrong(&self) -> Option<usize> {
        self.iter().find(|seen| !seen.is_lenient()).map(|seen| seen.deviation.index)
    }
}

impl<'a, C: Case> DeviationRef<'a, C> {
    pub fn observed(self) -> &'a C::Observation {
        &self.comparison.trace[self.deviation.index]
    }

    pub fn is_lenient(self) -> bool {
        self.deviation.leniency.is_some()
    }
}

impl<C: Case> Clone for DeviationRef<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Case> Copy for DeviationRef<'_, C> {}
