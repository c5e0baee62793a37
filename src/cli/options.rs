//! Options that several commands share.

use std::hash::{BuildHasher, RandomState};

use clap::Args;

use super::output::tell;
use crate::hunt::Draw;

pub const MOST_CASES: i64 = 100_000;

#[derive(Args)]
pub struct DrawOptions {
    /// A number, or `random` to pick and print one [default: 1]
    #[arg(long, value_name = "N", value_parser = seed)]
    seed: Option<Seed>,
    /// How many cases to draw for each law
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_CASES))]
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
