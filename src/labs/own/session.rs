//! A confined process that runs scripts on an author's or a user's own code, and on its mutants.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::call::Call;
use super::folder::{Folder, REFERENCE};
use super::observation::Observation;
use super::reading::Reading;
use super::value::Value;
use crate::engine::failure::Death;
use crate::engine::worker::Launch;
use crate::engine::worker::pipes::Pipes;
use crate::engine::worker::protocol::{self, json_line};

/// The script stops a loop in Python sooner than this, and names its line.
const LOAD_TIMEOUT: Duration = Duration::from_secs(20);
const TEST_TIMEOUT: Duration = Duration::from_secs(2);
/// For a script that is stuck outside Python's own lines, which are counted. Each line adds `EACH_LINE`.
const SCRIPT_TIMEOUT: Duration = Duration::from_millis(500);
const EACH_LINE: Duration = Duration::from_micros(5);

/// What the reference, or a mutant, did on one script.
#[derive(Deserialize)]
pub struct Run {
    pub trace: Vec<Observation>,
    #[serde(default)]
    pub lines: Vec<u32>,
    /// How many lines its last call ran.
    #[serde(default)]
    pub work: i64,
    #[serde(default)]
    pub prints_at: Option<u32>,
    /// The other traces that it gives if floats are rounded up, or down.
    #[serde(default)]
    pub rounded: Vec<Vec<Observation>>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Request<'a> {
    Run(&'a [Call]),
    InnerCalls(u8, &'a [Call]),
    Accept(&'a Call, &'a Value),
}

/// It starts its process when it is first asked, and again after a death.
pub struct Session {
    /// What messages call the code that it runs.
    name: &'static str,
    launch: Launch,
    /// The lines that get a new process ready: the lab's, and then a mutant's.
    setup: Vec<Arc<[u8]>>,
    budget: u64,
    pipes: Option<Pipes>,
}

impl Session {
    /// `start` is the first request of each process. One call may run `budget` lines.
    pub fn start(
        name: &'static str,
        launch: Launch,
        start: &impl Serialize,
        budget: u64,
    ) -> Session {
        Session {
            name,
            launch,
            setup: vec![json_line(&json!({"start": start})).into()],
            budget,
            pipes: None,
        }
    }

    pub fn read(launch: &Launch, folder: &Folder) -> Result<Reading> {
        let mut session =
            Session { setup: Vec::new(), ..Session::start(REFERENCE, launch.clone(), &(), 0) };
        session.ask(&json_line(&json!({"read": folder.files})))?.map_err(|mistake| anyhow!(mistake))
    }

    pub fn new(launch: Launch, folder: &Folder, reading: &Reading) -> Session {
        let (given, settings) = (&reading.interface.given, &reading.settings);
        let start = json!({"given": given, "signatures": reading.interface.signatures, "settings": settings, "reference": folder.reference(), "contract": folder.contract()});
        Session::start(REFERENCE, launch, &start, settings.budget)
    }

    /// One for the same reference, with a process of its own.
    pub fn another(&self) -> Session {
        Session {
            name: self.name,
            launch: self.launch.clone(),
            setup: self.setup[..1].to_vec(),
            budget: self.budget,
            pipes: None,
        }
    }

    /// The same, with other hashes for strings, and each set's members in the opposite order.
    pub fn reordered(&self) -> Session {
        let mut other = self.another();
        other.setup.push(json_line(&json!({"reorder": null})).into());
        other.launch = other.launch.unforked();
        other.launch.environment.push(("PYTHONHASHSEED", "1".into()));
        other
    }

    pub fn in_another_time_zone(mut self) -> Session {
        self.launch.environment.push(("TZ", "FAR+11".into()));
        self
    }

    /// Later scripts are run on this mutant. The inner error is why it does not load.
    pub fn mutate(&mut self, mutant: &impl Serialize) -> Result<Result<(), String>> {
        self.setup.truncate(1);
        let request = json_line(&json!({"mutate": mutant}));
        let loaded = self.ask(&request).unwrap_or_else(|error| Err(error.to_string()));
        self.setup.extend(loaded.is_ok().then(|| request.into()));
        self.open().map(|_| loaded)
    }

    pub fn accepts(&mut self, call: &Call, result: &Value) -> Result<bool> {
        self.ask(&json_line(&Request::Accept(call, result)))?.map_err(|mistake| anyhow!(mistake))
    }

    pub fn inner_calls(&mut self, step: u8, calls: &[Call]) -> Result<Vec<Vec<Call>>> {
        self.ask(&json_line(&Request::InnerCalls(step, calls)))?.map_err(|mistake| anyhow!(mistake))
    }

    /// Runs a written test. The inner error is that it hung, or ended the process.
    pub fn test<T: DeserializeOwned>(&mut self, test: &impl Serialize) -> Result<Result<T, Death>> {
        let pipes = self.open()?;
        pipes.send(json_line(&json!({"test": test})));
        match pipes.line(TEST_TIMEOUT).and_then(|line| protocol::parse::<Result<T, String>>(&line))
        {
            Ok(reply) => reply.map(Ok).map_err(|cause| anyhow!(cause)),
            Err(Death::OutOfTime) => bail!("interrupted"),
            Err(death) => {
                self.pipes = None;
                Ok(Err(death))
            }
        }
    }

    /// Runs scripts back to back, up to the first that ends the process.
    pub fn run(&mut self, scripts: &[&[Call]]) -> Result<Vec<Result<Run, Death>>> {
        let (budget, pipes) = (self.budget, self.open()?);
        pipes.send(scripts.iter().flat_map(|calls| json_line(&Request::Run(calls))).collect());
        let mut runs = Vec::new();
        for calls in scripts {
            let timeout = SCRIPT_TIMEOUT + EACH_LINE.mul_f64(budget as f64 * calls.len() as f64);
            match pipes.line(timeout).and_then(|line| protocol::parse::<Result<Run, String>>(&line))
            {
                Ok(Ok(run)) if run.trace.len() == calls.len() => runs.push(Ok(run)),
                Err(Death::OutOfTime) => bail!("interrupted"),
                failed => {
                    runs.push(Err(failed.err().unwrap_or(Death::ReloadFailed)));
                    self.pipes = None;
                    break;
                }
            }
        }
        Ok(runs)
    }

    /// The inner error is a mistake of the author's.
    fn ask<T: DeserializeOwned>(&mut self, request: &[u8]) -> Result<Result<T, String>> {
        let pipes = self.open()?;
        pipes.send(request.to_vec());
        let reply = pipes.line(LOAD_TIMEOUT).and_then(|line| protocol::parse(&line));
        reply.map_err(|death| {
            self.pipes = None;
            match death {
                Death::OutOfTime => anyhow!("interrupted"),
                Death::Timeout(_) => {
                    anyhow!("{}: {death}. Look for a loop or a wait that never ends.", self.name)
                }
                _ => anyhow!("{} could not be run: {death}", self.name),
            }
        })
    }

    fn open(&mut self) -> Result<&mut Pipes> {
        if self.pipes.is_none() {
            // A confined process ends with the thread that started it, and rayon's threads last.
            self.pipes = Some(rayon::scope(|_| self.launch.open())?);
            for request in self.setup.clone() {
                self.ask::<()>(&request)?.map_err(|mistake| anyhow!(mistake))?;
            }
        }
        Ok(self.pipes.as_mut().expect("it has just been opened"))
    }
}
