//! The parent's side of `suite.py`.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Outcome, Pass, SuiteRunner, Tested, Variant, stop};
use crate::engine::failure::Death;
use crate::engine::worker::launch::Launch;
use crate::engine::worker::pipes::Pipes;

const START_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Ready(IgnoredAny),
    NoPytest(IgnoredAny),
    NeedsPytest(IgnoredAny),
    Collected { tests: Vec<String>, unloaded: BTreeMap<String, String> },
    Tested(Tested),
    SetUpFailed(String),
    TearDownFailed(String),
    Finished(IgnoredAny),
    Ended(i32),
}

/// The standard library's runner met tests that it would not run as pytest does.
#[derive(Debug)]
pub struct NeedsPytest;

impl fmt::Display for NeedsPytest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("these tests need pytest")
    }
}

pub struct PythonRunner<'a> {
    launch: &'a Launch,
    /// For one test.
    timeout: Duration,
    pipes: Option<Pipes>,
}

impl<'a> PythonRunner<'a> {
    pub fn new(launch: &'a Launch, timeout: Duration) -> Self {
        PythonRunner { launch, timeout, pipes: None }
    }

    fn start(&self) -> Result<Pipes> {
        let mut pipes = self.launch.open()?;
        let python = self.launch.program.display();
        match pipes.line(START_TIMEOUT).map(|line| serde_json::from_slice(&line)) {
            // The pass that follows will find that the time is up.
            Ok(Ok(Event::Ready(_))) | Err(Death::OutOfTime) => Ok(pipes),
            Ok(Ok(Event::NoPytest(_))) => {
                bail!("{NeedsPytest}; install it with `{python} -m pip install pytest`")
            }
            Ok(_) => bail!("the test runner did not start in {python}"),
            Err(death) => bail!("the test runner did not start in {python}: {death}"),
        }
    }
}

impl SuiteRunner for PythonRunner<'_> {
    fn pass(&mut self, variant: &Variant, except: &[String]) -> Result<Pass> {
        let mut pipes = self.pipes.take().map_or_else(|| self.start(), Ok)?;
        let filter = hex::encode(self.launch.policy.filter_against_forks());
        let request =
            serde_json::json!({"source": variant.python, "except": except, "filter": filter});
        pipes.send(format!("{request}\n").into_bytes());
        let (mut pass, mut failed_fixture, mut is_finished) = (Pass::default(), None, false);
        let ending = loop {
            let room = pass.tests.as_ref().map_or(0, Vec::len).saturating_sub(pass.results.len());
            match pipes.line(self.timeout).map(|line| serde_json::from_slice(&line)) {
                Ok(Ok(Event::Collected { tests, unloaded })) if pass.tests.is_none() => {
                    (pass.tests, pass.unloaded) = (Some(tests), unloaded)
                }
                Ok(Ok(Event::Tested(tested))) if room > 0 => pass.results.push(tested),
                Ok(Ok(Event::NeedsPytest(_))) if pass.tests.is_none() => bail!(NeedsPytest),
                Ok(Ok(Event::SetUpFailed(why))) if !is_finished => failed_fixture = Some(why),
                Ok(Ok(Event::TearDownFailed(why))) if !is_finished => {
                    if let Some(last) = pass.results.last_mut() {
                        (last.outcome, last.why) = (Outcome::Failed, why);
                    }
                }
                Ok(Ok(Event::Finished(_))) if !is_finished => is_finished = true,
                Ok(Ok(Event::Ended(status))) => {
                    self.pipes = Some(pipes);
                    break (Outcome::Crashed, format!("the process ended with status {status}"));
                }
                Ok(_) => {
                    break (Outcome::Crashed, "something wrote to the runner's pipe".to_owned());
                }
                Err(death) => break stop(&death),
            }
        };
        if !is_finished {
            return Ok(Pass { stop: Some(ending), ..pass });
        }
        let (outcome, why) =
            failed_fixture.map_or((Outcome::Skipped, String::new()), |why| (Outcome::Failed, why));
        let unrun = pass
            .tests
            .iter()
            .flatten()
            .filter(|test| !pass.results.iter().any(|tested| tested.test == **test));
        let unrun: Vec<_> =
            unrun.map(|test| Tested { test: test.clone(), outcome, why: why.clone() }).collect();
        pass.results.extend(unrun);
        Ok(pass)
    }
}
