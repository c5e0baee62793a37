//! Runs cases on an answer's process, back to back for as long as that changes nothing.

use std::time::Duration;

use crate::engine::budget::Budget;
use crate::engine::case::{Case, Subject, Trace, death_in};
use crate::engine::comparison::Comparison;
use crate::engine::deadline::Deadline;
use crate::engine::failure::Death;
use crate::engine::worker::Process;
use crate::engine::worker::protocol::Request;

/// For a subject that is known to hang. No mark is lost on this timeout alone.
const SHORT_TIMEOUT: Duration = Duration::from_millis(200);
/// What a quick lab's case gets in a batch, unless the answer has turned out to be slow.
const HASTY_TIMEOUT: Duration = Duration::from_millis(100);
/// Once a hang is confirmed, the timeout is divided by this.
const AFTER_A_HANG: u32 = 4;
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
    pub has_hung: bool,
    has_hung_in_step: bool,
    haste: Haste,
    /// How many times the process has died or timed out.
    deaths: usize,
}

/// Whether batches get [`HASTY_TIMEOUT`].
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
            has_hung: false,
            has_hung_in_step: false,
            haste: if C::IS_QUICK { Haste::Untested } else { Haste::Off },
            deaths: 0,
        }
    }

    /// So that a step's result does not depend on which steps this process ran before.
    pub fn begin_step(&mut self) {
        (self.resets_each_case, self.uses_short_timeout, self.has_hung_in_step) =
            (false, false, false);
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
        let timeout = if self.haste == Haste::Off {
            self.whole_timeout()
        } else {
            HASTY_TIMEOUT.min(self.timeout())
        };
        let mut traces = self.process.run_batch(requests, timeout, late);
        let has_timed_out = |trace: &Trace<C>| death_in(trace).is_some_and(Death::is_timeout);
        let (case, last) =
            (&requests[traces.len() - 1].case, traces.last_mut().expect("a batch runs a case"));
        if self.haste == Haste::Untested && has_timed_out(last) {
            *last = self.run_in_new_process(case);
            self.haste = if has_timed_out(last) { Haste::Justified } else { Haste::Off };
            if has_timed_out(last)
                && Comparison::of(case, last.clone()).is_some_and(|it| it.first_wrong().is_some())
            {
                self.note_hang();
                self.uses_short_timeout = true;
            }
        }
        traces
    }

    /// Records that a hang has come again in a new process.
    pub fn note_hang(&mut self) {
        (self.has_hung, self.has_hung_in_step) = (true, true);
    }

    /// The timeout for a step that is yet to be checked.
    fn timeout(&self) -> Duration {
        self.timeout / if self.has_hung { AFTER_A_HANG } else { 1 }
    }

    /// In a quick lab, a step that has hung has lost its marks for that, and only a smaller case is still sought.
    fn whole_timeout(&self) -> Duration {
        if C::IS_QUICK && self.has_hung_in_step {
            HASTY_TIMEOUT.min(self.timeout())
        } else {
            self.timeout()
        }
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
        self.run(case, self.whole_timeout())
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
        let short = match (C::IS_QUICK && self.has_hung_in_step, self.has_hung) {
            (true, _) => HASTY_TIMEOUT / 4,
            (_, true) => SHORT_TIMEOUT / 2,
            _ => SHORT_TIMEOUT,
        };
        if self.uses_short_timeout { short.min(self.timeout()) } else { self.whole_timeout() }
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
