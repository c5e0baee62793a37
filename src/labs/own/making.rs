//! Makes a lab from its folder: reads it, draws its scripts, hunts its mutants, and plans its cases.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::corpus::Corpus;
use super::draw::Sources;
use super::examples;
use super::folder::{Folder, REFERENCE};
use super::mutants::{self, Mutant, hunt_all};
use super::observation::Doubt;
use super::oracle::Oracle;
use super::plan::StepPlan;
use super::reading::{Lines, Reading, StepSource};
use super::review::{Reviewer, unreached};
use super::script::Script;
use crate::engine::lab::Review;
use crate::engine::suggestion::nearest;

/// The first round of each step, whose results the other steps may be given.
const FIRST_CALLS: usize = 100;
/// The hunt has so many more calls than an answer is graded on, and so many more again where it leaves a doubt.
const MORE_CALLS: [usize; 2] = [300, 6_000];
/// A step with no more automatic mutants than this is a line or two of code.
const FEW_MUTANTS: usize = 8;

/// What a course can change about a lab.
#[derive(Clone)]
pub struct Choices {
    /// By step, the names that an answer may not use.
    pub forbid: BTreeMap<String, BTreeSet<String>>,
    /// How many times the usual number of cases an answer is graded on.
    pub effort: f64,
    /// For the handout, if not the folder's name.
    pub title: Option<String>,
}

pub struct Making {
    pub folder: &'static Folder,
    pub reading: &'static Reading,
    pub oracle: &'static Oracle,
    pub choices: Choices,
}

pub struct Made {
    pub plans: Vec<StepPlan>,
    pub mutants: Vec<Mutant>,
    pub review: Review,
}

impl Making {
    pub fn lab(&self) -> Result<Made> {
        let Making { folder, reading, oracle, .. } = *self;
        self.check_choices()?;
        let mut corpora = self.corpora(0)?;
        let mut mutants = mutants::mutations(folder, reading);
        hunt_all(&mut mutants, folder, oracle, &corpora)?;
        let doubted = self.doubted_steps(&mutants, &corpora);
        let grow = |corpus: &mut Corpus| corpus.grow(self.calls(corpus.step()) + MORE_CALLS[1]);
        corpora
            .par_iter_mut()
            .filter(|corpus| doubted.contains(&corpus.step()))
            .try_for_each(grow)?;
        if !doubted.is_empty() {
            hunt_all(&mut mutants, folder, oracle, &corpora)?;
        }
        let only_shares =
            mutants.iter().filter(|mutant| !mutant.is_killed() && mutant.killers.shares);
        oracle.sharing_counts_in.get_or_init(|| only_shares.map(Mutant::step).collect());
        mutants.extend(mutants::automatic(folder, reading));
        hunt_all(&mut mutants, folder, oracle, &corpora)?;

        let plans = self.plans(&mut corpora, &mutants)?;
        let mut reviewer = Reviewer { oracle, reading, review: Review::default() };
        reviewer.reference(&corpora);
        for (step, plan) in (1..).zip(&plans) {
            let cases = plan.examples.iter().chain(&plan.witnesses).chain(&plan.others);
            let scripts: Vec<Script> = cases.map(|case| case.script(oracle, step)).collect();
            reviewer.accepts(&scripts);
            reviewer.repeats(&scripts)?;
        }
        reviewer.mutants(&mutants);
        Ok(Made { plans, mutants, review: reviewer.review })
    }

    /// Other cases than those that give marks, and fewer. Only the author's own mutations add theirs.
    pub fn practice(&self, mutants: &[Mutant]) -> Result<Vec<StepPlan>> {
        let practice =
            Making { choices: Choices { effort: 0.25, ..self.choices.clone() }, ..*self };
        let written = mutants.iter().take_while(|mutant| mutant.file.is_some()).count();
        practice.plans(&mut practice.corpora(1)?, &mutants[..written])
    }

    fn check_choices(&self) -> Result<()> {
        let steps = &self.oracle.interface.given.steps;
        for name in self.choices.forbid.keys() {
            let nearest = nearest(name, steps.iter().map(String::as_str)).unwrap_or_default();
            ensure!(
                steps.contains(name),
                "[forbid] names `{name}`, which is no step of {REFERENCE}; the nearest is `{nearest}`"
            );
        }
        Ok(())
    }

    /// How many calls a step is graded on. One with more code gets more, and so does one with state.
    fn calls(&self, step: u8) -> usize {
        let mutants =
            self.reading.automatic.iter().filter(|mutant| mutant.steps.contains(&step)).count();
        let own = self.oracle.interface.signatures.iter().filter(|it| it.step == step);
        let has_state = own
            .into_iter()
            .any(|it| it.gives.is_some() || it.parameters.iter().any(|it| it.is_shared));
        let calls = (200 + 10 * mutants + 70 * mutants.saturating_sub(FEW_MUTANTS)).min(2_000)
            * if has_state { 3 } else { 1 };
        (calls as f64 * self.choices.effort).clamp(20.0, 50_000.0) as usize
    }

    fn corpora(&self, seed: u64) -> Result<Vec<Corpus>> {
        let interface = &self.oracle.interface;
        let begin = |(index, source): (usize, &'static StepSource)| {
            let (step, (library, recipes, parents, favourites, is_tame)) =
                (index as u8 + 1, Default::default());
            let seeds = examples::seeds(interface, step, source);
            let sources = Sources {
                interface,
                step,
                constants: &source.constants,
                seeds: seeds.clone(),
                library,
                recipes,
                parents,
                favourites,
                is_tame,
            };
            let mut corpus = Corpus::new(self.oracle, sources, seed)?;
            corpus.add(seeds)?;
            corpus.grow(FIRST_CALLS).map(|()| corpus)
        };
        let mut corpora =
            self.reading.steps.par_iter().enumerate().map(begin).collect::<Result<Vec<_>>>()?;
        let results =
            Vec::from_iter(corpora.iter().map(|corpus| Vec::from_iter(corpus.results().cloned())));
        corpora.par_iter_mut().with_max_len(1).enumerate().try_for_each(|(index, corpus)| {
            corpus.set_library(
                [&results[..index], &results[index + 1..]].concat().concat(),
                Vec::new(),
            );
            corpus.grow(self.calls(corpus.step()) + MORE_CALLS[0])?;
            corpus.sweep()
        })?;
        Ok(corpora)
    }

    /// Those with a mutation that is still alive, or a line that has not been reached.
    fn doubted_steps(&self, mutations: &[Mutant], corpora: &[Corpus]) -> BTreeSet<u8> {
        let alive = mutations
            .iter()
            .filter(|mutant| !mutant.is_killed() && !mutant.killers.shares)
            .map(Mutant::step);
        let unreached = unreached(self.reading, corpora);
        let is_unreached =
            |line: u32| unreached.iter().any(|(first, last)| (*first..=*last).contains(&line));
        let there = self.reading.automatic.iter().filter(|mutant| is_unreached(mutant.line));
        alive.chain(there.map(|mutant| mutant.steps[0])).collect()
    }

    fn plans(&self, corpora: &mut [Corpus], mutants: &[Mutant]) -> Result<Vec<StepPlan>> {
        let interface = &self.oracle.interface;
        let plan = |(corpus, source): (&mut Corpus, &StepSource)| {
            let (examples, step) = (examples::scripts(corpus, interface, source)?, corpus.step());
            let forbidden = self
                .choices
                .forbid
                .get(&interface.step(step).name)
                .into_iter()
                .flatten()
                .cloned()
                .collect();
            // An assert that no input has failed may be about the result, and give it away.
            let discards = |(lines, _): &&(Lines, String)| {
                corpus.lines_of(Doubt::Outside).any(|line| (lines.0..=lines.1).contains(&line))
            };
            let conditions =
                source.conditions.iter().filter(discards).map(|(_, text)| text.clone()).collect();
            Ok(StepPlan {
                forbidden,
                conditions,
                ..StepPlan::new(self.oracle, corpus, &examples, mutants, self.calls(step))
            })
        };
        corpora.iter_mut().zip(&self.reading.steps).map(plan).collect()
    }
}
