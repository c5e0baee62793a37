//! Searches one step's laws in turn.

use std::collections::BTreeSet;

use super::cases::DrawnCases;
use super::history::{History, OrderDependent};
use super::isolate::first_wrong;
use super::judge::{Judge, Laws};
use super::own_values::search_values;
use super::runner::Runner;
use super::trial::{search_cases, search_law};
use crate::engine::case::{Case, has_timed_out};
use crate::engine::law::Step;
use crate::value::data::Data;

pub struct StepCheck<'a, C: Case> {
    pub judge: Judge<'a, C>,
    cases: &'a DrawnCases<C>,
    /// The answer's own, until they have been tried.
    values: &'a [Data],
    order_dependent: Option<OrderDependent<C>>,
    /// The indices of the laws whose search has run to its end.
    searched: BTreeSet<usize>,
}

impl<'a, C: Case> StepCheck<'a, C> {
    pub fn new(
        laws: &'a Laws<C>,
        step: &'static Step<C>,
        cases: &'a DrawnCases<C>,
        is_missing: bool,
    ) -> Self {
        let judge = Judge::new(laws, step, &cases.lacks, is_missing);
        StepCheck { judge, cases, values: &[], order_dependent: None, searched: BTreeSet::new() }
    }

    pub fn with_values(self, values: &'a [Data]) -> Self {
        StepCheck { values, ..self }
    }

    /// Searches the laws until a second look is called for. Gives the step that was blamed, if one was.
    pub fn run_until_blame(&mut self, runner: &mut Runner<C>) -> Option<u8> {
        self.judge.stops_for_second_look = true;
        self.run(|_| true, runner);
        self.judge.stops_for_second_look = false;
        self.judge.referrals.keys().next().copied()
    }

    /// Searches the simplest law and the `wanted` ones, unless an earlier run has finished them.
    pub fn run(&mut self, wanted: impl Fn(usize) -> bool, runner: &mut Runner<C>) {
        runner.begin_step();
        let (bypass, drawn, laws) =
            (self.bypass_broken_setup(runner), self.cases, self.judge.step.laws);
        let bypassed =
            bypass.map(|it| Vec::from_iter(laws.iter().map(|law| drawn.of(law).map(it))));
        let mut history =
            History { cases: Vec::new(), order_dependent: self.order_dependent.take() };
        let mut search = |index: usize, judge: &mut Judge<C>, runner: &mut Runner<C>| {
            let cases = bypassed.as_ref().map_or(drawn.of(&laws[index]), |all| &all[index]);
            let time = drawn.time_for(&laws[index], runner.deadline.left());
            search_law(index, cases, time, &mut history, judge, runner)
        };
        let (judge, mut is_whole) = (&mut self.judge, true);
        for index in (0..laws.len()).filter(|index| *index == 0 || wanted(*index)) {
            if !self.searched.contains(&index) && !search(index, judge, runner) {
                let law = &mut judge.result.laws[index];
                (law.is_out_of_time, law.is_checked) = (true, false);
            }
            is_whole = !judge.result.is_unfinished() && !judge.is_stopped();
            if !is_whole {
                break;
            }
            self.searched.insert(index);
        }
        if is_whole {
            // The simplest law comes again: ordinary calls must work after all the others.
            search(0, judge, runner);
        }
        if is_whole && !judge.result.is_unfinished() && !judge.is_stopped() {
            search_values(self.values, bypass.unwrap_or(C::clone), judge, runner);
            // A search that a second look has interrupted is taken up again.
            self.values = if judge.is_stopped() { self.values } else { &[] };
        }
        if is_whole {
            judge.mark_incidental(runner);
        }
        self.order_dependent = history.order_dependent;
    }

    /// How to rewrite each case, if the step that the usual ones get ready with does not work.
    fn bypass_broken_setup(&self, runner: &mut Runner<C>) -> Option<fn(&C) -> C> {
        let Judge { laws, step, .. } = self.judge;
        let setup =
            laws.blame.setup.as_ref().filter(|setup| setup.used_by.contains(&step.number))?;
        let simplest = self.cases.of(&laws.steps[usize::from(setup.step) - 1].laws[0]);
        let mut cases = simplest.requests.iter().take(2).map(|request| &request.case);
        let is_broken =
            cases.any(|case| first_wrong(case, &runner.run_after_reset(case)).is_some());
        runner.process.reset();
        is_broken.then_some(setup.bypass)
    }

    /// Takes up a fault that a later step's case led to, and that this step's own cases missed.
    pub fn take_referral(&mut self, case: C, runner: &mut Runner<C>) {
        runner.begin_step();
        runner.resetting(|runner| search_cases(&[case], None, &mut self.judge, runner));
    }

    /// Looks for the earlier cases that made one go wrong.
    pub fn follow_history(&mut self, runner: &mut Runner<C>) {
        let Some(dependent) = self.order_dependent.take() else { return };
        for case in dependent.joined_with_earlier() {
            if self.judge.result.has_fault() {
                return;
            }
            self.take_referral(case, runner);
        }
        let OrderDependent { cases, trace } = dependent;
        // A timeout that does not come again may have been the machine's.
        let is_doubtful = has_timed_out(&trace) || runner.deadline.has_passed();
        if !self.judge.result.has_fault() && self.judge.referrals.is_empty() && !is_doubtful {
            self.judge.record_flaky(&cases[cases.len() - 1], trace);
        }
    }
}
