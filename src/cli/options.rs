//! Options that several commands share.

use std::hash::{BuildHasher, RandomState};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::Verdict;
use super::output::tell;
use crate::course::rubric::Rubric;
use crate::engine::materials::Language;
use crate::engine::strategy::Sampling;
use crate::labs::{LABS, own};

/// Takes the name of a set of mutants, of any lab.
pub fn set() -> impl TypedValueParser<Value = &'static str> {
    let sets = Vec::from_iter(LABS.iter().flat_map(|lab| lab.sets()).chain(own::SETS));
    let names = sets.iter().map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).map(move |chosen| {
        sets.iter().find(|(name, _)| *name == chosen).expect("clap checked it").0
    })
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Lang {
    Python,
    Rust,
}

impl From<Lang> for Language {
    fn from(lang: Lang) -> Language {
        match lang {
            Lang::Python => Language::Python,
            Lang::Rust => Language::Rust,
        }
    }
}

#[derive(Args, Default)]
pub struct SamplingOptions {
    /// A number, or `random` to pick and print one [default: 1]
    #[arg(long, value_name = "N", value_parser = seed)]
    seed: Option<Seed>,
    /// How many cases to draw for each law [default: 256; 48 in grading; 8 in a probe]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Sampling::MOST_CASES)))]
    cases: Option<u32>,
}

#[derive(Clone, Copy)]
enum Seed {
    Fixed(u64),
    Random,
}

fn seed(text: &str) -> Result<Seed, &'static str> {
    match text {
        "random" => Ok(Seed::Random),
        _ => text.parse().map(Seed::Fixed).map_err(|_| "expected a whole number, or `random`"),
    }
}

#[derive(Args)]
pub struct Gate {
    /// Exit with 1 only below this score [default: 100, but 0 for a class]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub fail_under: Option<f64>,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

impl Gate {
    pub fn verdict(&self, percent: f64) -> Verdict {
        Verdict::held_if(percent >= self.fail_under.unwrap_or(100.0))
    }
}

impl SamplingOptions {
    /// The rubric that a lab's folder is opened with, when there is no file.
    pub fn usual_rubric(&self) -> Rubric {
        let mut rubric = Rubric::default();
        rubric.cases = self.cases.unwrap_or(rubric.cases);
        rubric
    }

    pub fn or(&self, default: Sampling) -> Sampling {
        let seed = match self.seed {
            None => default.seed,
            Some(Seed::Fixed(seed)) => seed,
            Some(Seed::Random) => {
                // Small enough for any reader of JSON to hold exactly.
                let seed = RandomState::new().hash_one(()) >> 32;
                tell(&format!("seed {seed}"));
                seed
            }
        };
        Sampling { seed, cases: self.cases.unwrap_or(default.cases) }
    }
}
