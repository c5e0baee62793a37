//! Starts a worker, and waits for it to load the answer.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::anyhow;

use super::launch::{Launch, Skipped};
use super::pipes::Pipes;
use super::protocol::{self, Hello, LoadMessage, Unfit};
use crate::engine::failure::{Death, Raised};
use crate::value::data::Lack;

const LOAD_TIMEOUT: Duration = Duration::from_secs(10);
/// For a statement that defines nothing, such as a loop or a call.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(2);
const MOST_SKIPPED: usize = 20;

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

/// Starts again without each statement that hangs or crashes, until the answer loads.
pub fn connect_skipping(launch: &Launch) -> Result<(Pipes, Handshake), StartError> {
    loop {
        let mut running = None;
        match (connect_noting(launch, &mut running), running) {
            (Err(StartError::Died(death)), Some(at))
                if death != Death::OutOfTime && launch.skipped().len() < MOST_SKIPPED =>
            {
                let mut skipped = launch.skipped.lock().expect("nothing panics with the list");
                skipped.push(Skipped { at, death });
            }
            (connected, _) => return connected,
        }
    }
}

pub fn connect(launch: &Launch) -> Result<(Pipes, Handshake), StartError> {
    connect_noting(launch, &mut None)
}

/// `running` is left at the last statement that the worker announced.
fn connect_noting(
    launch: &Launch,
    running: &mut Option<String>,
) -> Result<(Pipes, Handshake), StartError> {
    let mut pipes = launch.open().map_err(StartError::Setup)?;
    // The hello comes before the answer is loaded, so its lack is the worker's own fault.
    let hello = pipes.line(3 * LOAD_TIMEOUT).and_then(|line| protocol::parse::<Hello>(&line));
    let hello = hello.map_err(|death| match death {
        Death::OutOfTime => StartError::Died(death),
        _ => StartError::Setup(anyhow!(
            "the worker {} sent no hello: {death}",
            launch.program.display()
        )),
    })?;
    hello.check(launch.lab).map_err(|unfit| StartError::Unfit(launch.program.clone(), unfit))?;
    let mut handshake = await_load(&mut pipes, running)?;
    handshake.lacks.extend(hello.cannot_hold);
    handshake.notes.extend(launch.skipped().iter().map(|Skipped { at, death }| match death {
        Death::Timeout(_) => format!("{at} did not finish, so it was left out."),
        _ => format!("{at} was left out, because it stopped the program: {death}."),
    }));
    Ok((pipes, Handshake { can_reset: hello.can_reset, ..handshake }))
}

pub fn await_load(
    pipes: &mut Pipes,
    running: &mut Option<String>,
) -> Result<Handshake, StartError> {
    let mut timeout = LOAD_TIMEOUT;
    loop {
        let line = pipes.line(timeout);
        match line.and_then(|line| protocol::parse(&line)).map_err(StartError::Died)? {
            LoadMessage::Loading { at, defines } => {
                timeout = if defines { LOAD_TIMEOUT } else { STATEMENT_TIMEOUT };
                *running = Some(format!("{at:.1000}"));
            }
            LoadMessage::Loaded { cannot_hold, missing, notes } => {
                return Ok(Handshake { lacks: cannot_hold, missing, notes, can_reset: false });
            }
            LoadMessage::LoadFailed(raised) => return Err(StartError::Raised(raised)),
        }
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
