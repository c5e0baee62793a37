//! Hunts the mutants of a lab's reference: the author's mutations, and those that samekey makes.

use std::sync::Mutex;

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::call::Call;
use super::corpus::Corpus;
use super::folder::{Folder, REFERENCE, id_of};
use super::observation::Observation;
use super::oracle::Oracle;
use super::reading::{Lines, Reading};
use super::script::Script;
use super::session::Session;
use super::size::size_of;
use crate::engine::case::{Observation as _, Subject};
use crate::engine::comparison::Comparison;
use crate::engine::counterexample::Counterexample;
use crate::engine::failure::Death;
use crate::engine::hunt;
use crate::engine::law::{Law, Listed};
use crate::engine::mutant::Fragment;

/// If a reference has more automatic mutants, an even sample of them is hunted.
const MOST_AUTOMATIC: usize = 600;
/// How many of the scripts that a mutation gets wrong are kept, to know an answer with the same mistake by.
const TELLING_CASES: usize = 12;
/// A mutant is given up after it has hung so often on inputs that are too large to count.
const MOST_HANGS: usize = 8;

pub struct Mutant {
    pub id: String,
    /// Set for one of the author's mutations.
    pub file: Option<String>,
    /// A mutation's hint, or what was changed.
    pub summary: String,
    /// The whole of it, as one file.
    pub source: String,
    pub edit: Fragment,
    /// Those that it could change. Once it is killed, the first is the one that it did.
    pub steps: Vec<u8>,
    lines: Option<Lines>,
    pub cases_run: usize,
    /// Each ends with the call that it gets wrong, and comes with its trace. The first has been shrunk.
    pub killers: Vec<(Script, Vec<Observation>)>,
    /// It shares what the reference does not, in a step where that is no fault.
    pub shares: bool,
    pub hangs: bool,
}

pub fn mutations(folder: &'static Folder, reading: &Reading) -> Vec<Mutant> {
    let mutant = |mutation: &super::reading::Mutation| {
        let (text, (first, last)) = (
            &folder.files[&mutation.file],
            reading.steps[usize::from(mutation.steps[0]) - 1].lines,
        );
        let edit = Fragment { right: lines_of(folder.reference(), first, last), broken: text };
        // A `__future__` import is allowed only at the top of a file.
        let source = format!(
            "{}\n\n{}",
            folder.reference(),
            text.replace("from __future__ import", "# from __future__ import")
        );
        let new = Mutant::new(
            id_of(&mutation.file).to_owned(),
            &mutation.hint,
            source,
            edit,
            &mutation.steps,
        );
        Mutant { file: Some(mutation.file.clone()), ..new }
    };
    reading.mutations.iter().map(mutant).collect()
}

pub fn automatic(folder: &'static Folder, reading: &'static Reading) -> Vec<Mutant> {
    let (reference, mut mutants) = (folder.reference(), Vec::<Mutant>::new());
    for own in
        reading.automatic.iter().step_by(reading.automatic.len().div_ceil(MOST_AUTOMATIC).max(1))
    {
        let stem = format!("{}-{}", reading.interface.step(own.steps[0]).name, own.line);
        let twins = mutants
            .iter()
            .filter(|other| other.id.rsplit_once('.').is_some_and(|(own, _)| own == stem));
        let same_after = reference
            .lines()
            .rev()
            .zip(own.source.lines().rev())
            .take_while(|(old, new)| old == new)
            .count();
        let [right, broken] = [reference, &own.source]
            .map(|text| lines_of(text, own.line, (text.lines().count() - same_after) as u32));
        let id = format!("{stem}.{}", twins.count() + 1);
        mutants.push(Mutant {
            lines: own.lines,
            ..Mutant::new(
                id,
                &own.summary,
                own.source.clone(),
                Fragment { right, broken },
                &own.steps,
            )
        });
    }
    mutants
}

fn lines_of(text: &str, first: u32, last: u32) -> &str {
    let start_of =
        |line: u32| text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum::<usize>();
    text[start_of(first)..start_of(last.max(first) + 1)].trim_end()
}

impl Mutant {
    fn new(id: String, summary: &str, source: String, edit: Fragment, steps: &[u8]) -> Mutant {
        let (file, lines, cases_run, killers, shares, hangs) = Default::default();
        Mutant {
            id,
            file,
            summary: summary.to_owned(),
            source,
            edit,
            steps: steps.to_vec(),
            lines,
            cases_run,
            killers,
            shares,
            hangs,
        }
    }

    pub fn step(&self) -> u8 {
        self.steps[0]
    }

    /// Makes the session run it. The inner error is why it does not load.
    pub fn load(&self, folder: &Folder, session: &mut Session) -> Result<Result<(), String>> {
        match &self.file {
            Some(file) => {
                session.mutate(&[(REFERENCE, folder.reference()), (file, &folder.files[file])])
            }
            None => session.mutate(&[(REFERENCE, &self.source)]),
        }
    }

    fn hunt(&mut self, cases: &[Vec<&(Script, Vec<u32>)>], session: &mut Session) -> Result<()> {
        self.cases_run = 0;
        for step in self.steps.clone() {
            let lines = self.lines;
            let meets = |own: &[u32]| {
                lines.is_none_or(|(first, last)| {
                    own.iter().any(|line| (first..=last).contains(line))
                })
            };
            let cases = cases[usize::from(step) - 1].iter().filter(|(_, own)| meets(own));
            self.find_killers(&Vec::from_iter(cases.map(|(script, _)| script)), session)?;
            if let Some((script, trace)) = self.killers.first().cloned() {
                self.steps = vec![step];
                // Each try of a script that ends the process would cost a new one.
                let found = trace
                    .iter()
                    .all(|seen| seen.died.is_none())
                    .then(|| hunt::check(&[], any_fault(step), [script], session).found);
                self.killers.splice(
                    ..0,
                    found.flatten().map(|Counterexample { case, trace, .. }| (case, trace)),
                );
                self.killers.dedup_by(|later, earlier| later.0.calls == earlier.0.calls);
                break;
            }
        }
        Ok(())
    }

    /// Runs the cases in ever larger batches, until it has enough that the mutant gets wrong.
    fn find_killers(&mut self, mut cases: &[&Script], session: &mut Session) -> Result<()> {
        let (wanted, mut batch) = (if self.file.is_some() { 8 * TELLING_CASES } else { 1 }, 8);
        let mut hangs = 0;
        while !cases.is_empty() && self.killers.len() < wanted && hangs < MOST_HANGS {
            let traces = traces(&cases[..batch.min(cases.len())], session)?;
            // A death costs a new process, and counts as several hangs.
            let cost = |seen: &Observation| {
                if seen.died.is_some() { MOST_HANGS / 2 } else { usize::from(seen.is_exhausted()) }
            };
            let in_batch: usize = traces.iter().flatten().map(cost).sum();
            let ran;
            (ran, cases) = cases.split_at(traces.len());
            for (script, trace) in ran.iter().zip(traces) {
                self.cases_run += usize::from(self.killers.is_empty());
                self.hangs |= trace.iter().any(Observation::is_exhausted);
                let Some(comparison) = Comparison::of(*script, trace) else { continue };
                self.shares |= comparison.iter().any(|seen| seen.is_lenient());
                let found = comparison
                    .iter()
                    .find(|seen| !seen.is_lenient())
                    .map(|seen| Counterexample::at(any_fault(script.step), seen));
                self.killers.extend(found.map(|found| (found.case, found.trace)));
            }
            (hangs, batch) = (hangs + in_batch, if in_batch > 0 { 4 } else { (2 * batch).min(64) });
        }
        // The smallest are much alike, so the ones that are kept are spread over all sizes.
        let spread = self.killers.len().div_ceil(TELLING_CASES).max(1);
        self.killers = self.killers.drain(..).step_by(spread).take(wanted).collect();
        Ok(())
    }
}

/// The law that any fault of this step breaks.
fn any_fault(step: u8) -> &'static Law<Script> {
    static LAWS: std::sync::LazyLock<Vec<Law<Script>>> = std::sync::LazyLock::new(|| {
        (0..=u8::MAX).map(|step| Law::listed(step, "differs", "", Listed::of(Vec::new()))).collect()
    });
    &LAWS[usize::from(step)]
}

/// Those of the first few scripts, at least.
pub fn traces(scripts: &[&Script], session: &mut Session) -> Result<Vec<Vec<Observation>>> {
    let calls: Vec<&[Call]> = scripts.iter().map(|script| &script.calls[..]).collect();
    let trace = |(script, run): (&&Script, Result<super::session::Run, Death>)| {
        run.map_or_else(|death| ending_in(script, death), |run| run.trace)
    };
    Ok(scripts.iter().zip(session.run(&calls)?).map(trace).collect())
}

/// A session cannot tell which call ended its process, so the last is taken for it.
fn ending_in(script: &Script, death: Death) -> Vec<Observation> {
    let mut trace = script
        .answer()
        .map_or_else(|| vec![Observation::default(); script.calls.len()], |answer| answer.to_vec());
    trace[script.calls.len() - 1] = Observation::died(death);
    trace
}

impl Subject<Script> for Session {
    fn observe(&mut self, script: &Script) -> Vec<Observation> {
        // If the mutant cannot be run any more, it is taken to agree, and shrinking ends.
        let agreed = || script.answer().map(|answer| answer.to_vec());
        traces(&[script], self)
            .ok()
            .and_then(|mut traces| traces.pop())
            .or_else(agreed)
            .unwrap_or_default()
    }
}

/// Hunts each that is still alive, on the smallest scripts first. An automatic one that does not load is dropped.
pub fn hunt_all(
    mutants: &mut Vec<Mutant>,
    folder: &Folder,
    oracle: &Oracle,
    corpora: &[Corpus],
) -> Result<()> {
    let by_size = |corpus: &'_ Corpus| {
        let mut cases = Vec::from_iter(0..corpus.cases.len());
        cases.sort_by_cached_key(|index| size_of(&corpus.cases[*index].0.calls));
        cases
    };
    let cases = Vec::from_iter(
        corpora
            .iter()
            .map(|it| Vec::from_iter(by_size(it).into_iter().map(|index| &it.cases[index]))),
    );
    let queue = Mutex::new(mutants.iter_mut().filter(|mutant| mutant.killers.is_empty()));
    let work = |_| {
        let mut session = oracle.new_session()?;
        while let Some(mutant) = { queue.lock().expect("no holder panics").next() } {
            match mutant.load(folder, &mut session)? {
                Ok(()) => mutant.hunt(&cases, &mut session)?,
                Err(mistake) if mutant.file.is_some() => return Err(anyhow!(mistake)),
                Err(_) => mutant.steps.clear(),
            }
        }
        Ok(())
    };
    (0..rayon::current_num_threads().min(4)).into_par_iter().with_max_len(1).try_for_each(work)?;
    mutants.retain(|mutant| !mutant.steps.is_empty());
    Ok(())
}
