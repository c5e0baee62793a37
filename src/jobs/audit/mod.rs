//! Explains each mutant that `cargo mutants` missed, by looking for an input that shows it.

pub mod accept;
pub mod law_tests;
pub mod outcomes;
pub mod package;
mod reach;
pub mod workspace;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::engine::budget::Budget;
use crate::engine::case::{Case as _, Trace, death_in, is_barred, within};
use crate::engine::deadline::Deadline;
use crate::engine::evidence::Evidence;
use crate::engine::grading::Settings;
use crate::engine::lab::AnyLab;
use crate::engine::law::{Law, laws_of};
use crate::engine::rules::Rules;
use crate::engine::rust_answer::{Program, RustAnswer};
use crate::engine::search::{Verdict, search};
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::engine::worker::rust::{BuildFailure, RustBuilder};
use crate::engine::worker::{Process, StartError, Worker};
use crate::labs::requests::case::Case;
use crate::labs::requests::divergence::{Divergence, first_difference};
use crate::labs::requests::laws::STEPS;
use crate::value::data::Lack;
use outcomes::Mutation;

/// The lab whose Rust starters can be audited.
pub static LAB: &dyn AnyLab = &crate::labs::requests::lab::LAB;

pub const ANSWER: &str = "src/lib.rs";
const TEST_TIMEOUT: Duration = Duration::from_secs(10);
/// An original that dies this often is not run on the rest of a law's cases.
const LAW_DEATHS: usize = 2;
/// The same for a mutant, on all cases and while one is shrunk.
const MUTANT_DEATHS: usize = 64;
const SHRINK_DEATHS: usize = 12;
const LACKS: [Lack; 1] = [Lack::BigIntegers];

pub enum Explanation {
    Gap {
        evidence: Box<Evidence>,
        test: String,
        /// The test pins what the original gives, which is not what the contract asks.
        is_pinned: bool,
    },
    NoDifference,
    NeverReached,
    CouldNotRun(String),
}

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
            search(cases, &deaths, |case| {
                baselines.push(Baseline { law, trace: run(&mut worker, &case, &deaths), case });
                Verdict::<()>::Continue
            });
        }
        drop(worker);
        Ok(Auditor { builder, sources, original, baselines })
    }

    pub fn cases(&self) -> usize {
        self.baselines.len()
    }

    /// `name` is for the test, if there is one.
    pub fn explain(&self, mutation: &Mutation, name: &str) -> Explanation {
        self.try_explain(mutation, name)
            .unwrap_or_else(|error| Explanation::CouldNotRun(format!("{error:#}")))
    }

    fn try_explain(&self, mutation: &Mutation, name: &str) -> Result<Explanation> {
        let changed = |source: &str| {
            build(self.builder, self.sources, Some((&mutation.file, source)))?
                .map_err(|BuildFailure(errors)| anyhow!("it does not build: {errors}"))
        };
        anyhow::ensure!(
            mutation.file.starts_with("src/"),
            "it lies outside src/, where the answer is"
        );
        let mutant = changed(&mutation.mutated)?;
        let (divergences, differs) = self.divergences(&mutant)?;
        for divergence in divergences {
            let (evidence, test) = divergence.written(name);
            if self.original.passes(&test, name)? && !mutant.passes(&test, name)? {
                return Ok(Explanation::Gap {
                    evidence: Box::new(evidence),
                    test,
                    is_pinned: divergence.pinned.is_some(),
                });
            }
        }
        anyhow::ensure!(
            !differs,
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
            first_difference(&known.trace, &run(&mut worker, &known.case, &unlimited)).into()
        };
        let is_reached = search(&self.baselines, &unlimited, reaches).found.is_some();
        Ok(if is_reached { Explanation::NoDifference } else { Explanation::NeverReached })
    }

    /// The best ways to show a difference, shrunk, and whether there was any at all.
    fn divergences(&self, mutant: &Build) -> Result<(Vec<Divergence>, bool)> {
        let (mut original, mut mutant) = (self.original.start()?, mutant.start()?);
        // One by the contract comes before one that is pinned.
        let (mut found, mut differs, deaths) = (BTreeMap::new(), false, Budget::of(MUTANT_DEATHS));
        search(&self.baselines, &deaths, |known| {
            let trace = mutant.run(&known.case, Settings::default().timeout);
            if first_difference(&known.trace, &trace).is_none() {
                return Verdict::Continue;
            }
            deaths.spend(death_in(&trace).is_some().into());
            differs = true;
            let divergence =
                Divergence::of(known.law, &known.case, &known.trace, &trace).or_else(|| {
                    let mut parts =
                        known.case.parts().into_iter().filter(|part| part != &known.case);
                    parts.find_map(|part| {
                        diverge(known.law, &part, [&mut original, &mut mutant], &deaths)
                    })
                });
            divergence
                .into_iter()
                .for_each(|own| _ = found.entry(own.pinned.is_some()).or_insert(own));
            found.contains_key(&false).then_some(()).into()
        });
        let shrunk = |Divergence { counterexample, mut pinned }| {
            let (law, is_pinned, deaths) =
                (counterexample.law, Option::is_some(&pinned), Budget::of(SHRINK_DEATHS));
            let counterexample = counterexample.shrunk(&deaths, |case| {
                case.expected().filter(|_| case.calls_the_answer() && !is_barred(case, &LACKS))?;
                let smaller = diverge(law, case, [&mut original, &mut mutant], &deaths);
                let smaller = smaller.filter(|smaller| smaller.pinned.is_some() == is_pinned)?;
                pinned = smaller.pinned;
                Some(smaller.counterexample)
            });
            Divergence { counterexample, pinned }
        };
        Ok((found.into_values().map(shrunk).collect(), differs))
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
    let worker = answer.clone().worker(main, Rules::V1, Deadline::default())?;
    Ok(worker.map(|worker| Build { answer, worker }))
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
    [original, mutant]: [&mut Worker; 2],
    deaths: &Budget,
) -> Option<Divergence> {
    Divergence::of(
        law,
        case,
        &run(original, case, &Budget::unlimited()),
        &run(mutant, case, deaths),
    )
}
