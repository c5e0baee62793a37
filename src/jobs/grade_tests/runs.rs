//! Runs a suite on a correct answer and the mutants, often enough to tell a kill from chance.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::Result;

use crate::engine::worker::suite::{Outcome, SuiteRunner, Tested, Variant};

/// A kill is seen this many times, with passing runs of the reference before, between and after.
const REPEATS: usize = 3;
const REFERENCE_RUNS_A_ROUND: usize = 2;
/// How many more rounds there are once any test is seen to be flaky.
const FLAKY_ROUNDS: usize = 8;
/// After so many hangs, or hangs and crashes, on one variant, its other tests are not run.
const MOST_HANGS: usize = 4;
const MOST_STOPS: usize = 40;

/// What each test did in one run.
#[derive(Clone, Default)]
pub struct Run {
    pub tests: Vec<String>,
    pub unloaded: BTreeMap<String, String>,
    pub(super) results: BTreeMap<String, (Outcome, String)>,
    /// What stopped the run early, which stands as the result of each test that has none.
    pub stop: Option<(Outcome, String)>,
}

pub struct SuiteRuns {
    /// The first run on a correct answer.
    pub first: Run,
    /// The tests that cannot kill, and why.
    pub set_aside: BTreeMap<String, String>,
    /// The runs on each mutant.
    pub on_mutants: Vec<Vec<Run>>,
    /// One run on each of the other right answers.
    pub others: Vec<Run>,
    /// The time ran out. Only the runs that had finished by then are here.
    pub is_cut_short: bool,
}

impl Run {
    pub fn of(&self, test: &str) -> (Outcome, &str) {
        let unloaded = self
            .unloaded
            .iter()
            .find(|(file, _)| test.starts_with(*file))
            .map(|(_, why)| (Outcome::Crashed, why.as_str()));
        let known = self
            .results
            .get(test)
            .or(self.stop.as_ref())
            .map(|(outcome, why)| (*outcome, why.as_str()));
        known.or(unloaded).unwrap_or((Outcome::Crashed, "it was not collected"))
    }

    /// Why a file's tests, or all of them, were not even listed.
    pub fn load_error(&self) -> Option<String> {
        let of_file = self.unloaded.iter().next().map(|(file, why)| match why.starts_with(file) {
            true => why.clone(),
            false => format!("{file}: {why}"),
        });
        let stop = self.stop.iter().find(|_| self.tests.is_empty() && !self.is_cut_short());
        let why = of_file.or(stop.map(|(_, why)| why.clone()))?;
        Some(format!("{:.300}", why.lines().next()?))
    }

    pub fn is_cut_short(&self) -> bool {
        matches!(self.stop, Some((Outcome::OutOfTime, _)))
    }

    /// A test that hangs or crashes costs only itself: the others are run in a new process.
    pub fn make(
        runner: &mut dyn SuiteRunner,
        reference: &Variant,
        variant: &Variant,
        left_out: &[String],
    ) -> Result<Run> {
        let (mut run, mut except) = (Run::default(), left_out.to_vec());
        for stops in 0..MOST_STOPS {
            let mut pass = runner.pass(variant, &except)?;
            let tests = pass.tests.unwrap_or_default();
            let has_result = |test: &String| pass.results.iter().any(|tested| tested.test == *test);
            let culprit = tests.iter().find(|test| !has_result(test)).cloned();
            pass.results.retain(|tested| !run.results.contains_key(&tested.test));
            if stops == 0 {
                (run.tests, run.unloaded) = (tests, pass.unloaded);
            } else if variant.id != reference.id {
                excuse_dependents(runner, reference, &except, &mut pass.results)?;
            }
            run.results.extend(
                pass.results.into_iter().map(|tested| (tested.test, (tested.outcome, tested.why))),
            );
            run.stop = pass.stop;
            let stop = run.stop.clone().filter(|_| !run.is_cut_short());
            let Some((culprit, stop)) = culprit.zip(stop) else { break };
            run.results.insert(culprit.clone(), stop);
            run.stop = Some((Outcome::NotRun, String::new()));
            if run.results.values().filter(|(outcome, _)| *outcome == Outcome::Hung).count()
                == MOST_HANGS
            {
                break;
            }
            except.push(culprit);
        }
        Ok(run)
    }
}

/// A test may fail only because it depends on one in `except`. If it also fails on the reference
/// without those tests, it counts as not run.
fn excuse_dependents(
    runner: &mut dyn SuiteRunner,
    reference: &Variant,
    except: &[String],
    results: &mut [Tested],
) -> Result<()> {
    let mut failures =
        results.iter_mut().filter(|tested| tested.outcome == Outcome::Failed).peekable();
    if failures.peek().is_some() {
        let control = runner.pass(reference, except)?.results;
        let passes = |test: &str| {
            control.iter().any(|tested| tested.test == test && tested.outcome == Outcome::Passed)
        };
        failures
            .filter(|tested| !passes(&tested.test))
            .for_each(|tested| tested.outcome = Outcome::NotRun);
    }
    Ok(())
}

impl SuiteRuns {
    pub fn collect<'a>(
        pool: &Pool<'a>,
        mutants: &[&'a Variant],
        others: &'a [Variant],
    ) -> Result<SuiteRuns> {
        let references = [pool.reference; REFERENCE_RUNS_A_ROUND];
        let first = pool.run_all(&references[..1], &[])?.remove(0);
        let mut all = SuiteRuns {
            is_cut_short: first.is_cut_short(),
            first: first.clone(),
            set_aside: BTreeMap::new(),
            on_mutants: vec![Vec::new(); mutants.len()],
            others: Vec::new(),
        };
        all.check_reference(&[first]);
        all.check_reference(&pool.run_all(&references[1..], &all.hanging_or_crashing())?);
        let mut round = 0;
        while !all.counted().is_empty()
            && !all.is_cut_short
            && round < REPEATS + if all.has_flaky_test() { FLAKY_ROUNDS } else { 0 }
        {
            let due: Vec<usize> = (0..mutants.len())
                .filter(|index| round == 0 || all.killers(*index).next().is_some())
                .collect();
            let others = others.iter().filter(|_| round == 0);
            let variants: Vec<_> =
                due.iter().map(|index| mutants[*index]).chain(others).chain(references).collect();
            let mut runs = pool.run_all(&variants, &all.hanging_or_crashing())?;
            all.check_reference(&runs.split_off(runs.len() - references.len()));
            all.others.extend(runs.split_off(due.len()));
            let finished = due.into_iter().zip(runs).filter(|(_, run)| !run.is_cut_short());
            finished.for_each(|(index, run)| all.on_mutants[index].push(run));
            round += 1;
        }
        Ok(all)
    }

    /// The tests that passed on a correct answer every time.
    pub fn counted(&self) -> Vec<&String> {
        self.first.tests.iter().filter(|test| !self.set_aside.contains_key(*test)).collect()
    }

    /// The counted tests that failed on a mutant every time.
    pub fn killers(&self, mutant: usize) -> impl Iterator<Item = &String> {
        self.counted()
            .into_iter()
            .filter(move |test| self.outcome(mutant, test) == Some(Outcome::Failed))
    }

    /// `None` if it was not the same each time.
    pub fn outcome(&self, mutant: usize, test: &str) -> Option<Outcome> {
        let mut outcomes = self.on_mutants[mutant].iter().map(|run| run.of(test).0);
        let first = outcomes.next().unwrap_or(Outcome::NotRun);
        outcomes.all(|other| other == first).then_some(first)
    }

    fn has_flaky_test(&self) -> bool {
        let counted = self.counted();
        (0..self.on_mutants.len())
            .any(|mutant| counted.iter().any(|test| self.outcome(mutant, test).is_none()))
    }

    /// The set-aside tests to skip. One that merely fails still runs, since a later test may depend on it.
    pub fn hanging_or_crashing(&self) -> Vec<String> {
        self.set_aside
            .keys()
            .filter(|test| {
                matches!(self.first.of(test).0, Outcome::Hung | Outcome::Crashed | Outcome::NotRun)
            })
            .cloned()
            .collect()
    }

    fn check_reference(&mut self, reference_runs: &[Run]) {
        self.is_cut_short |= reference_runs.iter().any(Run::is_cut_short);
        let hanging_or_crashing = self.hanging_or_crashing();
        for test in self.first.tests.iter().filter(|test| !hanging_or_crashing.contains(test)) {
            for (outcome, why) in reference_runs.iter().map(|run| run.of(test)) {
                let what = match outcome {
                    Outcome::OutOfTime => continue,
                    _ if outcome != self.first.of(test).0 => {
                        self.set_aside.insert(
                            test.clone(),
                            format!(
                                "it passes only sometimes on a correct answer: {:.300}",
                                why.max(self.first.of(test).1)
                            ),
                        );
                        continue;
                    }
                    Outcome::Passed => continue,
                    Outcome::Failed => "it fails on a correct answer",
                    Outcome::NotRun => {
                        "it was not run, since too many tests before it hang or crash"
                    }
                    Outcome::Skipped => "it is skipped, or expected to fail",
                    Outcome::Hung => "it hangs on a correct answer",
                    Outcome::Crashed => "it crashes the runner on a correct answer",
                };
                let why: String = why.chars().take(300).collect();
                self.set_aside
                    .entry(test.clone())
                    .or_insert(format!("{what}: {why}").trim_end_matches([':', ' ']).to_owned());
            }
        }
    }
}

/// Runners on threads that last as long as the pool, since a process ends with its thread.
pub struct Pool<'a> {
    reference: &'a Variant,
    reword: Reword<'a>,
    jobs: Sender<Job<'a>>,
    runs: Receiver<(usize, Result<Run>)>,
}

/// Is applied to each run before anyone sees it.
pub type Reword<'a> = &'a dyn Fn(&mut Run);
type Job<'a> = (usize, &'a Variant, Vec<String>);

impl<'a> Pool<'a> {
    pub fn with<R: SuiteRunner, T>(
        size: usize,
        reference: &'a Variant,
        reword: Reword<'a>,
        runner: impl Fn() -> R + Sync,
        work: impl FnOnce(&Pool<'a>) -> T,
    ) -> T {
        let ((jobs, queue), (done, runs)) = (mpsc::channel::<Job>(), mpsc::channel());
        let queue = Mutex::new(queue);
        let next = || queue.lock().ok()?.recv().ok();
        thread::scope(|scope| {
            for _ in 0..size {
                scope.spawn(|| {
                    let mut runner = runner();
                    while let Some((index, variant, except)) = next() {
                        let _ =
                            done.send((index, Run::make(&mut runner, reference, variant, &except)));
                    }
                });
            }
            let pool = Pool { reference, reword, jobs, runs };
            work(&pool)
        })
    }

    fn run_all(&self, variants: &[&'a Variant], except: &[String]) -> Result<Vec<Run>> {
        for (index, variant) in variants.iter().enumerate() {
            let _ = self.jobs.send((index, variant, except.to_vec()));
        }
        let runs: BTreeMap<_, _> = self.runs.iter().take(variants.len()).collect();
        let mut runs = runs.into_values().collect::<Result<Vec<_>>>()?;
        runs.iter_mut().for_each(self.reword);
        Ok(runs)
    }
}
