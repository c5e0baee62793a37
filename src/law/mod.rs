//! The laws: each promise of the contract, with the cases that try it.
//!
//! The model says what every op must give, and a review lists where a subject parts from it. A law
//! is a strategy for cases, and a claim on the deviations that its sentence is about. Laws know the
//! contract and nothing of any mutant.

pub mod aspect;
pub mod facts;
pub mod model;
pub mod review;
pub mod spelling;
mod step;
pub mod strategy;

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use proptest::strategy::{BoxedStrategy, Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use sha2::{Digest, Sha256};

use crate::case::Case;
use review::{Deviation, Leniency};

pub struct Step {
    /// The loader's two steps follow the request lab's eight.
    pub number: u8,
    pub function: &'static str,
    pub promise: &'static str,
    pub why: &'static str,
    /// The simplest comes first. Between them they claim every deviation in this step.
    pub laws: &'static [Law],
}

pub struct Law {
    /// Stable: reports, witnesses and scripts refer to it.
    pub name: &'static str,
    pub step: u8,
    pub sentence: &'static str,
    /// Set if breaking this law earns only a note.
    pub leniency: Option<Leniency>,
    /// Without it, its step would not be what it is for.
    pub is_essential: bool,
    strategy: fn() -> BoxedStrategy<Case>,
    claims: fn(Deviation) -> bool,
    /// Takes out of a case what this law is about. If the rest fails too, the fault lies elsewhere.
    pub control: Option<fn(&Case) -> Case>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Lesson {
    /// The eight functions that tell a resend from another request
    #[default]
    Requests,
    /// `key` and `load`, which load each fact once
    Loader,
}

static STEPS: [&Step; 10] = step::ALL;
const REQUEST_STEPS: u8 = 8;

pub fn step(number: u8) -> &'static Step {
    STEPS[usize::from(number) - 1]
}

pub fn all() -> impl Iterator<Item = &'static Law> {
    STEPS.iter().flat_map(|step| step.laws)
}

impl Lesson {
    pub fn of(step: u8) -> Lesson {
        if step <= REQUEST_STEPS { Lesson::Requests } else { Lesson::Loader }
    }

    pub fn steps(self) -> &'static [&'static Step] {
        let (requests, loader) = STEPS.split_at(REQUEST_STEPS.into());
        if self == Lesson::Requests { requests } else { loader }
    }

    pub fn laws(self) -> impl Iterator<Item = &'static Law> {
        self.steps().iter().flat_map(|step| step.laws)
    }
}

/// A step's number within its own lesson, which is how people know it.
pub fn place(step: u8) -> u8 {
    (step - 1) % REQUEST_STEPS + 1
}

impl Law {
    pub fn claims(&self, deviation: Deviation) -> bool {
        deviation.flaw.leniency == self.leniency
            && deviation.op().step().is_none_or(|step| step == self.step)
            && (self.claims)(deviation)
    }

    /// Whether a case made for another law may break this one. A step's simplest law stands on its
    /// own simple cases, since to fail it is to fail the whole step.
    pub fn takes_referrals(&self) -> bool {
        *self != step(self.step).laws[0]
    }

    pub fn cases(&self, seed: u64, draws: u32) -> impl Iterator<Item = Case> + use<> {
        drawn((self.strategy)(), self.name, seed, draws)
    }
}

/// The distinct values among `draws` from `strategy`. They depend on the seed and the name alone.
pub fn drawn<T: Hash + Debug>(
    strategy: BoxedStrategy<T>,
    name: &str,
    seed: u64,
    draws: u32,
) -> impl Iterator<Item = T> + use<T> {
    let entropy = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(name).finalize();
    let rng = TestRng::from_seed(RngAlgorithm::XorShift, &entropy[..16]);
    // The default reads PROPTEST_* variables. Only these fields bear on drawing a value.
    let config =
        Config { failure_persistence: None, max_local_rejects: u32::MAX, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, rng);
    let mut seen = HashSet::new();
    (0..draws)
        .map(move |_| strategy.new_tree(&mut runner).expect("no strategy rejects").current())
        .filter(move |case| seen.insert(hash_of(case)))
}

impl PartialEq for Law {
    fn eq(&self, other: &Law) -> bool {
        self.name == other.name
    }
}

pub fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(all(test, feature = "default"))]
mod tests;
