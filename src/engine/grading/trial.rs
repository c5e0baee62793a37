//! The search, as grading runs it: on one law's drawn cases, or on cases that came from elsewhere.

use std::time::Duration;

use super::cases::{LAW_TIME, LawCases};
use super::confirm::Confirmation;
use super::history::History;
use super::isolate::{Isolated, isolate};
use super::judge::{Judge, Reading};
use super::runner::Runner;
use super::timeouts::Hang;
use crate::engine::budget::Budget;
use crate::engine::case::{Case, Observation, Subject, Trace, death_in, has_timed_out};
use crate::engine::comparison::Comparison;
use crate::engine::counterexample::Counterexample;
use crate::engine::law::Law;
use crate::engine::search::{Smallest, Trial, search};

/// After so many deaths a law's other cases are left out. Its edges come first, and tell the most.
const LAW_DEATHS: usize = 2;
/// The same, for deaths on inputs so large that the lab holds them against nobody.
const EXCUSED_DEATHS: usize = 4;
/// The same, while a quorum is counted. With fewer, the share would be a rough guess.
const QUORUM_DEATHS: usize = 10;

/// Searches the law at `index` for about `time`. Gives false if the deadline came before it could be judged.
pub fn search_law<'c, C: Case>(
    index: usize,
    cases: &'c LawCases<C>,
    time: Duration,
    history: &mut History<'c, C>,
    judge: &mut Judge<C>,
    runner: &mut Runner<C>,
) -> bool {
    if judge.result.laws[index].is_broken() {
        return true;
    }
    let law = &judge.step.laws[index];
    // It is broken and paid for, so there is nothing to search for.
    let shown = judge
        .shown_under_quorum(law)
        .next()
        .filter(|_| index > 0 && law.quorum().is_none())
        .cloned();
    if let Some(shown) = shown {
        judge.record(Counterexample { law, ..shown }, false);
        return true;
    }
    if let Some(quorum) = law.quorum()
        && let [before_blame, false] = has_quorum(law, quorum, cases, time, judge, runner)
    {
        judge.result.laws[index].is_in_doubt = before_blame && law.is_last_resort;
        judge.result.laws[index].is_checked = true;
        return !runner.deadline.has_passed();
    }
    let batches = Batches {
        index,
        cases,
        history,
        late: runner.process.charged() + time,
        ran: 0,
        traces: Vec::new().into_iter(),
        is_trusted: false,
        deaths: 0,
        excused_deaths: 0,
        alone: None,
        end: None,
    };
    let mut trial = StepTrial::new(judge, runner, Some(index), Some(batches));
    search(cases.requests.iter().map(|request| &request.case), &mut trial);
    trial.batches.is_none_or(|batches| batches.end != Some(End::OutOfTime))
}

/// Whether at least this share of the cases break the law, of those that there is time for: before blame is laid, and after.
fn has_quorum<C: Case>(
    law: &Law<C>,
    quorum: f64,
    cases: &LawCases<C>,
    time: Duration,
    judge: &Judge<C>,
    runner: &mut Runner<C>,
) -> [bool; 2] {
    let (late, all) = (runner.process.charged() + time / 2, &cases.requests[..]);
    let (mut ran, mut broken, mut deaths) = (0, [0; 2], 0);
    while ran < all.len()
        && (ran == 0 || runner.process.charged() <= late)
        && deaths < QUORUM_DEATHS
    {
        for trace in runner.run_batch(&all[ran..], late) {
            deaths += usize::from(death_in(&trace).is_some());
            let mut comparison =
                Comparison::of(&all[ran].case, trace).expect("a drawn case is judged");
            let breaks = |it: &Comparison<C>| usize::from(it.iter().any(|seen| law.claims(seen)));
            broken[0] += breaks(&comparison);
            // Laying blame takes more runs, so it waits until another step has been found at fault.
            if !judge.referrals.is_empty() {
                judge.blame.excuse(&mut comparison, runner);
            }
            broken[1] += breaks(&comparison);
            ran += 1;
        }
    }
    broken.map(|count| count > 0 && count as f64 >= quorum * ran as f64)
}

/// Runs each case by itself. `drawn_for` is the index of their law, if they have one.
pub fn search_cases<C: Case>(
    cases: &[C],
    drawn_for: Option<usize>,
    judge: &mut Judge<C>,
    runner: &mut Runner<C>,
) {
    search(cases, &mut StepTrial::new(judge, runner, drawn_for, None));
}

struct StepTrial<'t, 'a, 'r, 'c, C: Case> {
    judge: &'t mut Judge<'a, C>,
    runner: &'t mut Runner<'r, C>,
    drawn_for: Option<usize>,
    /// Set for a law's drawn cases.
    batches: Option<Batches<'t, 'c, C>>,
    /// The latest case had to be judged, because it did not plainly hold.
    has_judged: bool,
    /// What that case showed, if anything.
    reading: Option<Reading<C>>,
    /// Set from when that case gives a suspect, until the suspect is recorded.
    confirmation: Option<Confirmation<'a, C>>,
}

/// A law's drawn cases, which go to the process back to back.
struct Batches<'t, 'c, C: Case> {
    index: usize,
    cases: &'c LawCases<C>,
    history: &'t mut History<'c, C>,
    /// Once the process has been charged this much, only the required cases are begun.
    late: Duration,
    ran: usize,
    traces: std::vec::IntoIter<Trace<C>>,
    /// One failure has been run alone already.
    is_trusted: bool,
    deaths: usize,
    excused_deaths: usize,
    /// The latest case's trace, if it was run alone and the process lived.
    alone: Option<Trace<C>>,
    end: Option<End>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    /// What was seen is enough to judge the law by.
    Judged,
    OutOfTime,
}

impl<'c, C: Case> Batches<'_, 'c, C> {
    /// Runs the next case. Gives what is to be judged, unless the case held or the search has ended.
    fn run(&mut self, judge: &mut Judge<C>, runner: &mut Runner<C>) -> Option<(C, Trace<C>)> {
        let (requests, is_required) =
            (&self.cases.requests[self.ran..], self.ran < self.cases.required);
        if self.traces.len() == 0 {
            if runner.process.charged() > self.late && !is_required {
                judge.result.was_too_slow |= self.deaths == 0;
                self.end = Some(End::Judged);
                return None;
            }
            self.traces = runner.run_batch(requests, self.late).into_iter();
        }
        let (case, trace) = (&requests[0].case, self.traces.next().expect("a batch runs a case"));
        self.history.cases.push(case);
        self.ran += 1;
        if death_in(&trace).is_some() && runner.deadline.has_passed() {
            self.end = Some(if is_required { End::OutOfTime } else { End::Judged });
            return None;
        }
        let comparison = Comparison::of(case, trace).expect("a drawn case is judged");
        if !comparison.iter().any(|seen| judge.is_news(seen)) {
            judge.result.laws[self.index].is_checked = true;
            judge.result.was_too_slow |= comparison.trace.iter().any(Observation::is_cut_off);
            if death_in(&comparison.trace).is_some() {
                self.excused_deaths += usize::from(!is_required);
                self.end = (self.excused_deaths >= EXCUSED_DEATHS).then_some(End::Judged);
            }
            return None;
        }
        match isolate(case, comparison.trace, self.is_trusted, runner) {
            Isolated::Lighter(case, trace) => {
                judge.result.was_too_slow = true;
                Some((case, trace))
            }
            Isolated::Alone { trace, in_batch } => {
                self.is_trusted = true;
                if let Some(in_batch) = in_batch {
                    self.history.note_order_dependence(in_batch, runner);
                }
                match death_in(&trace) {
                    Some(_) => self.deaths += 1,
                    None => self.alone = Some(trace.clone()),
                }
                Some((case.clone(), trace))
            }
        }
    }

    /// Whether the search goes on after a case that had to be judged.
    fn goes_on(&mut self, is_settled: bool, runner: &Runner<C>) -> bool {
        if !is_settled && runner.deadline.has_passed() {
            self.end = Some(End::OutOfTime);
        }
        let is_late =
            runner.process.charged() > self.late + LAW_TIME && self.ran >= self.cases.required;
        !is_settled && !is_late && self.deaths < LAW_DEATHS && self.end.is_none()
    }
}

impl<'t, 'a, 'r, 'c, C: Case> StepTrial<'t, 'a, 'r, 'c, C> {
    fn new(
        judge: &'t mut Judge<'a, C>,
        runner: &'t mut Runner<'r, C>,
        drawn_for: Option<usize>,
        batches: Option<Batches<'t, 'c, C>>,
    ) -> Self {
        StepTrial {
            judge,
            runner,
            drawn_for,
            batches,
            has_judged: false,
            reading: None,
            confirmation: None,
        }
    }

    /// Whether no further case could add anything.
    fn is_settled(&self) -> bool {
        let is_broken = |index: usize| self.judge.result.laws[index].is_broken();
        self.drawn_for.is_some_and(is_broken) || self.judge.is_stopped()
    }

    /// Notes whether the case could have shown its own law to be broken.
    fn note_reading(&mut self, index: usize, reading: Reading<C>, repeats: bool) {
        let own = (index > 0 && repeats && reading.hides_laws).then_some(self.judge.step.number);
        let law = &mut self.judge.result.laws[index];
        law.is_checked |= reading.hidden_by.or(own).is_none();
        law.hidden_by = [law.hidden_by, reading.hidden_by, own].into_iter().flatten().min();
        if !self.is_settled() {
            search_cases(&reading.untried_parts, self.drawn_for, self.judge, self.runner);
        }
    }
}

impl<'c, C: Case> Trial<C> for StepTrial<'_, '_, '_, 'c, C> {
    type Input = &'c C;

    fn run(&mut self, case: &C) -> Vec<Counterexample<C>> {
        let observed = match &mut self.batches {
            Some(batches) => batches.run(self.judge, self.runner),
            None => Some((case.clone(), self.runner.observe(case))),
        };
        self.has_judged = observed.is_some();
        let read = |(case, trace)| self.judge.read(self.drawn_for, &case, trace, self.runner);
        let (reading, suspect) = observed.and_then(read).unzip();
        self.reading = reading;
        Vec::from_iter(suspect.flatten())
    }

    fn confirm(&mut self, suspect: Counterexample<C>) -> Option<Counterexample<C>> {
        let confirmation = Confirmation::new(suspect, self.judge.blame.clone(), self.judge.lacks);
        Some(self.confirmation.insert(confirmation).begin_shrink(self.runner))
    }

    fn shrink_budget(&self) -> Budget {
        self.runner.shrink_budget()
    }

    fn try_smaller(
        &mut self,
        _: &Counterexample<C>,
        case: &C,
        budget: &Budget,
    ) -> Option<Counterexample<C>> {
        self.confirmation.as_ref()?.try_smaller(case, budget, self.runner)
    }

    fn confirm_smallest(&mut self, smallest: Counterexample<C>) -> Smallest<C> {
        let confirmation = self.confirmation.as_mut().expect("a suspect is being shrunk");
        match confirmation.end_shrink(&smallest, self.runner) {
            // What fails once the time is up may fail only for that reason.
            _ if self.runner.deadline.has_passed() => Smallest::Falls,
            outcome => outcome,
        }
    }

    fn record(&mut self, found: Counterexample<C>) {
        if has_timed_out(&found.trace) {
            self.runner.hang = Hang::InThisStep;
        }
        self.judge.record(found, false);
        self.confirmation = None;
    }

    fn end_case(&mut self) -> bool {
        let repeats = self.confirmation.take().is_none();
        if let (Some(index), Some(reading)) = (self.drawn_for, self.reading.take()) {
            self.note_reading(index, reading, repeats);
        }
        let is_settled = self.is_settled();
        let Some(batches) = &mut self.batches else { return !is_settled };
        if let Some(trace) = batches.alone.take().filter(|_| !repeats) {
            batches.history.note_order_dependence(trace, self.runner);
        }
        if self.has_judged {
            batches.goes_on(is_settled, self.runner)
        } else {
            batches.end.is_none()
        }
    }
}
