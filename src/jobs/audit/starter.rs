//! Explains a missed mutant of a Rust starter, by looking for an input that shows it.

use std::time::Duration;

use anyhow::{Result, anyhow};

use super::outcomes::Mutation;
use super::verdict::{Row, Status};
use super::{ANSWER, LAB, reach};
use crate::engine::budget::Budget;
use crate::engine::case::{Case as _, Trace, death_in, is_barred, within};
use crate::engine::counterexample::Counterexample;
use crate::engine::deadline::Deadline;
use crate::engine::evidence::Evidence;
use crate::engine::grading::Settings;
use crate::engine::law::{Law, laws_of};
use crate::engine::rust_answer::{Program, RustAnswer};
use crate::engine::search::{Smallest, Trial, search};
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::engine::worker::rust::{BuildFailure, RustBuilder};
use crate::engine::worker::{Process, StartError, Worker};
use crate::labs::requests::case::Case;
use crate::labs::requests::divergence::{Divergence, first_difference};
use crate::labs::requests::laws::STEPS;
use crate::labs::requests::model::Expected;
use crate::value::data::Lack;

const TEST_TIMEOUT: Duration = Duration::from_secs(10);
/// An original that dies this often is not run on the rest of a law's cases.
const LAW_DEATHS: usize = 2;
/// The same for a mutant, on all cases and while one is shrunk.
const MUTANT_DEATHS: usize = 64;
const SHRINK_DEATHS: usize = 12;
const LACKS: [Lack; 1] = [Lack::BigIntegers];

pub struct Auditor<'a> {
    builder: &'a RustBuilder,
    sources: &'a Submission,
    original: Build<'a>,
    baselines: Vec<Baseline>,
}

/// A case, and what the unchanged answer made of it.
struct Baseline {
    law: &'static Law<Case>,
    case: Case,
    trace: Trace<Case>,
}

struct Build<'a> {
    answer: RustAnswer<'a>,
    worker: Program,
}

impl<'a> Auditor<'a> {
    pub fn new(
        builder: &'a RustBuilder,
        sources: &'a Submission,
        sampling: Sampling,
    ) -> Result<Auditor<'a>> {
        let original = build(builder, sources, None)?.map_err(|BuildFailure(errors)| {
            anyhow!(
                "the crate does not build as a starter does, with labkit, sha2 and hex\n{errors}"
            )
        })?;
        let mut baselines = Vec::new();
        let mut worker = original.start()?;
        for law in laws_of(&STEPS) {
            let deaths = Budget::of(LAW_DEATHS);
            let cases = law.cases(sampling).filter_map(|case| within(case, &LACKS));
            for case in cases.take_while(|_| !deaths.is_spent()) {
                baselines.push(Baseline { law, trace: run(&mut worker, &case, &deaths), case });
            }
        }
        drop(worker);
        Ok(Auditor { builder, sources, original, baselines })
    }

    pub fn cases(&self) -> usize {
        self.baselines.len()
    }

    /// `name` is for the test, if there is one.
    pub fn explain(&self, mutation: &Mutation, name: &str) -> Row {
        self.try_explain(mutation, name)
            .unwrap_or_else(|error| Row::of(mutation, Status::CouldNotRun, &format!("{error:#}")))
    }

    fn try_explain(&self, mutation: &Mutation, name: &str) -> Result<Row> {
        let changed = |source: &str| {
            build(self.builder, self.sources, Some((&mutation.file, source)))?
                .map_err(|BuildFailure(errors)| anyhow!("it does not build: {errors}"))
        };
        anyhow::ensure!(
            mutation.file.starts_with("src/"),
            "it lies outside src/, where the answer is"
        );
        let mutant = changed(&mutation.mutated)?;
        let mut trial = GapTrial::new(&self.original, &mutant, name)?;
        search(&self.baselines, &mut trial);
        // A test by the contract is better, so one that pins the original's result comes second.
        if let Some(pinnable) = trial.pinnable.filter(|_| trial.gap.is_none()) {
            trial.accepts_pinned = true;
            search([pinnable], &mut trial);
        }
        if let Some((evidence, test)) = trial.gap.transpose()? {
            let pinned =
                "The test pins what the code gives now, which is not what the reference gives.";
            let reason = if trial.pinned.is_some() { pinned } else { "" };
            return Ok(Row::of(mutation, Status::Gap, reason).with_test(evidence, test));
        }
        anyhow::ensure!(
            !trial.differs,
            "it changes what happens, but only where no test passes on the original; `samekey grade` shows why"
        );
        let instrumented = reach::instrumented(&self.sources.text(&mutation.file), mutation);
        let instrumented =
            changed(&instrumented.ok_or_else(|| anyhow!("its place in the source was not found"))?)
                .map_err(|_| {
                    anyhow!(
                        "no difference in {} cases, and whether it was reached could not be told",
                        self.cases()
                    )
                })?;
        let (mut worker, unlimited) = (instrumented.start()?, Budget::unlimited());
        let reaches = |known: &Baseline| {
            first_difference(&known.trace, &run(&mut worker, &known.case, &unlimited)).is_some()
        };
        let (status, reason) = match (self.baselines.iter().any(reaches), self.cases()) {
            (true, cases) => {
                (Status::NoDifference, format!("Reached, with no difference in {cases} cases."))
            }
            (false, cases) => (Status::NeverReached, format!("None of {cases} cases reached it.")),
        };
        Ok(Row::of(mutation, status, &reason))
    }
}

/// The search for a case on which the mutant differs from the original. Its test confirms it.
struct GapTrial<'a> {
    /// The original's, then the mutant's.
    builds: [&'a Build<'a>; 2],
    workers: [Worker<'a>; 2],
    /// For the test.
    name: &'a str,
    deaths: Budget,
    /// The two differed at all, even if no test could show it.
    differs: bool,
    /// The first case that shows a difference where the original breaks the contract too.
    pinnable: Option<&'a Baseline>,
    accepts_pinned: bool,
    /// What the original gives on the latest suspect, if the contract asks otherwise.
    pinned: Option<(Expected, u32)>,
    has_suspect: bool,
    gap: Option<Result<(Evidence, String)>>,
}

impl<'a> GapTrial<'a> {
    fn new(original: &'a Build, mutant: &'a Build, name: &'a str) -> Result<Self> {
        Ok(GapTrial {
            builds: [original, mutant],
            workers: [original.start()?, mutant.start()?],
            name,
            deaths: Budget::of(MUTANT_DEATHS),
            differs: false,
            pinnable: None,
            accepts_pinned: false,
            pinned: None,
            has_suspect: false,
            gap: None,
        })
    }

    fn written(&self, counterexample: Counterexample<Case>) -> (Evidence, String) {
        Divergence { counterexample, pinned: self.pinned.clone() }.written(self.name)
    }
}

impl<'a> Trial<Case> for GapTrial<'a> {
    type Input = &'a Baseline;

    fn run(&mut self, known: &'a Baseline) -> Vec<Counterexample<Case>> {
        let trace = self.workers[1].run(&known.case, Settings::default().timeout);
        if first_difference(&known.trace, &trace).is_none() {
            return Vec::new();
        }
        self.deaths.spend(death_in(&trace).is_some().into());
        self.differs = true;
        let divergence =
            Divergence::of(known.law, &known.case, &known.trace, &trace).or_else(|| {
                let mut parts = known.case.parts().into_iter().filter(|part| part != &known.case);
                parts.find_map(|part| diverge(known.law, &part, &mut self.workers, &self.deaths))
            });
        let Some(Divergence { counterexample, pinned }) = divergence else { return Vec::new() };
        if pinned.is_some() && !self.accepts_pinned {
            self.pinnable.get_or_insert(known);
            return Vec::new();
        }
        (self.pinned, self.has_suspect) = (pinned, true);
        vec![counterexample]
    }

    fn shrink_budget(&self) -> Budget {
        Budget::of(SHRINK_DEATHS)
    }

    fn try_smaller(
        &mut self,
        found: &Counterexample<Case>,
        case: &Case,
        deaths: &Budget,
    ) -> Option<Counterexample<Case>> {
        case.expected().filter(|_| case.calls_the_answer() && !is_barred(case, &LACKS))?;
        let smaller = diverge(found.law, case, &mut self.workers, deaths);
        let smaller =
            smaller.filter(|smaller| smaller.pinned.is_some() == self.pinned.is_some())?;
        self.pinned = smaller.pinned;
        Some(smaller.counterexample)
    }

    fn confirm_smallest(&mut self, smallest: Counterexample<Case>) -> Smallest<Case> {
        let (_, test) = self.written(smallest.clone());
        let [original, mutant] = self.builds;
        let tells_apart =
            || Ok(original.passes(&test, self.name)? && !mutant.passes(&test, self.name)?);
        match tells_apart() {
            Ok(true) => return Smallest::Stands(smallest),
            Ok(false) => {}
            Err(error) => self.gap = Some(Err(error)),
        }
        Smallest::Falls
    }

    fn record(&mut self, found: Counterexample<Case>) {
        self.gap = Some(Ok(self.written(found)));
    }

    /// Each suspect costs two builds, so the first is the only one.
    fn end_case(&mut self) -> bool {
        !self.has_suspect && !self.deaths.is_spent()
    }
}

fn build<'a>(
    builder: &'a RustBuilder,
    sources: &'a Submission,
    change: Option<(&str, &str)>,
) -> Result<Result<Build<'a>, BuildFailure>> {
    let unchanged = RustAnswer::new(builder, sources, ANSWER);
    let answer = change
        .into_iter()
        .fold(unchanged, |answer, (file, source)| answer.with_source(file, source));
    let main = LAB.materials().rust.expect("the lab takes Rust answers").main;
    Ok(answer.clone().worker(main, &Deadline::default())?.and_then(|worker| {
        match &worker.notes[..] {
            [] => Ok(Build { answer, worker }),
            left_out => Err(BuildFailure(left_out.join("\n"))),
        }
    }))
}

impl Build<'_> {
    fn start(&self) -> Result<Worker<'_>> {
        Worker::start(&self.worker.launch, Settings::default().timeout)
            .map_err(StartError::into_error)
    }

    /// Runs the test as a program, which leaves the crate's own tests out of the build.
    fn passes(&self, test: &str, name: &str) -> Result<bool> {
        const PASSED: &str = "the test has passed";
        let (test, name) = (test.replacen("#[test]\n", "", 1), name.replace('-', "_"));
        let main = format!("{test}\npub fn main() {{ {name}(); println!(\"\\n{PASSED}\"); }}");
        let program = self.answer.clone().program(&main)?;
        let program =
            program.map_err(|BuildFailure(errors)| anyhow!("its test does not build: {errors}"))?;
        let mut pipes = program.launch.open()?;
        let mut lines = std::iter::from_fn(|| pipes.line(TEST_TIMEOUT).ok());
        Ok(lines.any(|line| line.starts_with(PASSED.as_bytes())))
    }
}

/// Cases run back to back. An answer that keeps state would show as a difference that no new
/// process repeats, and a gap is reported only once its test has been run.
fn run(worker: &mut Worker, case: &Case, deaths: &Budget) -> Trace<Case> {
    let trace = worker.run(case, Settings::default().timeout);
    deaths.spend(death_in(&trace).is_some().into());
    trace
}

/// Only the mutant's deaths count against the budget.
fn diverge(
    law: &'static Law<Case>,
    case: &Case,
    [original, mutant]: &mut [Worker; 2],
    deaths: &Budget,
) -> Option<Divergence> {
    Divergence::of(
        law,
        case,
        &run(original, case, &Budget::unlimited()),
        &run(mutant, case, deaths),
    )
}
