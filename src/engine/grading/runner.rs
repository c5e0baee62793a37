//! Runs cases on an answer's process, back to back for as long as that changes nothing.

use std::time::Duration;

use super::timeouts::{self, Hang, Pace};
use crate::engine::budget::Budget;
use crate::engine::case::{Case, Subject, Trace, death_in, has_timed_out};
use crate::engine::comparison::Comparison;
use crate::engine::deadline::Deadline;
use crate::engine::worker::Process;
use crate::engine::worker::protocol::Request;

/// Past either, the smallest case so far has to do. Only a slow or dying subject gets there.
const SHRINK_TIME: Duration = Duration::from_secs(10);
const SHRINK_DEATHS: usize = 8;

pub struct Runner<'a, C> {
    pub process: &'a mut dyn Process<C>,
    timeout: Duration,
    pub deadline: Deadline,
    /// Set once one case has been seen to change the outcome of another.
    pub resets_each_case: bool,
    pub uses_short_timeout: bool,
    pub hang: Hang,
    haste: Haste,
    /// How many times the process has died or timed out.
    deaths: usize,
}

/// Whether batches get [`Pace::Hasty`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Haste {
    /// They do, and the first case to run out of it is given the whole timeout.
    Untested,
    /// They do, since that case did not finish even then.
    Justified,
    Off,
}

impl<'a, C: Case> Runner<'a, C> {
    pub fn new(process: &'a mut dyn Process<C>, timeout: Duration, deadline: Deadline) -> Self {
        Runner {
            process,
            timeout,
            deadline,
            resets_each_case: false,
            uses_short_timeout: false,
            hang: Hang::Nowhere,
            haste: if C::IS_QUICK { Haste::Untested } else { Haste::Off },
            deaths: 0,
        }
    }

    /// So that a step's result does not depend on which steps this process ran before.
    pub fn begin_step(&mut self) {
        (self.resets_each_case, self.uses_short_timeout) = (false, false);
        self.hang = self.hang.min(Hang::InEarlierStep);
        if self.haste == Haste::Justified {
            self.haste = Haste::Untested;
        }
        self.process.reset();
    }

    /// The traces up to the first death, or until the process has been charged up to `late`.
    pub fn run_batch(&mut self, requests: &[Request<C>], late: Duration) -> Vec<Trace<C>> {
        if self.uses_short_timeout {
            // Alone, each call is timed by itself, so a hang in a long case costs little.
            return vec![self.run(&requests[0].case, self.current_timeout())];
        }
        let pace = if self.haste == Haste::Off { Pace::Whole } else { Pace::Hasty };
        let mut traces = self.process.run_batch(requests, self.timeout(pace), late);
        let (case, last) =
            (&requests[traces.len() - 1].case, traces.last_mut().expect("a batch runs a case"));
        if self.haste == Haste::Untested && has_timed_out(last) {
            *last = self.run_in_new_process(case);
            self.haste = if has_timed_out(last) { Haste::Justified } else { Haste::Off };
            if has_timed_out(last)
                && Comparison::of(case, last.clone()).is_some_and(|it| it.first_wrong().is_some())
            {
                (self.hang, self.uses_short_timeout) = (Hang::InThisStep, true);
            }
        }
        traces
    }

    fn timeout(&self, pace: Pace) -> Duration {
        timeouts::timeout(self.timeout, pace, self.hang, C::IS_QUICK)
    }

    /// It counts the milliseconds that are charged, and [`Runner::spending`] spends it.
    pub fn shrink_budget(&self) -> Budget {
        Budget::of(SHRINK_TIME.min(self.deadline.left() / 20).as_millis() as usize)
    }

    /// Takes the time of `work` out of `budget`, and a fixed share of that for each death.
    pub fn spending<T>(&mut self, budget: &Budget, work: impl FnOnce(&mut Self) -> T) -> T {
        let (deaths, charged) = (self.deaths, self.process.charged());
        let result = work(self);
        let for_deaths =
            (budget.spent() + budget.left()).div_ceil(SHRINK_DEATHS) * (self.deaths - deaths);
        budget.spend(for_deaths.max((self.process.charged() - charged).as_millis() as usize));
        result
    }

    /// With the whole timeout.
    pub fn run_in_new_process(&mut self, case: &C) -> Trace<C> {
        self.process.restart();
        self.run(case, self.timeout(Pace::Whole))
    }

    pub fn run_after_reset(&mut self, case: &C) -> Trace<C> {
        self.process.reset();
        self.run(case, self.current_timeout())
    }

    /// Does `work` with a reset before each case.
    pub fn resetting<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.resets_each_case, true);
        let result = work(self);
        self.resets_each_case = before;
        result
    }

    fn run(&mut self, case: &C, timeout: Duration) -> Trace<C> {
        let trace = self.process.run(case, timeout);
        self.deaths += usize::from(death_in(&trace).is_some());
        trace
    }

    fn current_timeout(&self) -> Duration {
        self.timeout(if self.uses_short_timeout { Pace::Short } else { Pace::Whole })
    }
}

impl<C: Case> Subject<C> for Runner<'_, C> {
    fn observe(&mut self, case: &C) -> Trace<C> {
        match self.resets_each_case {
            true => self.run_after_reset(case),
            false => self.run(case, self.current_timeout()),
        }
    }
}
