//! A subject in another process: a Python or Rust submission, or any program that speaks the
//! protocol. A worker reports observations, and only this side judges them.

pub mod command;
pub mod pipes;
pub mod protocol;
pub mod python;
pub mod rust;
pub mod suite;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

use crate::case::{self, Case, Lack, Observation, Op, Outcome, Raised};
use crate::sandbox::{Confined, Policy};
use crate::subject::Subject;
use pipes::{Pipes, Silence};
use protocol::{Hello, Load};

const STARTS_WITHIN: Duration = Duration::from_secs(10);
/// On top of a case's own allowance.
const EACH_CALL: Duration = Duration::from_millis(10);
/// A crowd's calls are small, and never leave the worker.
const CROWD_CALLS_AS_ONE: usize = 25;

/// How to start a worker.
#[derive(Clone)]
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: Vec<(&'static str, OsString)>,
    /// Where it starts, if not in its scratch folder.
    pub folder: Option<PathBuf>,
    pub policy: Policy,
}

impl Launch {
    pub fn new(
        program: PathBuf,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
        policy: Policy,
    ) -> Launch {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Launch { program, arguments, environment: Vec::new(), folder: None, policy }
    }

    pub fn open(&self) -> Result<Pipes> {
        let open = || {
            let mut confined = Confined::new(&self.program)?;
            confined.command.args(&self.arguments).envs(self.environment.clone());
            self.folder.iter().for_each(|folder| _ = confined.command.current_dir(folder));
            Pipes::open(confined, &self.policy)
        };
        open().with_context(|| format!("cannot start {}", self.program.display()))
    }
}

/// Why there is no worker.
pub enum NoWorker {
    /// The submission's own fault.
    Load(Raised),
    Silent(String),
    /// Not the submission's fault.
    Broken(anyhow::Error),
}

/// What a worker said of itself and of the submission.
#[derive(Clone, Default)]
pub struct Greeting {
    pub lacks: Vec<Lack>,
    pub missing: Vec<String>,
    pub notes: Vec<String>,
    can_reset: bool,
}

pub struct Worker<'a> {
    launch: &'a Launch,
    /// How long one case may take.
    pub patience: Duration,
    pub greeting: Greeting,
    pipes: Option<Pipes>,
    is_fresh: bool,
    /// How many times the process has died or been ended for silence.
    pub deaths: usize,
    /// Set if the worker could not be started again, through no fault of the submission's.
    pub breakdown: Option<anyhow::Error>,
}

impl<'a> Worker<'a> {
    pub fn start(launch: &'a Launch, patience: Duration) -> Result<Worker<'a>, NoWorker> {
        let (pipes, greeting) = greet(launch)?;
        Ok(Worker {
            launch,
            patience,
            greeting,
            pipes: Some(pipes),
            is_fresh: true,
            deaths: 0,
            breakdown: None,
        })
    }

    /// Makes the submission forget all earlier calls, as cheaply as the worker can.
    pub fn refresh(&mut self) {
        let reset = |pipes: &mut Pipes| {
            pipes.send(protocol::RESET.to_vec());
            matches!(message(pipes, STARTS_WITHIN), Ok(Load::Loaded { .. }))
        };
        if !self.is_fresh {
            self.greeting.can_reset =
                self.greeting.can_reset && self.pipes.as_mut().is_none_or(reset);
            self.pipes.take_if(|_| !self.greeting.can_reset);
            self.is_fresh = true;
        }
    }

    /// The next case runs in a new process.
    pub fn restart(&mut self) {
        (self.pipes, self.is_fresh) = (None, true);
    }

    /// For a submission that keeps state where a reset does not reach.
    pub fn distrust_resets(&mut self) {
        self.greeting.can_reset = false;
    }

    /// Runs a case after whatever ran before it.
    pub fn run(&mut self, case: &Case) -> Vec<Observation> {
        self.send(protocol::request(case, true));
        self.receive(case)
    }

    /// Sends requests ahead of their replies. Each must then be met by [`Worker::receive`], until
    /// the process dies.
    pub fn send(&mut self, requests: Vec<u8>) {
        self.is_fresh = false;
        if self.pipes.is_none() && self.breakdown.is_none() {
            match greet(self.launch) {
                Ok((pipes, _)) => self.pipes = Some(pipes),
                Err(NoWorker::Broken(error)) => self.breakdown = Some(error),
                Err(NoWorker::Load(_) | NoWorker::Silent(_)) => {}
            }
        }
        self.pipes.iter().for_each(|pipes| pipes.send(requests.clone()));
    }

    pub fn receive(&mut self, case: &Case) -> Vec<Observation> {
        let calls = case.ops.iter().map(|op| {
            if let Op::Crowd { count, .. } = op { count / CROWD_CALLS_AS_ONE } else { 1 }
        });
        let patience = self.patience + EACH_CALL * calls.sum::<usize>() as u32;
        let (started, mut trace) = (Instant::now(), Vec::new());
        while trace.len() < case.ops.len() {
            let left = patience.saturating_sub(started.elapsed());
            let reply =
                self.pipes.as_mut().map_or(Err(Trouble::NotLoaded), |pipes| message(pipes, left));
            let cause = match reply {
                Ok::<Vec<Observation>, _>(more)
                    if (1..=case.ops.len() - trace.len()).contains(&more.len()) =>
                {
                    trace.extend(more);
                    continue;
                }
                Ok(_) => Trouble::Garbled("the wrong number of observations".to_owned()).cause(),
                Err(Trouble::Silent(Silence::TimedOut(_))) => Silence::TimedOut(patience).cause(),
                Err(trouble) => trouble.cause(),
            };
            trace.resize(case.ops.len(), Outcome::Died(cause).into());
            self.deaths += 1;
            self.restart();
        }
        trace
    }
}

impl Subject for Worker<'_> {
    fn observe(&mut self, case: &Case) -> Vec<Observation> {
        self.refresh();
        self.run(case)
    }
}

enum Trouble {
    Silent(Silence),
    Garbled(String),
    NotLoaded,
}

impl Trouble {
    fn cause(&self) -> String {
        match self {
            Trouble::Silent(silence) => silence.cause(),
            Trouble::NotLoaded => "the answer loaded once, and then failed to load".to_owned(),
            Trouble::Garbled(problem) => {
                format!("a reply that breaks the worker protocol: {problem}")
            }
        }
    }
}

fn message<T: DeserializeOwned>(pipes: &mut Pipes, patience: Duration) -> Result<T, Trouble> {
    let line = pipes.line(patience).map_err(Trouble::Silent)?;
    case::from_json(&line).map_err(|error| {
        let start: String = String::from_utf8_lossy(&line).trim_end().chars().take(60).collect();
        let problem: String = error.to_string().chars().take(120).collect();
        Trouble::Garbled(format!("{problem}, in {start:?}"))
    })
}

fn greet(launch: &Launch) -> Result<(Pipes, Greeting), NoWorker> {
    let mut pipes = launch.open().map_err(NoWorker::Broken)?;
    // The hello comes before the submission is loaded, so its lack is the worker's own fault.
    let broken = |problem: String| {
        NoWorker::Broken(anyhow::anyhow!("the worker {} {problem}", launch.program.display()))
    };
    let hello: Hello = message(&mut pipes, 3 * STARTS_WITHIN)
        .map_err(|trouble| broken(format!("sent no hello: {}", trouble.cause())))?;
    if hello.protocol != protocol::VERSION {
        return Err(broken(format!(
            "speaks protocol {}, and this samekey speaks {}",
            hello.protocol,
            protocol::VERSION
        )));
    }
    match message(&mut pipes, STARTS_WITHIN).map_err(|trouble| NoWorker::Silent(trouble.cause()))? {
        Load::Loaded { missing, notes } => Ok((
            pipes,
            Greeting { lacks: hello.cannot_hold, missing, notes, can_reset: hello.can_reset },
        )),
        Load::LoadFailed(raised) => Err(NoWorker::Load(raised)),
    }
}
