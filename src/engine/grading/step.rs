//! Takes the cases of one step through the stages, and records what comes of each law.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::cases::{DrawnCases, LawCases};
use super::confirm::{is_incidental, shrink_and_confirm};
use super::isolate::{Isolated, first_wrong, isolate};
use super::results::StepResult;
use super::runner::Runner;
use crate::engine::attribution::Candidates;
use crate::engine::blame::{BlameRules, Inherited, StepBlame};
use crate::engine::budget::Budget;
use crate::engine::case::{Case, Leniency, Subject, Trace, death_in};
use crate::engine::comparison::{Comparison, DeviationRef};
use crate::engine::counterexample::Counterexample;
use crate::engine::evidence::{Evidence, WriteTest};
use crate::engine::failure::Death;
use crate::engine::law::{Law, Step, laws_of};
use crate::engine::rules::Rules;
use crate::engine::search::{Verdict, search};
use crate::engine::worker::protocol::Request;

/// Past either, a law's other cases are left out. A report says when time was the cause.
const LAW_TIME: Duration = Duration::from_secs(5);
const LAW_DEATHS: usize = 3;
/// When the laws share out a submission's time, this many shares are kept for second looks.
const SPARE_SHARES: usize = 8;
/// While so much is left, a busy machine is no reason to leave cases out.
const PLENTY_OF_TIME: Duration = Duration::from_secs(30);

/// The part of a lab that an answer is checked by.
pub struct Laws<C: Case> {
    /// With only the laws that the rules mark.
    pub steps: Vec<Step<C>>,
    pub blame: &'static BlameRules<C>,
    pub write_test: WriteTest<C>,
}

pub struct StepCheck<'a, C: Case> {
    laws: &'a Laws<C>,
    step: &'a Step<C>,
    cases: &'a DrawnCases<C>,
    blame: StepBlame<C>,
    pub result: StepResult,
    /// For each other step that was blamed, direct calls that show its fault.
    pub referrals: BTreeMap<u8, C>,
    order_dependent: Option<OrderDependent<C>>,
    inherited_leniencies: Vec<Leniency>,
    stops_at_blame: bool,
    /// A helper is known to be faulty, so the first fault is enough to call for a second look.
    pub stops_at_fault: bool,
    /// The indices of the laws whose search has run to its end.
    searched: BTreeSet<usize>,
    /// Those that have not been tested for being incidental.
    counterexamples: Vec<Counterexample<C>>,
}

#[derive(PartialEq, Eq)]
enum SearchEnd {
    /// What was seen is enough to judge the law by.
    Judged,
    OutOfTime,
}

/// The first case that went wrong only after others.
struct OrderDependent<C: Case> {
    /// Ends with that case.
    history: Vec<C>,
    trace: Trace<C>,
}

impl<'a, C: Case> StepCheck<'a, C> {
    pub fn new(
        laws: &'a Laws<C>,
        step: &'a Step<C>,
        cases: &'a DrawnCases<C>,
        is_missing: bool,
    ) -> Self {
        StepCheck {
            laws,
            step,
            cases,
            blame: StepBlame::new(laws.blame, step.number, is_missing),
            result: StepResult::new(step, is_missing),
            referrals: BTreeMap::new(),
            order_dependent: None,
            inherited_leniencies: Vec::new(),
            stops_at_blame: false,
            stops_at_fault: false,
            searched: BTreeSet::new(),
            counterexamples: Vec::new(),
        }
    }

    /// Searches the laws until another step is blamed for a case, and gives that step.
    pub fn run_until_blame(&mut self, runner: &mut Runner<C>) -> Option<u8> {
        self.stops_at_blame = true;
        self.run(|_| true, runner);
        self.stops_at_blame = false;
        self.referrals.keys().next().copied()
    }

    /// Searches the simplest law and the `wanted` ones, unless an earlier run has finished them.
    pub fn run(&mut self, wanted: impl Fn(usize) -> bool, runner: &mut Runner<C>) {
        runner.begin_step();
        let (bypassed, mut history) = (self.bypass_broken_setup(runner), Vec::new());
        let (drawn, laws) = (self.cases, self.step.laws);
        let cases =
            |index: usize| bypassed.as_ref().map_or(drawn.of(&laws[index]), |all| &all[index]);
        for index in (0..laws.len()).filter(|index| *index == 0 || wanted(*index)) {
            if !self.searched.contains(&index)
                && self.search_law(index, cases(index), &mut history, runner)
                    == SearchEnd::OutOfTime
            {
                let law = &mut self.result.laws[index];
                (law.is_out_of_time, law.is_checked) = (true, false);
            }
            if self.result.is_unfinished() || self.is_stopped() {
                return;
            }
            self.searched.insert(index);
        }
        // The simplest law comes again: ordinary calls must work after all the others.
        self.search_law(0, cases(0), &mut history, runner);
        if runner.rules >= Rules::V2 {
            self.mark_incidental(runner);
        }
    }

    fn mark_incidental(&mut self, runner: &mut Runner<C>) {
        for found in std::mem::take(&mut self.counterexamples) {
            let own =
                self.step.laws.iter().position(|law| law == found.law).expect("it is of this step");
            let is_wider = |law: &&Law<C>| {
                !found.law.is_last_resort
                    && law.is_core == found.law.is_core
                    && self.is_broken(law)
                    && self.result.laws[own].also_breaks.contains(&law.name)
            };
            if let Some(wider) = self.step.laws.iter().find(is_wider) {
                self.result.laws[own].is_incidental =
                    is_incidental(&found, wider, &self.cases.lacks, runner);
            }
        }
    }

    fn is_stopped(&self) -> bool {
        self.stops_at_blame && self.needs_second_look()
    }

    pub fn needs_second_look(&self) -> bool {
        !self.referrals.is_empty() || (self.stops_at_fault && self.result.has_fault())
    }

    /// Other cases for each law, if the step that the usual ones get ready with does not work.
    fn bypass_broken_setup(&self, runner: &mut Runner<C>) -> Option<Vec<LawCases<C>>> {
        let setup = self.laws.blame.setup.as_ref();
        let setup = setup.filter(|setup| setup.used_by.contains(&self.step.number))?;
        let simplest = self.cases.of(&self.laws.steps[usize::from(setup.step) - 1].laws[0]);
        let mut cases = simplest.requests.iter().take(2).map(|request| &request.case);
        let is_broken =
            cases.any(|case| first_wrong(case, &runner.run_after_reset(case)).is_some());
        runner.process.reset();
        let bypassed = |request: &Request<C>| Request::new((setup.bypass)(&request.case));
        let of_law = |law| {
            let LawCases { requests, required } = self.cases.of(law);
            LawCases { requests: requests.iter().map(bypassed).collect(), required: *required }
        };
        is_broken.then(|| self.step.laws.iter().map(of_law).collect())
    }

    /// The time for one law's drawn cases. A slow answer leaves each later law an equal share, but a
    /// law with much of the work gets more.
    fn time_for(&self, index: usize, runner: &Runner<C>) -> Duration {
        let from_here = &self.laws.steps[usize::from(self.step.number) - 1..];

        let works: Vec<usize> =
            laws_of(from_here).skip(index).map(|law| self.cases.cost(law)).collect();
        let equal = 1.0 / (works.len() + SPARE_SHARES) as f64;
        let by_work = works[0] as f64 / (1 + 2 * works.iter().sum::<usize>()) as f64;
        let left = runner.deadline.left();
        let least = if left > PLENTY_OF_TIME { LAW_TIME / 4 } else { Duration::ZERO };
        left.min(LAW_TIME * 10_000).mul_f64(equal.max(by_work)).clamp(least, LAW_TIME)
    }

    fn search_law<'c>(
        &mut self,
        index: usize,
        LawCases { requests, required }: &'c LawCases<C>,
        history: &mut Vec<&'c C>,
        runner: &mut Runner<C>,
    ) -> SearchEnd {
        if self.result.laws[index].is_broken() {
            return SearchEnd::Judged;
        }
        // With edges first, the first deaths tell the most.
        let deaths = Budget::of(LAW_DEATHS - usize::from(runner.rules >= Rules::V2));
        let late = Instant::now() + self.time_for(index, runner);
        let (mut batch, mut is_trusted) = (Vec::new().into_iter(), false);
        let cases = requests.iter().enumerate();
        let searched = search(cases, &deaths, |(place, Request { case, .. })| {
            let is_required = place < *required;
            if batch.len() == 0 {
                if Instant::now() > late && !is_required {
                    self.result.was_too_slow |= deaths.spent() == 0;
                    return Verdict::Stop(SearchEnd::Judged);
                }
                batch = runner.run_batch(&requests[place..], late).into_iter();
            }
            history.push(case);
            let trace = batch.next().expect("a batch runs at least one case");
            if death_in(&trace).is_some() && runner.deadline.has_passed() {
                return Verdict::Stop(if is_required {
                    SearchEnd::OutOfTime
                } else {
                    SearchEnd::Judged
                });
            }
            let comparison = Comparison::of(case, trace).expect("a drawn case is judged");
            if !comparison.iter().any(|seen| self.is_news(seen)) {
                self.result.laws[index].is_checked = true;
                return Verdict::Continue;
            }
            match isolate(case, comparison.trace, is_trusted, runner) {
                Isolated::Lighter(case, trace) => {
                    self.result.was_too_slow = true;
                    self.judge(Some(index), &case, trace, runner);
                }
                Isolated::Alone { trace, in_batch } => {
                    let has_died = death_in(&trace).is_some();
                    deaths.spend(has_died.into());
                    is_trusted = true;
                    if let Some(in_batch) = in_batch {
                        self.note_order_dependence(history, in_batch, runner);
                    }
                    if !self.judge(Some(index), case, trace.clone(), runner) && !has_died {
                        self.note_order_dependence(history, trace, runner);
                    }
                }
            }
            let is_late = Instant::now() > late + LAW_TIME && place + 1 >= *required;
            match self.result.laws[index].is_broken() || self.is_stopped() {
                false if runner.deadline.has_passed() => Verdict::Stop(SearchEnd::OutOfTime),
                false if !is_late => Verdict::Continue,
                _ => Verdict::Stop(SearchEnd::Judged),
            }
        });
        searched.found.unwrap_or(SearchEnd::Judged)
    }

    /// A leniency needs noting only once.
    fn is_news(&self, seen: DeviationRef<C>) -> bool {
        seen.deviation.leniency.is_none_or(|leniency| {
            !self.inherited_leniencies.contains(&leniency)
                && self.step.laws.iter().any(|law| !self.is_broken(law) && law.claims(seen))
        })
    }

    fn is_broken(&self, law: &Law<C>) -> bool {
        self.result.laws.iter().any(|result| result.name == law.name && result.is_broken())
    }

    /// Records what a case shows, if it was drawn for the law at an index or came from elsewhere.
    /// Gives false if it seemed to break a law, but not when it was run again.
    fn judge(
        &mut self,
        drawn_for: Option<usize>,
        case: &C,
        trace: Trace<C>,
        runner: &mut Runner<C>,
    ) -> bool {
        let Some(mut comparison) = Comparison::of(case, trace) else { return true };
        comparison.retain(|seen| self.is_news(seen));
        let hidden_by = self.lay_blame(&mut comparison, runner);
        // What fails once the time is up may fail only for that reason.
        if runner.deadline.has_passed() {
            return true;
        }
        let repeats = match self.attribute(drawn_for, &comparison, runner) {
            Some(suspect) => shrink_and_confirm(&suspect, &self.blame, &self.cases.lacks, runner)
                .filter(|_| !runner.deadline.has_passed())
                .map(|confirmed| {
                    if death_in(&confirmed.trace).is_some_and(Death::is_timeout) {
                        runner.note_hang();
                    }
                    self.record(confirmed, false)
                })
                .is_some(),
            None => true,
        };
        let Some(index) = drawn_for else { return repeats };

        let hides =
            |seen: DeviationRef<C>| !seen.is_lenient() && (self.laws.blame.hides_laws)(seen);
        let own =
            (index > 0 && repeats && comparison.iter().any(hides)).then_some(self.step.number);
        let law = &mut self.result.laws[index];
        law.is_checked |= hidden_by.or(own).is_none();
        law.hidden_by = [law.hidden_by, hidden_by, own].into_iter().flatten().min();

        // A sweep that stopped early has the rest of its table still to show.
        let is_unfinished = comparison.is_cut_short && death_in(&comparison.trace).is_none();
        let parts = if is_unfinished { case.parts() } else { Vec::new() };
        for part in parts.iter().filter(|part| parts.len() > 1 && part.calls_the_answer()) {
            if !self.result.laws[index].is_broken() && !self.is_stopped() {
                self.judge(drawn_for, part, runner.observe(part), runner);
            }
        }
        repeats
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
        let is_explained = |seen: DeviationRef<C>| {
            self.step.laws.iter().any(|law| self.is_broken(law) && law.claims(seen))
        };
        let may_own = |law: &Law<C>, seen: DeviationRef<C>| {
            !self.is_broken(law) && (Some(law) == first || !is_explained(seen))
        };
        self.candidates(first).owner(comparison, may_own, Some(runner))
    }

    fn candidates(&self, first: Option<&'static Law<C>>) -> Candidates<'a, C> {
        Candidates { first, steps: std::slice::from_ref(self.step) }
    }

    fn record(&mut self, found: Counterexample<C>, is_flaky: bool) {
        let comparison = Comparison::of(&found.case, found.trace.clone()).expect("it was judged");
        let seen = DeviationRef { comparison: &comparison, deviation: &found.deviation };
        let is_broken_too = |law: &Law<C>| match found.law.is_last_resort {
            true => law.is_core,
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

    fn note_order_dependence(&mut self, history: &[&C], trace: Trace<C>, runner: &mut Runner<C>) {
        runner.resets_each_case = true;
        if self.order_dependent.is_none()
            && first_wrong(history[history.len() - 1], &trace).is_some()
        {
            let history = history.iter().copied().cloned().collect();
            self.order_dependent = Some(OrderDependent { history, trace });
        }
    }

    /// Takes up a fault that a later step's case led to, and that this step's own cases missed.
    pub fn take_referral(&mut self, case: &C, runner: &mut Runner<C>) {
        runner.begin_step();
        runner.resetting(|runner| self.judge(None, case, runner.observe(case), runner));
    }

    /// Looks for the earlier cases that made one go wrong, among ever more of them.
    pub fn follow_history(&mut self, runner: &mut Runner<C>) {
        let Some(OrderDependent { history, trace }) = self.order_dependent.take() else { return };
        let mut length = 1;
        while length < history.len() && !self.result.has_fault() {
            length = history.len().min(4 * length);
            let Some(case) = C::joined(history[history.len() - length..].to_vec()) else { break };
            self.take_referral(&case, runner);
        }
        // A timeout that does not come again may have been the machine's.
        let is_doubtful =
            death_in(&trace).is_some_and(Death::is_timeout) || runner.deadline.has_passed();
        if self.result.has_fault() || !self.referrals.is_empty() || is_doubtful {
            return;
        }
        // A wrong answer was given, even if it will not be given again. No control can narrow it
        // down, so the step's broadest law is asked first.
        let comparison = Comparison::of(&history[history.len() - 1], trace).expect("it was judged");
        let broadest =
            self.step.under(Rules::V1).laws[1..].iter().rfind(|law| law.leniency.is_none());
        let found =
            self.candidates(broadest).owner(&comparison, |_, seen| !seen.is_lenient(), None);
        found.into_iter().for_each(|found| self.record(found, true));
    }
}
