//! A subject in another process: a Python or Rust submission, or any program that speaks the
//! protocol. A worker reports observations, and only this side judges them.

pub mod command;
mod launch;
mod meter;
pub mod pipes;
pub mod protocol;
pub mod python;
pub mod rust;
mod start;
pub mod suite;

use std::time::Duration;

use super::case::{Case, Observation, Subject, Trace, death_in};
use super::failure::Death;
pub use launch::{Launch, Skipped};
use pipes::Pipes;
use protocol::Request;
pub use start::{Handshake, StartError};
use start::{await_load, connect, connect_skipping};

/// On top of a case's own timeout.
const EACH_CALL: Duration = Duration::from_millis(10);

/// A subject that may remember earlier cases, hang or crash.
pub trait Process<C: Case> {
    /// Runs a case after whatever ran before it.
    fn run(&mut self, case: &C, timeout: Duration) -> Trace<C>;

    /// Runs at least one case, and goes on until a death, or until [`Process::charged`] passes `late`.
    fn run_batch(
        &mut self,
        requests: &[Request<C>],
        timeout: Duration,
        late: Duration,
    ) -> Vec<Trace<C>>;

    /// The time that all its cases so far have been charged.
    fn charged(&self) -> Duration;

    /// Makes the answer forget all earlier calls, as cheaply as it can.
    fn reset(&mut self);

    /// The next case runs in a new process.
    fn restart(&mut self);

    /// Makes each later reset a restart, for an answer that keeps state where a reset does not reach.
    fn distrust_resets(&mut self);
}

pub struct Worker<'a> {
    launch: &'a Launch,
    /// For one case, when the worker is used as a [`Subject`].
    timeout: Duration,
    pub handshake: Handshake,
    pipes: Option<Pipes>,
    has_run: bool,
    charged: Duration,
    /// Set if the worker could not be started again, through no fault of the answer's.
    pub restart_error: Option<StartError>,
}

impl<'a> Worker<'a> {
    pub fn start(launch: &'a Launch, timeout: Duration) -> Result<Worker<'a>, StartError> {
        let (pipes, handshake) = connect_skipping(launch)?;
        Ok(Worker {
            launch,
            timeout,
            handshake,
            pipes: Some(pipes),
            has_run: false,
            charged: Duration::ZERO,
            restart_error: None,
        })
    }

    /// Sends requests ahead of their replies. Each must then be met by [`Worker::receive`], until
    /// the process dies.
    fn send(&mut self, requests: Vec<u8>) {
        self.has_run = true;
        if self.pipes.is_none()
            && self.restart_error.is_none()
            && !self.launch.deadline.has_passed()
        {
            match connect(self.launch) {
                Ok((pipes, _)) => self.pipes = Some(pipes),
                Err(error) if error.is_the_answers_fault() => {}
                Err(error) => self.restart_error = Some(error),
            }
        }
        if let Some(pipes) = &self.pipes {
            pipes.send(requests);
        }
    }

    /// With `is_per_call`, each observation has the timeout to itself. A hang is then noticed as soon
    /// in a long case as in a short one, and an answer that is only slow gets through.
    fn receive<C: Case>(&mut self, case: &C, timeout: Duration, is_per_call: bool) -> Trace<C> {
        let wanted = case.observations();
        let calls = case.cost().saturating_sub(if is_per_call { wanted } else { 0 });
        let timeout = timeout + EACH_CALL * calls as u32;
        let (started, mut trace) = (self.charged, Vec::new());
        while trace.len() < wanted {
            let left =
                if is_per_call { timeout } else { timeout.saturating_sub(self.charged - started) };
            let line = self.pipes.as_mut().map_or(Err(Death::ReloadFailed), |pipes| {
                let (before, line) = (pipes.charged, pipes.line(left));
                self.charged += pipes.charged - before;
                line
            });
            let death = match line.and_then(|line| protocol::parse::<Trace<C>>(&line)) {
                Ok(more) if (1..=wanted - trace.len()).contains(&more.len()) => {
                    trace.extend(more);
                    continue;
                }
                Ok(_) => Death::BadReply("the wrong number of observations".to_owned()),
                Err(Death::Timeout(_)) => Death::Timeout(timeout),
                Err(death) => death,
            };
            trace.resize(wanted, Observation::died(death));
            Process::<C>::restart(self);
        }
        trace
    }
}

impl<C: Case> Process<C> for Worker<'_> {
    fn run(&mut self, case: &C, timeout: Duration) -> Trace<C> {
        self.send(protocol::line(case, true));
        self.receive(case, timeout, true)
    }

    fn run_batch(
        &mut self,
        requests: &[Request<C>],
        timeout: Duration,
        late: Duration,
    ) -> Vec<Trace<C>> {
        self.send(requests.iter().map(|request| &request.line[..]).collect::<Vec<_>>().concat());
        let mut traces = Vec::new();
        for request in requests {
            let trace = self.receive(&request.case, timeout, false);
            let is_over = death_in(&trace).is_some() || self.charged > late;
            traces.push(trace);
            if is_over {
                Process::<C>::restart(self);
                break;
            }
        }
        traces
    }

    fn charged(&self) -> Duration {
        self.charged
    }

    fn reset(&mut self) {
        let reset = |pipes: &mut Pipes| {
            pipes.send(protocol::RESET.to_vec());
            await_load(pipes, &mut None).is_ok()
        };
        if std::mem::take(&mut self.has_run) {
            self.handshake.can_reset =
                self.handshake.can_reset && self.pipes.as_mut().is_none_or(reset);
            self.pipes.take_if(|_| !self.handshake.can_reset);
        }
    }

    fn restart(&mut self) {
        (self.pipes, self.has_run) = (None, false);
    }

    fn distrust_resets(&mut self) {
        self.handshake.can_reset = false;
    }
}

impl<C: Case> Subject<C> for Worker<'_> {
    fn observe(&mut self, case: &C) -> Trace<C> {
        Process::<C>::reset(self);
        self.run(case, self.timeout)
    }
}
