//! A lab is a value. [`AnyLab`] is that value as the jobs see it, whatever its case type.

use rayon::prelude::*;
use serde::Serialize;

use super::attribution::Candidates;
use super::blame::BlameRules;
use super::case::{Case, CasesWith, Subject, Trace};
use super::comparison::{Comparison, DeviationRef};
use super::counterexample::Counterexample;
use super::embedded::Files;
use super::evidence::{Evidence, WriteTest};
use super::grading::results::StepResult;
use super::grading::{self, Checker, Laws};
use super::hunt;
use super::law::{Law, Step, laws_of};
use super::materials::{Language, Materials};
use super::mutant::{self, Alternative, Fragment, MutantSet};
use super::strategy::Sampling;
use super::suggestion::no_mutant_named;
use super::witness::{self, WitnessError};
use super::worker::Worker;

pub struct Lab<C: Case, R: 'static> {
    pub materials: Materials,
    pub steps: &'static [Step<C>],
    /// The reference, in this process, with this step replaced if one is given.
    pub subject: fn(Option<&'static R>) -> Box<dyn Subject<C>>,
    /// Which step a replacement is for.
    pub step_of: fn(&R) -> u8,
    /// The first set is the lab's worksheet.
    pub mutants: &'static [MutantSet<R>],
    pub alternatives: &'static [Alternative<R>],
    pub blame: &'static BlameRules<C>,
    pub cases_with: CasesWith<C>,
    pub write_test: WriteTest<C>,
}

pub trait AnyLab: Sync {
    fn materials(&self) -> &Materials;
    fn steps(&self) -> Vec<StepInfo>;
    /// The name and the summary of each set of mutants, even an empty one.
    fn sets(&self) -> Vec<(&'static str, &'static str)>;
    fn mutants(&'static self) -> Vec<MutantInfo>;
    /// Each one's `rust` says only whether it has a Rust form.
    fn alternatives(&self) -> Vec<Alternative<()>>;

    fn review(&self) -> Review {
        Review::default()
    }

    /// What students are handed.
    fn starter(&self, language: Language) -> anyhow::Result<Files> {
        let Materials { name, starter, .. } = self.materials();
        starter(language).ok_or_else(|| anyhow::anyhow!("the {name}'s starter is in Python only"))
    }

    /// Runs every law on the reference, and gives how many cases that took.
    fn check_reference(&self, sampling: Sampling) -> Result<usize, Box<Evidence>>;
    /// `None` if the mutant survives.
    fn kill(&self, mutant: &str, sampling: Sampling) -> Option<Kill>;
    /// Whether one of the law's own cases kills the mutant.
    fn breaks(&self, mutant: &str, law: &str, sampling: Sampling) -> bool;
    /// Checks a saved witness of this lab.
    fn read_witness(&'static self, json: &str) -> Result<Replay, WitnessError>;
    fn checker(&self, settings: grading::Settings) -> Box<dyn Checker>;
    /// The result of each step if there was no time for any of its laws.
    fn untried_steps(&self) -> Vec<StepResult>;
}

/// What its author is told of a lab.
#[derive(Clone, Default, Serialize)]
pub struct Review {
    /// With any of these its marks could be unfair, so it grades nobody.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refusals: Vec<String>,
    /// With any of these a wrong answer could pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
    /// What it leaves unjudged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Review {
    pub fn vouches(&self) -> bool {
        self.refusals.is_empty() && self.problems.is_empty()
    }
}

#[derive(Clone)]
pub struct StepInfo {
    pub number: u8,
    pub function: &'static str,
    pub promise: &'static str,
    pub why: &'static str,
    pub laws: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub struct MutantInfo {
    pub lab: &'static dyn AnyLab,
    pub set: &'static str,
    pub id: &'static str,
    pub step: u8,
    pub summary: &'static str,
    pub python: Fragment,
    /// The whole of it in Python, unless the fragment gives that.
    pub source: Option<&'static str>,
    /// Nobody wrote it, so it may be no fault at all.
    pub is_automatic: bool,
    /// Whether a fair test can fail on it.
    pub suits_tests: bool,
}

impl StepInfo {
    pub fn of<C: Case>(&Step { number, function, promise, why, laws }: &Step<C>) -> StepInfo {
        StepInfo { number, function, promise, why, laws: laws.iter().map(|law| law.name).collect() }
    }
}

pub struct Kill {
    /// Every case that was run, up to and including the first to fail.
    pub cases: usize,
    pub evidence: Evidence,
}

/// Runs a witness. The evidence is `Ok` if its law held.
pub type Replay = Box<dyn Fn(ReplayOn) -> Result<Evidence, Box<Evidence>>>;

pub enum ReplayOn<'a, 'b> {
    Reference,
    Mutant(&'a str),
    Worker(&'a mut Worker<'b>),
}

impl<C: Case, R: Sync> Lab<C, R> {
    pub fn checked_by(&self) -> Laws<C> {
        let Lab { steps, blame, cases_with, write_test, .. } = *self;
        Laws { steps, blame, cases_with, write_test }
    }

    fn replacement(&self, id: &str) -> &'static R {
        let mut mutants = self.mutants.iter().flat_map(MutantSet::mutants);
        &mutants.find(|mutant| mutant.id == id).expect("the mutant is of this lab").rust
    }

    fn law(&self, name: &str) -> Option<&'static Law<C>> {
        laws_of(self.steps).find(|law| law.name == name)
    }

    fn replay(
        &self,
        law: &'static Law<C>,
        case: &C,
        on: ReplayOn,
    ) -> Result<Evidence, Box<Evidence>> {
        let trace = match on {
            ReplayOn::Reference => (self.subject)(None).observe(case),
            ReplayOn::Mutant(id) => (self.subject)(Some(self.replacement(id))).observe(case),
            ReplayOn::Worker(worker) => worker.observe(case),
        };
        self.checked_by().replayed(law, case, trace)
    }
}

impl<C: Case> Laws<C> {
    /// What a witness of `law` shows, given a subject's trace of it.
    pub fn replayed(
        &self,
        law: &'static Law<C>,
        case: &C,
        trace: Trace<C>,
    ) -> Result<Evidence, Box<Evidence>> {
        let comparison = Comparison::of(case, trace).expect("a witness is checked as it is read");
        let counts =
            |seen: &DeviationRef<C>| !seen.is_lenient() || seen.deviation.leniency == law.leniency;
        let Some(first) = comparison.iter().find(counts) else {
            return Ok(Evidence::of_held(law, &comparison));
        };
        // If the witness's own law holds, the report is of the first call that went wrong.
        let may_own = |other: &Law<C>, seen: DeviationRef<C>| {
            other == law || seen.deviation == first.deviation
        };
        let found =
            Candidates { first: Some(law), steps: self.steps }.owner(&comparison, may_own, None);
        let found = found.unwrap_or_else(|| Counterexample::at(law, first));
        Err(Box::new(Evidence::of(found, self.write_test)))
    }
}

impl<C: Case, R: Sync> AnyLab for Lab<C, R> {
    fn materials(&self) -> &Materials {
        &self.materials
    }

    fn steps(&self) -> Vec<StepInfo> {
        self.steps.iter().map(StepInfo::of).collect()
    }

    fn sets(&self) -> Vec<(&'static str, &'static str)> {
        self.mutants.iter().map(|set| (set.name, set.summary)).collect()
    }

    fn mutants(&'static self) -> Vec<MutantInfo> {
        let infos = |set: &'static MutantSet<R>| {
            set.mutants().map(|mutant| MutantInfo {
                lab: self,
                set: set.name,
                id: mutant.id,
                step: (self.step_of)(&mutant.rust),
                summary: mutant.summary,
                python: mutant.python,
                source: None,
                is_automatic: false,
                suits_tests: true,
            })
        };
        self.mutants.iter().flat_map(infos).collect()
    }

    fn alternatives(&self) -> Vec<Alternative<()>> {
        let plain = |&Alternative { id, summary, python, ref rust }: &Alternative<R>| Alternative {
            id,
            summary,
            python,
            rust: rust.as_ref().map(drop),
        };
        self.alternatives.iter().map(plain).collect()
    }

    fn check_reference(&self, sampling: Sampling) -> Result<usize, Box<Evidence>> {
        let check = |law: &'static Law<C>| {
            hunt::check(self.steps, law, law.cases(sampling), &mut *(self.subject)(None))
        };
        let laws: Vec<_> = laws_of(self.steps).collect();
        let checks: Vec<_> = laws.into_par_iter().with_max_len(1).map(check).collect();
        let broken = |found| Err(Box::new(Evidence::of(found, self.write_test)));
        checks.into_iter().map(|checked| checked.found.map_or(Ok(checked.ran), broken)).sum()
    }

    fn kill(&self, mutant: &str, sampling: Sampling) -> Option<Kill> {
        let replacement = self.replacement(mutant);
        let subject = &mut *(self.subject)(Some(replacement));
        let hunted = hunt::kill(self.steps, (self.step_of)(replacement), sampling, subject);
        Some(Kill { cases: hunted.ran, evidence: Evidence::of(hunted.found?, self.write_test) })
    }

    fn breaks(&self, mutant: &str, law: &str, sampling: Sampling) -> bool {
        let subject = &mut *(self.subject)(Some(self.replacement(mutant)));
        self.law(law).and_then(|law| hunt::breach(law, sampling, subject)).is_some()
    }

    fn read_witness(&'static self, json: &str) -> Result<Replay, WitnessError> {
        let name = witness::law_of(json)?;
        let law = self.law(&name).ok_or(WitnessError::UnknownLaw(name))?;
        let case = witness::case_of(json, |case| case)?;
        Ok(Box::new(move |on| self.replay(law, &case, on)))
    }

    fn checker(&self, settings: grading::Settings) -> Box<dyn Checker> {
        grading::checker(self.checked_by(), settings)
    }

    fn untried_steps(&self) -> Vec<StepResult> {
        self.steps.iter().map(StepResult::untried).collect()
    }
}

pub fn all_mutants(labs: &[&'static dyn AnyLab]) -> Vec<MutantInfo> {
    labs.iter().flat_map(|lab| lab.mutants()).collect()
}

pub fn find_mutant(labs: &[&'static dyn AnyLab], id: &str) -> anyhow::Result<MutantInfo> {
    let all = all_mutants(labs);
    let found = all.iter().find(|mutant| mutant.id == id).copied();
    found.ok_or_else(|| anyhow::anyhow!(no_mutant_named(id, all.iter().map(|mutant| mutant.id))))
}

impl dyn AnyLab {
    pub fn name(&self) -> &'static str {
        self.materials().name
    }

    pub fn functions(&self) -> Vec<&'static str> {
        self.steps().iter().map(|step| step.function).collect()
    }

    pub fn laws(&self) -> Vec<&'static str> {
        self.steps().into_iter().flat_map(|step| step.laws).collect()
    }
}

impl MutantInfo {
    pub fn step(&self) -> StepInfo {
        self.lab.steps().swap_remove(usize::from(self.step) - 1)
    }

    pub fn python_source(&self) -> String {
        let edited = || mutant::edited(self.lab.materials().reference().1, &[self.python]);
        self.source.map_or_else(edited, String::from)
    }

    /// The whole lines in which the fragment lies, with `text` in its place.
    pub fn python_lines(&self, text: &str) -> String {
        let within = || self.python.lines(self.lab.materials().reference().1, text);
        self.source.map_or_else(within, |_| text.to_owned())
    }
}
