//! Hunts the mutants of a lab's reference: the author's mutations, and those that samekey makes.

use std::sync::Mutex;

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::corpus::Corpus;
use super::folder::{Folder, REFERENCE, id_of};
use super::killers::{Killers, shrunk};
use super::oracle::Oracle;
use super::reading::{Lines, Reading, meets};
use super::script::Script;
use super::session::Session;
use super::size::size_of;
use crate::engine::mutant::Fragment;

/// If a reference has more automatic mutants, an even sample of them is hunted.
const MOST_AUTOMATIC: usize = 600;
/// How many of the scripts that a mutation gets wrong are kept, to know an answer with the same mistake by.
const TELLING_CASES: usize = 12;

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
    /// The first has been shrunk.
    pub killers: Killers,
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
        let (file, lines, killers) = Default::default();
        Mutant {
            id,
            file,
            summary: summary.to_owned(),
            source,
            edit,
            steps: steps.to_vec(),
            lines,
            killers,
        }
    }

    pub fn is_killed(&self) -> bool {
        !self.killers.all.is_empty()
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
        let wanted = if self.file.is_some() { 8 * TELLING_CASES } else { 1 };
        self.killers.cases_run = 0;
        for step in self.steps.clone() {
            let lines = self.lines;
            let cases = cases[usize::from(step) - 1]
                .iter()
                .filter(|(_, own)| lines.is_none_or(|lines| meets(lines, own)));
            self.killers.find(&Vec::from_iter(cases.map(|(script, _)| script)), wanted, session)?;
            if let Some(first) = self.killers.all.first() {
                self.steps = vec![step];
                // The smallest are much alike, so the ones that are kept are spread over all sizes.
                let (spread, smallest) =
                    (self.killers.all.len().div_ceil(TELLING_CASES), shrunk(first, session));
                let kept = self.killers.all.drain(..).step_by(spread).take(wanted);
                self.killers.all = [smallest].into_iter().chain(kept).collect();
                self.killers.all.dedup_by(|later, earlier| later.case.calls == earlier.case.calls);
                break;
            }
        }
        Ok(())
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
    let queue = Mutex::new(mutants.iter_mut().filter(|mutant| !mutant.is_killed()));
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
