//! Runs a user's own tests on their code, and on each mutant of it. `project_tests.py` is the other end.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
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
    pub imports: Imports,
}

/// These members of the layout, as the tests turn out to have them.
#[derive(Deserialize)]
pub struct Imports {
    pub modules: BTreeMap<String, String>,
    pub paths: Vec<String>,
}

#[derive(Deserialize)]
pub struct Test {
    pub name: String,
    pub failure: Option<String>,
    /// Of processor time.
    seconds: f64,
    /// On the clock.
    waited: f64,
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
    /// Whether some tests pass on the unchanged code, by whether they were collected afresh, and their names.
    controls: HashMap<(bool, Vec<String>), bool>,
}

impl<'a> Suite<'a> {
    pub fn new(launch: &'a Launch, layout: &'a Layout) -> Suite<'a> {
        Suite { launch, layout, processes: [None, None], controls: HashMap::new() }
    }

    /// It must be followed by [`Suite::outline`].
    pub fn survey(&mut self) -> Result<Survey> {
        self.process(false)?.send(json_line(&json!({"most_seconds": SURVEY_SECONDS})));
        self.reply(false, SURVEY_SECONDS)
    }

    pub fn outline<T: DeserializeOwned>(&mut self) -> Result<T> {
        let outline = self.reply(false, SURVEY_SECONDS)?;
        self.reply::<(Outcome, usize)>(false, SURVEY_SECONDS).map(|_| outline)
    }

    /// Runs those of the `tests` that reach it, the quickest first, until one fails.
    pub fn try_mutant(&mut self, mutant: &Mutant, tests: &[&Test]) -> Result<Outcome> {
        let mut reaching = Vec::from_iter(
            tests
                .iter()
                .copied()
                .filter(|test| mutant.site.is_none_or(|site| meets(site, &test.lines))),
        );
        if reaching.is_empty() {
            return Ok(Outcome::Missed);
        }
        reaching.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
        // A test may depend on an earlier one, and then needs them all, in their own order.
        match self.controlled(&mutant.edit, &reaching)? {
            Some(outcome) => Ok(outcome),
            None => self
                .controlled(&mutant.edit, tests)?
                .context("the tests do not pass each time that they are run on the unchanged code"),
        }
    }

    /// `None` if the same tests do not pass without the mutant either.
    fn controlled(&mut self, edit: &Edit, tests: &[&Test]) -> Result<Option<Outcome>> {
        let seconds = tests.iter().map(|test| test.seconds).sum();
        let patched = if edit.code.is_some() {
            Some(self.run(false, Some(edit), tests, seconds)?)
        } else {
            None
        };
        let (is_fresh, (outcome, begun)) = match patched {
            Some(ran) if ran.0 != Outcome::NeedsReload => (false, ran),
            _ => (true, self.run(true, Some(edit), tests, seconds)?),
        };
        if !matches!(outcome, Outcome::Caught | Outcome::Timeout) {
            return Ok(Some(outcome));
        }
        let tests = &tests[..if is_fresh { tests.len() } else { begun.clamp(1, tests.len()) }];
        let key = (is_fresh, Vec::from_iter(tests.iter().map(|test| test.name.clone())));
        let passes = match self.controls.get(&key) {
            Some(passes) => *passes,
            None => self.run(is_fresh, None, tests, seconds)?.0 == Outcome::Missed,
        };
        self.controls.insert(key, passes);
        Ok(passes.then_some(outcome))
    }

    /// Also gives how many of the tests were begun. Their time limit follows from the `seconds` that they took at first.
    fn run(
        &mut self,
        is_fresh: bool,
        edit: Option<&Edit>,
        tests: &[&Test],
        seconds: f64,
    ) -> Result<(Outcome, usize)> {
        let (names, most_seconds) = (
            Vec::from_iter(tests.iter().map(|test| &test.name)),
            20.0 + 20.0 * seconds + 5.0 * tests.iter().map(|test| test.waited).sum::<f64>(),
        );
        let request =
            json!({"edit": edit, "tests": names, "seconds": seconds, "most_seconds": most_seconds});
        self.process(is_fresh)?.send(json_line(&request));
        self.reply(is_fresh, SURVEY_SECONDS + most_seconds)
    }

    /// Adds a module's text to a test file, and runs the tests of these names. Gives the index of the first that fails.
    pub fn first_failure(
        &mut self,
        addition: &str,
        names: &[&str],
        own: &[&Test],
    ) -> Result<Option<usize>> {
        let seconds = 1.0 + own.iter().map(|test| test.seconds + test.waited).sum::<f64>();
        let request = json!({"edit": null, "addition": addition, "tests": names, "seconds": seconds, "most_seconds": 20.0 * seconds});
        self.process(true)?.send(json_line(&request));
        let (outcome, begun): (Outcome, usize) = self.reply(true, SURVEY_SECONDS)?;
        Ok((outcome != Outcome::Missed).then_some(begun.saturating_sub(1)))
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
            protocol::parse::<Result<(Outcome, usize), String>>(&line),
        ) {
            (Ok(reply), _) => reply.map_err(|cause| anyhow!(cause)),
            (_, Ok(_)) => {
                Err(anyhow!("the tests end their process or never finish, on the unchanged code"))
            }
            (Err(death), _) => Err(anyhow!("the tests could not be run: {death}")),
        }
    }
}
