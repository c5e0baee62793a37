//! Explains each mutant that `cargo mutants` missed, by looking for an input that shows it.

pub mod accept;
mod compare;
pub mod outcomes;
mod tripwire;

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::hunt::Draw;
use crate::hunt::evidence::Evidence;
use crate::law::Lesson;
use crate::script::{self, Rust};
use crate::subject::Subject;
use crate::submission::{Submission, Unpacked};
use crate::worker::Launch;
use crate::worker::pipes::Silence;
use crate::worker::rust::{BuildFailure, Scaffold};
use compare::{Baseline, LACKS, Parting, Warm, first_difference};
use outcomes::Mutation;

pub const ANSWER: &str = "src/lib.rs";
const TEST_WITHIN: Duration = Duration::from_secs(10);
/// An original that dies this often is not run on the rest of a law's cases.
const LAW_DEATHS: usize = 2;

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
    scaffold: &'a Scaffold,
    sources: &'a Submission,
    original: Build,
    baselines: Vec<Baseline>,
}

struct Build {
    unpacked: Unpacked,
    launch: Launch,
}

impl<'a> Auditor<'a> {
    pub fn new(scaffold: &'a Scaffold, sources: &'a Submission, draw: Draw) -> Result<Auditor<'a>> {
        let original = build(scaffold, sources, None)?.map_err(|BuildFailure(errors)| {
            anyhow!(
                "the crate does not build as a starter does, with labkit, sha2 and hex\n{errors}"
            )
        })?;
        let mut baselines = Vec::new();
        let mut worker = Warm(compare::start(&original.launch)?);
        for law in Lesson::Requests.laws() {
            let deaths = worker.0.deaths;
            for case in draw.of(law).filter_map(|case| case.within(&LACKS)) {
                if worker.0.deaths < deaths + LAW_DEATHS {
                    baselines.push(Baseline { law, trace: worker.observe(&case), case });
                }
            }
        }
        drop(worker);
        Ok(Auditor { scaffold, sources, original, baselines })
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
            build(self.scaffold, self.sources, Some((&mutation.file, source)))?
                .map_err(|BuildFailure(errors)| anyhow!("it does not build: {errors}"))
        };
        anyhow::ensure!(
            mutation.file.starts_with("src/"),
            "it lies outside src/, where the answer is"
        );
        let mutant = changed(&mutation.mutated)?;
        let (partings, differs) = self.partings(&mutant)?;
        for parting in partings {
            let (evidence, test) = script_of(&parting, name);
            if self.passes(&self.original, &test)? && !self.passes(&mutant, &test)? {
                return Ok(Explanation::Gap {
                    evidence: Box::new(evidence),
                    test,
                    is_pinned: parting.pinned.is_some(),
                });
            }
        }
        anyhow::ensure!(
            !differs,
            "it changes what happens, but only where no test passes on the original; `samekey grade` shows why"
        );
        let wired = tripwire::laid(&self.sources.text(&mutation.file), mutation);
        let wired =
            changed(&wired.ok_or_else(|| anyhow!("its place in the source was not found"))?)
                .map_err(|_| {
                    anyhow!(
                        "no difference in {} cases, and whether it was reached could not be told",
                        self.cases()
                    )
                })?;
        let mut worker = Warm(compare::start(&wired.launch)?);
        let is_reached = self
            .baselines
            .iter()
            .any(|known| first_difference(&known.trace, &worker.observe(&known.case)).is_some());
        Ok(if is_reached { Explanation::NoDifference } else { Explanation::NeverReached })
    }

    /// The best ways to show a difference, shrunk, and whether there was any at all.
    fn partings(&self, mutant: &Build) -> Result<(Vec<Parting>, bool)> {
        let [mut original, mut mutant] =
            [Warm(compare::start(&self.original.launch)?), Warm(compare::start(&mutant.launch)?)];
        // One by the contract comes before one that is pinned.
        let (mut found, mut differs) = (BTreeMap::new(), false);
        for known in &self.baselines {
            let trace = mutant.observe(&known.case);
            if first_difference(&known.trace, &trace).is_none() {
                continue;
            }
            differs = true;
            let whole = Parting::of(known.law, &known.case, &known.trace, &trace);
            let mut parts = known.case.parts().into_iter().filter(|part| part != &known.case);
            let apart = || {
                parts.find_map(|part| {
                    Parting::of(known.law, &part, &original.observe(&part), &mutant.observe(&part))
                })
            };
            if let Some(parting) = whole.or_else(apart) {
                found.entry(parting.pinned.is_some()).or_insert(parting);
            }
            if found.contains_key(&false)
                || mutant.0.deaths
                    > original.0.deaths + 4 * LAW_DEATHS * Lesson::Requests.steps().len()
            {
                break;
            }
        }
        Ok((
            found.into_values().map(|parting| parting.shrunk(&mut original, &mut mutant)).collect(),
            differs,
        ))
    }

    fn passes(&self, build: &Build, test: &str) -> Result<bool> {
        let out = build.unpacked.products();
        let folder = tempfile::tempdir_in(&out)?;
        fs::write(folder.path().join("gap.rs"), test)?;
        let program = folder.path().join(format!("gap{EXE_SUFFIX}"));
        let arguments =
            self.scaffold.arguments(&["--test"], &["labkit"], &[("lab", &out.join("liblab.rlib"))]);
        let built =
            self.scaffold.compile(&out, &folder.path().join("gap.rs"), arguments, &program)?;
        built.map_err(|BuildFailure(errors)| anyhow!("its test does not build: {errors}"))?;
        let mut pipes = self.scaffold.launch(program).open()?;
        loop {
            match pipes.line(TEST_WITHIN) {
                Ok(line) if line.starts_with(b"test result: ok. 1 passed") => return Ok(true),
                Ok(_) => {}
                Err(Silence::TimedOut(_) | Silence::Overlong | Silence::Ended(..)) => {
                    return Ok(false);
                }
            }
        }
    }
}

fn build(
    scaffold: &Scaffold,
    sources: &Submission,
    change: Option<(&str, &str)>,
) -> Result<Result<Build, BuildFailure>> {
    let unpacked = sources.unpack()?;
    change
        .into_iter()
        .try_for_each(|(file, source)| fs::write(unpacked.files().join(Path::new(file)), source))?;
    Ok(scaffold
        .worker(&unpacked.files(), ANSWER, &unpacked.products())?
        .map(|launch| Build { unpacked, launch }))
}

fn script_of(Parting { finding, pinned }: &Parting, name: &str) -> (Evidence, String) {
    let mut moments = finding.review().moments;
    let mut evidence = Evidence::of(finding);
    if let (Some((expected, runs)), Some(last)) = (pinned, moments.last_mut()) {
        (last.expected, last.runs) = (expected.clone(), *runs);
        evidence.expected = script::expectation(last, true);
        evidence.observed = script::outcome(&finding.trace[finding.flaw.index]);
    }
    (evidence, script::test_of(&Rust::of_starter(), name, finding, &moments))
}
