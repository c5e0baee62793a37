//! A subject in another process: a Python or Rust submission, or any program that speaks the
//! protocol. A worker reports observations, and only this side judges them.

pub mod command;
mod launch;
pub mod pipes;
pub mod protocol;
pub mod python;
pub mod rust;
pub mod suite;

use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::anyhow;

use super::case::{Case, Observation, Subject, Trace, death_in};
use super::failure::{Death, Raised};
use crate::value::data::Lack;
pub use launch::Launch;
use pipes::Pipes;
use protocol::{Hello, Load, Request, Unfit};

const LOAD_TIMEOUT: Duration = Duration::from_secs(10);
/// On top of a case's own timeout.
const EACH_CALL: Duration = Duration::from_millis(10);

/// A subject that may remember earlier cases, hang or crash.
pub trait Process<C: Case> {
    /// Runs a case after whatever ran before it.
    fn run(&mut self, case: &C, timeout: Duration) -> Trace<C>;

    /// Runs at least one case, and goes on until a death or the deadline.
    fn run_batch(
        &mut self,
        requests: &[Request<C>],
        timeout: Duration,
        deadline: Instant,
    ) -> Vec<Trace<C>>;

    /// Makes the answer forget all earlier calls, as cheaply as it can.
    fn reset(&mut self);

    /// The next case runs in a new process.
    fn restart(&mut self);

    /// Makes each later reset a restart, for an answer that keeps state where a reset does not reach.
    fn distrust_resets(&mut self);
}

#[derive(Debug)]
pub enum StartError {
    /// The answer raised an error as it was loaded.
    Raised(Raised),
    /// The answer hung or crashed as it was loaded.
    Died(Death),
    /// The worker's program, and what is wrong with its hello.
    Unfit(PathBuf, Unfit),
    /// Any other failure that is not the answer's.
    Setup(anyhow::Error),
}

/// What a worker said of itself and of the answer.
#[derive(Clone, Default)]
pub struct Handshake {
    pub lacks: Vec<Lack>,
    pub missing: Vec<String>,
    pub notes: Vec<String>,
    pub can_reset: bool,
}

pub struct Worker<'a> {
    launch: &'a Launch,
    /// For one case, when the worker is used as a [`Subject`].
    timeout: Duration,
    pub handshake: Handshake,
    pipes: Option<Pipes>,
    has_run: bool,
    /// Set if the worker could not be started again, through no fault of the answer's.
    pub restart_error: Option<StartError>,
}

impl<'a> Worker<'a> {
    pub fn start(launch: &'a Launch, timeout: Duration) -> Result<Worker<'a>, StartError> {
        let (pipes, handshake) = connect(launch)?;
        Ok(Worker {
            launch,
            timeout,
            handshake,
            pipes: Some(pipes),
            has_run: false,
            restart_error: None,
        })
    }

    /// Sends requests ahead of their replies. Each must then be met by [`Worker::receive`], until
    /// the process dies.
    fn send(&mut self, requests: Vec<u8>) {
        self.has_run = true;
        if self.pipes.is_none() && self.restart_error.is_none() {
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

    fn receive<C: Case>(&mut self, case: &C, timeout: Duration) -> Trace<C> {
        let (timeout, wanted) = (timeout + EACH_CALL * case.cost() as u32, case.observations());
        let (started, mut trace) = (Instant::now(), Vec::new());
        while trace.len() < wanted {
            let left = timeout.saturating_sub(started.elapsed());
            let line =
                self.pipes.as_mut().map_or(Err(Death::ReloadFailed), |pipes| pipes.line(left));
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
        self.receive(case, timeout)
    }

    fn run_batch(
        &mut self,
        requests: &[Request<C>],
        timeout: Duration,
        deadline: Instant,
    ) -> Vec<Trace<C>> {
        self.send(requests.iter().map(|request| &request.line[..]).collect::<Vec<_>>().concat());
        let mut traces = Vec::new();
        for request in requests {
            let trace = self.receive(&request.case, timeout);
            let is_over = death_in(&trace).is_some() || Instant::now() > deadline;
            traces.push(trace);
            if is_over {
                Process::<C>::restart(self);
                break;
            }
        }
        traces
    }

    fn reset(&mut self) {
        let reset = |pipes: &mut Pipes| {
            pipes.send(protocol::RESET.to_vec());
            matches!(message(pipes, LOAD_TIMEOUT), Ok(Load::Loaded { .. }))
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

fn message<T: serde::de::DeserializeOwned>(
    pipes: &mut Pipes,
    timeout: Duration,
) -> Result<T, Death> {
    protocol::parse(&pipes.line(timeout)?)
}

fn connect(launch: &Launch) -> Result<(Pipes, Handshake), StartError> {
    let mut pipes = launch.open().map_err(StartError::Setup)?;
    // The hello comes before the answer is loaded, so its lack is the worker's own fault.
    let hello: Hello = message(&mut pipes, 3 * LOAD_TIMEOUT).map_err(|death| {
        StartError::Setup(anyhow!("the worker {} sent no hello: {death}", launch.program.display()))
    })?;
    hello.check(launch.lab).map_err(|unfit| StartError::Unfit(launch.program.clone(), unfit))?;
    match message(&mut pipes, LOAD_TIMEOUT).map_err(StartError::Died)? {
        Load::Loaded { missing, notes } => Ok((
            pipes,
            Handshake { lacks: hello.cannot_hold, missing, notes, can_reset: hello.can_reset },
        )),
        Load::LoadFailed(raised) => Err(StartError::Raised(raised)),
    }
}

impl fmt::Display for StartError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Raised { name, message, at, .. } = match self {
            StartError::Raised(raised) => raised,
            StartError::Died(death) => return write!(out, "while loading: {death}"),
            StartError::Unfit(program, unfit) => {
                return write!(out, "the worker {} {unfit}", program.display());
            }
            StartError::Setup(error) => return write!(out, "{error:#}"),
        };
        let place = at.as_ref().map_or_else(String::new, |at| format!("{at}: "));
        write!(out, "{:.500}", format!("{place}{name}: {message}").trim_end_matches([':', ' ']))?;
        if ["EOFError", "SystemExit"].contains(&name.as_str()) {
            out.write_str(
                "\nCode that asks for input or exits belongs under `if __name__ == \"__main__\":`.",
            )?;
        }
        Ok(())
    }
}

impl StartError {
    pub fn is_the_answers_fault(&self) -> bool {
        matches!(self, StartError::Raised(_) | StartError::Died(_))
    }

    /// For a job that cannot go on without the answer.
    pub fn into_error(self) -> anyhow::Error {
        match self {
            StartError::Died(death) => anyhow!("the answer does not load: {death}"),
            StartError::Raised(_) => anyhow!("the answer does not load: {self}"),
            _ => anyhow!("{self}"),
        }
    }
}
