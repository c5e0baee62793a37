//! Runs a user's own tests on their code, and on each mutant of it. `project_tests.py` is the other end.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::layout::Layout;
use crate::engine::worker::Launch;
use crate::engine::worker::pipes::Pipes;
use crate::engine::worker::protocol::{self, json_line};
use crate::labs::own::reading::{Lines, meets};

/// For all the tests, as they are first run.
const SURVEY_SECONDS: f64 = 1_800.0;

#[derive(Deserialize)]
pub struct Survey {
    pub tests: Vec<Test>,
    pub mutants: Vec<Mutant>,
    /// Of the files that are audited.
    pub texts: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Test {
    pub name: String,
    pub failure: Option<String>,
    /// Of processor time.
    seconds: f64,
    lines: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Mutant {
    pub name: String,
    /// The function or method that it is in.
    pub owner: String,
    pub file: String,
    /// `None` if it runs as its module is imported.
    pub site: Option<Lines>,
    pub function: Lines,
    pub edit: Edit,
}

#[derive(Serialize, Deserialize)]
pub struct Edit {
    /// In characters.
    start: usize,
    end: usize,
    new: String,
    /// Its function's first line and name, if a change to that alone will do.
    code: Option<(u32, String)>,
    file: String,
    statement: Lines,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Caught,
    Missed,
    Timeout,
    Unviable,
    NeedsReload,
}

impl Edit {
    pub fn applied(&self, text: &str) -> String {
        let byte = |character: usize| {
            text.char_indices().nth(character).map_or(text.len(), |(byte, _)| byte)
        };
        [&text[..byte(self.start)], &self.new, &text[byte(self.end)..]].concat()
    }
}

/// Its processes start as they are needed: one that has collected the tests, and one that has not.
pub struct Suite<'a> {
    launch: &'a Launch,
    layout: &'a Layout,
    processes: [Option<Pipes>; 2],
}

impl<'a> Suite<'a> {
    pub fn new(launch: &'a Launch, layout: &'a Layout) -> Suite<'a> {
        Suite { launch, layout, processes: [None, None] }
    }

    /// It must be followed by [`Suite::outline`].
    pub fn survey(&mut self) -> Result<Survey> {
        self.process(false)?.send(json_line(&json!({"most_seconds": SURVEY_SECONDS})));
        self.reply(false, SURVEY_SECONDS)
    }

    pub fn outline<T: DeserializeOwned>(&mut self) -> Result<T> {
        let outline = self.reply(false, SURVEY_SECONDS)?;
        self.reply::<Outcome>(false, SURVEY_SECONDS).map(|_| outline)
    }

    /// Runs those of the `tests` that reach it, the quickest first, until one fails.
    pub fn try_mutant(&mut self, mutant: &Mutant, tests: &[&Test]) -> Result<Outcome> {
        let reaches = |test: &&&Test| mutant.site.is_none_or(|site| meets(site, &test.lines));
        let mut tests = Vec::from_iter(tests.iter().filter(reaches));
        if tests.is_empty() {
            return Ok(Outcome::Missed);
        }
        tests.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
        let (names, seconds) = (
            Vec::from_iter(tests.iter().map(|it| &it.name)),
            tests.iter().map(|it| it.seconds).sum::<f64>(),
        );
        let most_seconds = 20.0 + 20.0 * seconds;
        let request = json_line(
            &json!({"edit": mutant.edit, "tests": names, "seconds": seconds, "most_seconds": most_seconds}),
        );
        let mut run = |is_fresh| {
            self.process(is_fresh)?.send(request.clone());
            self.reply(is_fresh, SURVEY_SECONDS + most_seconds)
        };
        match if mutant.edit.code.is_some() { run(false)? } else { Outcome::NeedsReload } {
            Outcome::NeedsReload => run(true),
            outcome => Ok(outcome),
        }
    }

    fn process(&mut self, is_fresh: bool) -> Result<&mut Pipes> {
        let slot = &mut self.processes[usize::from(is_fresh)];
        if slot.is_none() {
            // A confined process ends with the thread that started it, and rayon's threads last.
            slot.insert(rayon::scope(|_| self.launch.open())?)
                .send(json_line(&json!({"layout": self.layout, "is_fresh": is_fresh})));
        }
        Ok(slot.as_mut().expect("it has just been opened"))
    }

    fn reply<T: DeserializeOwned>(&mut self, is_fresh: bool, seconds: f64) -> Result<T> {
        let line = self.process(is_fresh)?.line(Duration::from_secs_f64(seconds));
        let line = line.map_err(|death| anyhow!("the tests could not be run: {death}"))?;
        match (
            protocol::parse::<Result<T, String>>(&line),
            protocol::parse::<Result<Outcome, String>>(&line),
        ) {
            (Ok(reply), _) => reply.map_err(|cause| anyhow!(cause)),
            (_, Ok(_)) => {
                Err(anyhow!("the tests end their process or never finish, on the unchanged code"))
            }
            (Err(death), _) => Err(anyhow!("the tests could not be run: {death}")),
        }
    }
}
