//! The scripts of one step that the reference judges. They are drawn in rounds, each of which varies the
//! scripts before it, and most of all those on which the reference took a rare path.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem::discriminant;
use std::ops::Range;

use anyhow::Result;

use super::call::{Call, Form, independent_parts, without};
use super::draw::{self, Sources};
use super::edges::Edges;
use super::observation::{Doubt, Observation};
use super::oracle::{Oracle, doubts, is_served};
use super::reading::{Constants, Lines, meets};
use super::script::Script;
use super::session::{Run, Session};
use super::size::size_of;
use super::value::Value;
use crate::engine::shrink::hash_of;
use crate::engine::strategy::Sampling;

const MOST_RECIPES: usize = 12;
const CALLS_A_ROUND: usize = 250;
/// In values and characters.
const LARGEST_DRAWN: usize = 500;
/// Drawing stops once this many times the wanted calls have been drawn.
const MOST_DRAWN: usize = 8;
/// How often a script is tried again, without the calls that were not judged.
const REPAIRS: usize = 3;
/// After so many scripts have stalled the reference, numbers are kept small, and after twice as many drawing stops.
const MOST_STALLS: usize = 3;
/// Every mutant and every answer has to do this work again, so drawing stops once the reference has run so many lines.
const MOST_WORK: i64 = 1_000_000;

pub struct Corpus {
    sources: Sources,
    oracle: &'static Oracle,
    session: Session,
    /// In the order in which they were drawn, each with the lines of the reference that it runs.
    pub cases: Vec<(Script, Vec<u32>)>,
    /// The index in `sources.parents` of each path that the reference has taken.
    paths: HashMap<u64, usize>,
    /// The lines of each of those paths.
    path_lines: Vec<Vec<u32>>,
    wanted: Vec<Lines>,
    tried: HashSet<u64>,
    counted: HashSet<u64>,
    /// Which of the cases are the edges.
    swept: Range<usize>,
    /// By the name of each call: how many were drawn, and how many of those were judged.
    pub counts: BTreeMap<String, [usize; 2]>,
    pub unjudged: BTreeMap<(Doubt, String), Unjudged>,
    pub prints_at: Option<u32>,
    stalls: usize,
    /// How many lines the reference has run.
    work: i64,
    rounds: u64,
}

/// The calls that were not judged for one reason, at one place in the reference.
pub struct Unjudged {
    pub count: usize,
    /// It ends with such a call.
    pub smallest: Vec<Call>,
    pub error: Option<String>,
}

impl Corpus {
    /// Another `seed` gives other scripts.
    pub fn new(oracle: &'static Oracle, sources: Sources, seed: u64) -> Result<Corpus> {
        let (cases, paths, tried, counted, swept, counts, unjudged, prints_at, stalls, work) =
            Default::default();
        let (session, rounds) = (oracle.new_session()?, seed << 32);
        Ok(Corpus {
            sources,
            oracle,
            session,
            cases,
            paths,
            path_lines: Vec::new(),
            wanted: Vec::new(),
            tried,
            counted,
            swept,
            counts,
            unjudged,
            prints_at,
            stalls,
            work,
            rounds,
        })
    }

    pub fn step(&self) -> u8 {
        self.sources.step
    }

    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.cases.iter().map(|(script, _)| script)
    }

    /// Some of the reference's results, for other steps to be given.
    pub fn results(&self) -> impl Iterator<Item = &Value> {
        let answers = self.scripts().filter_map(Script::answer).flat_map(|answer| answer.iter());
        answers
            .filter_map(|seen| seen.returned.as_ref())
            .filter(|it| it.length().unwrap_or(it.children().len()) > 0)
            .take(60)
    }

    /// The lines of the reference at which calls have gone unjudged for this reason.
    pub fn lines_of(&self, doubt: Doubt) -> impl Iterator<Item = u32> {
        let places = self.unjudged.keys().filter(move |(own, _)| *own == doubt);
        places.filter_map(|(_, place)| place.rsplit(':').next()?.parse().ok())
    }

    /// From now on, the scripts that run some of these lines are varied most.
    pub fn favour(&mut self, wanted: Vec<Lines>, constants: &'static Constants) {
        (self.wanted, self.sources.constants) = (wanted, constants);
        self.sources.favourites =
            (0..self.path_lines.len()).filter(|group| self.is_wanted(*group)).collect();
    }

    fn is_wanted(&self, group: usize) -> bool {
        self.wanted.iter().any(|wanted| meets(*wanted, &self.path_lines[group]))
    }

    /// Ends its process, which starts again if it is needed.
    pub fn rest(&mut self) {
        self.session = self.session.another();
    }

    /// For each call that gives an object, a few short scripts on which a later call has found it to be there.
    pub fn recipes(&self) -> Vec<Vec<Call>> {
        let mut all = BTreeMap::<&str, Vec<Vec<Call>>>::new();
        for calls in self.scripts().map(|script| &script.calls) {
            let Some(made) = calls.last().and_then(|call| call.on) else { continue };
            let known = all.entry(&calls[made].name).or_default();
            if known.len() < MOST_RECIPES {
                let is_its = |part: &Vec<Call>| {
                    part.len() <= 8 && part.last().is_some_and(|it| it.name == calls[made].name)
                };
                known.extend(
                    independent_parts(&calls[..=made])
                        .into_iter()
                        .find(is_its)
                        .filter(|it| !known.contains(it)),
                );
            }
        }
        all.into_values().flatten().collect()
    }

    pub fn set_library(&mut self, library: Vec<Value>, recipes: Vec<Vec<Call>>) {
        (self.sources.library, self.sources.recipes) = (library, recipes);
    }

    /// Draws until its scripts have so many calls between them, or there is little hope of that.
    pub fn grow(&mut self, wanted: usize) -> Result<()> {
        let mut drawn = 0;
        while self.scripts().map(|script| script.calls.len()).sum::<usize>() < wanted
            && drawn < MOST_DRAWN * wanted
            && self.stalls < 2 * MOST_STALLS
            && self.work < MOST_WORK
        {
            self.sources.is_tame = self.stalls >= MOST_STALLS;
            self.rounds += 1;
            let (sampling, name) = (
                Sampling { seed: self.rounds, cases: CALLS_A_ROUND as u32 },
                &self.oracle.interface.step(self.step()).name,
            );
            let mut calls = 0;
            let round =
                sampling.draw(draw::scripts(self.sources.clone()), name).take_while(|script| {
                    calls += script.len();
                    calls - script.len() < CALLS_A_ROUND
                });
            let before = self.tried.len();
            self.add(round.filter(|calls| size_of(calls).length <= LARGEST_DRAWN).collect())?;
            drawn +=
                if self.tried.len() > before { CALLS_A_ROUND } else { MOST_DRAWN * wanted / 2 };
        }
        Ok(())
    }

    /// Adds the edges that any lab has, to the first example or else to a short script that the reference serves.
    pub fn sweep(&mut self) -> Result<()> {
        let has_values = |script: &&Script| {
            script.calls.iter().any(|call| !call.arguments.is_empty()) && script.calls.len() <= 6
        };
        let is_full = |script: &&Script| {
            let mut arguments = script
                .calls
                .iter()
                .filter(|call| call.form != Form::State)
                .flat_map(|call| &call.arguments);
            arguments.all(|value| value.length() != Some(0))
        };
        let base = self
            .scripts()
            .filter(|script| script.answer().is_some_and(|answer| is_served(answer)))
            .filter(has_values)
            .find(is_full)
            .map(|script| script.calls.clone());
        let edges = Edges { interface: &self.oracle.interface, bases: base.as_deref().as_slice() }
            .common(self.sources.constants.has_unicode);
        let start = self.cases.len();
        self.add(edges)?;
        self.swept = start..self.cases.len();
        Ok(())
    }

    /// Keeps as much of each script as the reference judges.
    pub fn add(&mut self, mut scripts: Vec<Vec<Call>>) -> Result<()> {
        for repair in 0..=REPAIRS {
            scripts.retain(|calls| calls.iter().any(|call| call.form != Form::State));
            scripts.retain(|calls| {
                self.oracle.interface.admits(calls) && self.tried.insert(hash_of(calls))
            });
            let mut repaired = Vec::new();
            let runs = self.run_all(&scripts)?;
            for (calls, run) in scripts.into_iter().zip(runs) {
                let doubted = Vec::from_iter(run.iter().flat_map(doubts).map(|(index, ..)| index));
                for (index, call) in calls.iter().enumerate().filter(|_| repair == 0) {
                    // A function's call is the same in any script.
                    if call.needs().next().is_none() && !self.counted.insert(hash_of(call)) {
                        continue;
                    }
                    let counts = self.counts.entry(call.name.clone()).or_default();
                    *counts = [
                        counts[0] + 1,
                        counts[1] + usize::from(run.is_some() && !doubted.contains(&index)),
                    ];
                }
                match run {
                    Some(run) if doubted.is_empty() => self.keep(calls, run),
                    Some(run) => {
                        self.note(&calls, &run);
                        repaired.push(without(&calls, |index| doubted.contains(&index)));
                    }
                    None => {}
                }
            }
            scripts = repaired;
        }
        Ok(())
    }

    /// The script whole, if the reference judges it. It does not join the corpus.
    pub fn judged(&mut self, calls: Vec<Call>) -> Result<Option<Script>> {
        let run = self
            .run_all(std::slice::from_ref(&calls))?
            .pop()
            .flatten()
            .filter(|run| doubts(run).is_empty());
        Ok(run.map(|run| Script::new(self.oracle, self.step(), calls).answered(run.trace.into())))
    }

    /// `None` is for one that stalled the reference, or was left out because too many have.
    fn run_all(&mut self, scripts: &[Vec<Call>]) -> Result<Vec<Option<Run>>> {
        let (scripts, mut runs) = (Vec::from_iter(scripts.iter().map(Vec::as_slice)), Vec::new());
        let most_stalls = self.stalls + MOST_STALLS;
        while runs.len() < scripts.len() && self.stalls < most_stalls {
            runs.extend(self.session.run(&scripts[runs.len()..])?.into_iter().map(Result::ok));
            if let Some(None) = runs.last() {
                self.stalls += 1;
                self.note_one(scripts[runs.len() - 1], Doubt::Endless, "", None);
            }
        }
        Ok(runs)
    }

    fn note(&mut self, calls: &[Call], run: &Run) {
        self.prints_at = self.prints_at.or(run.prints_at);
        // A later call may go wrong only because this one has.
        if let Some((index, doubt, place)) = doubts(run).into_iter().next() {
            let error = run.trace[index].raised.as_ref().map(|raised| raised.name.clone());
            self.note_one(&calls[..=index], doubt, place, error);
        }
    }

    fn note_one(&mut self, calls: &[Call], doubt: Doubt, place: &str, error: Option<String>) {
        let new = Unjudged { count: 0, smallest: calls.to_vec(), error };
        let known = self.unjudged.entry((doubt, place.to_owned())).or_insert_with(|| Unjudged {
            error: new.error.clone(),
            smallest: calls.to_vec(),
            ..new
        });
        if size_of(calls) < size_of(&known.smallest) {
            *known = Unjudged { count: known.count, ..new };
        }
        known.count += 1;
    }

    fn keep(&mut self, calls: Vec<Call>, run: Run) {
        self.prints_at = self.prints_at.or(run.prints_at);
        self.work += run.work;
        let shape = |seen: &Observation| {
            let result = seen.returned.as_ref().map(|value| {
                let sign =
                    value.number().map(|number| number.signum() as i8 * i8::from(number != 0.0));
                (
                    discriminant(value),
                    *value == Value::Bool(true),
                    sign,
                    value.length().map(|it| [0, 1, 2, 4, 6, 8].partition_point(|most| *most < it)),
                )
            });
            hash_of(&(result, seen.raised.as_ref().map(|raised| &raised.name)))
        };
        let path = hash_of(&(&run.lines, run.work.max(1).ilog2(), run.trace.last().map(shape)));
        let group = *self.paths.entry(path).or_insert(self.sources.parents.len());
        let script = Script::new(self.oracle, self.step(), calls).answered(run.trace.into());
        if group == self.path_lines.len() {
            self.path_lines.push(run.lines.clone());
            self.sources.parents.push(Vec::new());
            self.sources.favourites.extend(self.is_wanted(group).then_some(group));
        }
        self.sources.parents[group].push(script.clone());
        self.cases.push((script, run.lines));
    }

    /// The edges, and scripts with about so many calls between them. Half take the reference's paths in turn, and half are as they came.
    pub fn selection(&self, calls: usize) -> Vec<Script> {
        let groups = &self.sources.parents;
        let longest = groups.iter().map(Vec::len).max().unwrap_or(0);
        let in_turn =
            (0..longest).flat_map(|place| groups.iter().filter_map(move |group| group.get(place)));
        let (mut seen, mut taken) = (HashSet::new(), 0);
        let both = in_turn
            .zip(self.scripts())
            .flat_map(|(one, other)| [one, other])
            .filter(|it| seen.insert(hash_of(it)));
        let fits = |script: &&Script| {
            taken += script.calls.len();
            taken - script.calls.len() < calls
        };
        both.take_while(fits)
            .chain(self.cases[self.swept.clone()].iter().map(|(script, _)| script))
            .cloned()
            .collect()
    }
}
