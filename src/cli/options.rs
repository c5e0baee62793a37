//! Options that several commands share.

use std::hash::{BuildHasher, RandomState};

use clap::Args;

use super::Verdict;
use super::output::tell;
use crate::hunt::Draw;

#[derive(Args)]
pub struct DrawOptions {
    /// A number, or `random` to pick and print one [default: 1]
    #[arg(long, value_name = "N", value_parser = seed)]
    seed: Option<Seed>,
    /// How many cases to draw for each law [default: 256; 96 in grading; 8 in a probe]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Draw::MOST_CASES)))]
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

impl DrawOptions {
    pub fn or(&self, default: Draw) -> Draw {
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
        Draw { seed, cases: self.cases.unwrap_or(default.cases) }
    }
}
