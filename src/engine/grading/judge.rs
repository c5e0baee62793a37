//! Decides what one trace shows of a step, and keeps what has been found so far.

use std::collections::BTreeMap;

use super::confirm::is_incidental;
use super::results::StepResult;
use super::runner::Runner;
use crate::engine::attribution::Candidates;
use crate::engine::blame::{BlameRules, Inherited, StepBlame};
use crate::engine::case::{Case, CasesWith, Leniency, Trace, death_in};
use crate::engine::comparison::{Comparison, DeviationRef};
use crate::engine::counterexample::Counterexample;
use crate::engine::evidence::{Evidence, WriteTest};
use crate::engine::law::{Law, Step};
use crate::value::data::Lack;

/// The part of a lab that an answer is checked by.
pub struct Laws<C: Case> {
    pub steps: &'static [Step<C>],
    pub blame: &'static BlameRules<C>,
    pub cases_with: CasesWith<C>,
    pub write_test: WriteTest<C>,
}

impl<C: Case> Clone for Laws<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Case> Copy for Laws<C> {}

pub struct Judge<'a, C: Case> {
    pub laws: &'a Laws<C>,
    pub step: &'static Step<C>,
    pub lacks: &'a [Lack],
    pub blame: StepBlame<C>,
    pub result: StepResult,
    /// For each other step that was blamed, direct calls that show its fault.
    pub referrals: BTreeMap<u8, C>,
    /// The search ends as soon as a second look is called for.
    pub stops_for_second_look: bool,
    /// A helper is known to be faulty, so the first fault is enough to call for a second look.
    pub has_faulty_helper: bool,
    inherited_leniencies: Vec<Leniency>,
    /// Those that have not been tested for being incidental.
    counterexamples: Vec<Counterexample<C>>,
}

/// What a trace shows, apart from its suspect.
pub struct Reading<C> {
    /// The other step whose fault hid the outcome.
    pub hidden_by: Option<u8>,
    /// The step's own deviations leave nothing for its other laws to look at.
    pub hides_laws: bool,
    /// The entries of a sweep that stopped early, each of which has yet to be tried.
    pub untried_parts: Vec<C>,
}

impl<'a, C: Case> Judge<'a, C> {
    pub fn new(
        laws: &'a Laws<C>,
        step: &'static Step<C>,
        lacks: &'a [Lack],
        is_missing: bool,
    ) -> Self {
        Judge {
            laws,
            step,
            lacks,
            blame: StepBlame::new(laws.blame, step.number, is_missing),
            result: StepResult::new(step, is_missing),
            referrals: BTreeMap::new(),
            stops_for_second_look: false,
            has_faulty_helper: false,
            inherited_leniencies: Vec::new(),
            counterexamples: Vec::new(),
        }
    }

    pub fn needs_second_look(&self) -> bool {
        !self.referrals.is_empty() || (self.has_faulty_helper && self.result.has_fault())
    }

    pub fn is_stopped(&self) -> bool {
        self.stops_for_second_look && self.needs_second_look()
    }

    /// A leniency needs noting only once.
    pub fn is_news(&self, seen: DeviationRef<C>) -> bool {
        seen.deviation.leniency.is_none_or(|leniency| {
            !self.inherited_leniencies.contains(&leniency)
                && self.step.laws.iter().any(|law| !self.is_broken(law) && law.claims(seen))
        })
    }

    /// Whether a law that is broken already accounts for it.
    pub fn is_explained(&self, seen: DeviationRef<C>) -> bool {
        self.step
            .laws
            .iter()
            .any(|law| self.is_broken(law) && law.quorum().is_none() && law.claims(seen))
    }

    fn is_broken(&self, law: &Law<C>) -> bool {
        self.result.laws.iter().any(|result| result.name == law.name && result.is_broken())
    }

    /// `drawn_for` is the index of the case's law, if it has one. `None` if the trace shows nothing.
    pub fn read(
        &mut self,
        drawn_for: Option<usize>,
        case: &C,
        trace: Trace<C>,
        runner: &mut Runner<C>,
    ) -> Option<(Reading<C>, Option<Counterexample<C>>)> {
        let mut comparison = Comparison::of(case, trace)?;
        comparison.retain(|seen| self.is_news(seen));
        let hidden_by = self.lay_blame(&mut comparison, runner);
        // What fails once the time is up may fail only for that reason.
        if runner.deadline.has_passed() {
            return None;
        }
        let hides =
            |seen: DeviationRef<C>| !seen.is_lenient() && (self.laws.blame.hides_laws)(seen);
        let stopped_early = comparison.is_cut_short && death_in(&comparison.trace).is_none();
        let parts = stopped_early.then(|| case.parts()).filter(|parts| parts.len() > 1);
        let reading = Reading {
            hidden_by,
            hides_laws: comparison.iter().any(hides),
            untried_parts: parts.into_iter().flatten().filter(C::calls_the_answer).collect(),
        };
        Some((reading, self.attribute(drawn_for, &comparison, runner)))
    }

    /// Leaves only this step's own deviations. Gives the other step that hid the outcome, if one did.
    fn lay_blame(&mut self, comparison: &mut Comparison<C>, runner: &mut Runner<C>) -> Option<u8> {
        let (before, is_wrong) =
            (comparison.deviations.clone(), comparison.first_wrong().is_some());
        let inherited = self.blame.excuse(comparison, runner);
        let excused = before.iter().filter(|deviation| !comparison.deviations.contains(deviation));
        self.inherited_leniencies.extend(excused.filter_map(|deviation| deviation.leniency));
        let mut hidden_by = None;
        let counts = is_wrong && !runner.deadline.has_passed();
        for Inherited { step, case, is_checked } in inherited.into_iter().filter(|_| counts) {
            self.referrals.entry(step).or_insert_with(|| C::clone(&case));
            hidden_by = hidden_by.or((!is_checked).then_some(step));
        }
        hidden_by
    }

    /// A law is broken once. One that the case was not drawn for takes only what no broken law
    /// accounts for already.
    fn attribute(
        &self,
        drawn_for: Option<usize>,
        comparison: &Comparison<C>,
        runner: &mut Runner<C>,
    ) -> Option<Counterexample<C>> {
        let first = drawn_for.map(|index| &self.step.laws[index]);
        let may_own = |law: &Law<C>, seen: DeviationRef<C>| {
            !self.is_broken(law) && (Some(law) == first || !self.is_explained(seen))
        };
        self.candidates(first).owner(comparison, may_own, Some(runner))
    }

    fn candidates(&self, first: Option<&'static Law<C>>) -> Candidates<'static, C> {
        Candidates { first, steps: std::slice::from_ref(self.step) }
    }

    /// The counterexamples of laws with a quorum that break `law` too. Such a law is about no one input, so its
    /// counterexample says which fault it was charged for.
    pub fn shown_under_quorum(&self, law: &Law<C>) -> impl Iterator<Item = &Counterexample<C>> {
        self.counterexamples.iter().filter(move |earlier| {
            let comparison =
                || Comparison::of(&earlier.case, earlier.trace.clone()).expect("it was judged");
            earlier.law.quorum().is_some()
                && law.claims(DeviationRef {
                    comparison: &comparison(),
                    deviation: &earlier.deviation,
                })
        })
    }

    pub fn record(&mut self, found: Counterexample<C>, is_flaky: bool) {
        let comparison = Comparison::of(&found.case, found.trace.clone()).expect("it was judged");
        let seen = DeviationRef { comparison: &comparison, deviation: &found.deviation };
        let is_broken_too = |law: &Law<C>| match found.law.is_last_resort {
            true => law.is_core && !law.forfeits,
            false if law.quorum().is_some() => {
                self.shown_under_quorum(found.law).any(|earlier| earlier.law == law)
            }
            false => law.claims(seen) && !law.is_last_resort,
        };
        let others = self.step.laws.iter().filter(|law| *law != found.law && is_broken_too(law));
        let also_breaks = others.map(|law| law.name).collect();
        let result = self.result.laws.iter_mut().find(|result| result.name == found.law.name);
        let result = result.expect("the law is of this step");
        self.counterexamples.push(found.clone());
        result.evidence = Some(Evidence::of(found, self.laws.write_test));
        (result.is_flaky, result.also_breaks) = (is_flaky, also_breaks);
    }

    /// Records a wrong trace that the answer will not give again. No control can narrow it down.
    pub fn record_flaky(&mut self, case: &C, trace: Trace<C>) {
        let comparison = Comparison::of(case, trace).expect("it was judged");
        let candidates = self.candidates(self.step.broadest_law());
        if let Some(found) = candidates.owner(&comparison, |_, seen| !seen.is_lenient(), None) {
            self.record(found, true);
        }
    }

    /// Finds the broken laws whose counterexample is only an instance of a wider law's fault.
    pub fn mark_incidental(&mut self, runner: &mut Runner<C>) {
        for found in std::mem::take(&mut self.counterexamples) {
            let own =
                self.step.laws.iter().position(|law| law == found.law).expect("it is of this step");
            let is_wider = |law: &&Law<C>| {
                !found.law.is_last_resort
                    && law.quorum().is_none()
                    && law.is_core == found.law.is_core
                    && self.is_broken(law)
                    && self.result.laws[own].also_breaks.contains(&law.name)
            };
            if let Some(wider) = self.step.laws.iter().find(is_wider) {
                self.result.laws[own].is_incidental =
                    is_incidental(&found, wider, self.blame.clone(), self.lacks, runner);
            }
        }
    }
}
