use std::env::{self, VarError};

use samekey::harness::{self, BrokenLaws, Laws};
use samekey::lab::Reference;

struct Chosen;

impl Chosen {
    fn check(&self, step: u8, reference: fn() -> Reference) -> Result<(), BrokenLaws> {
        let laws = Laws::default().cases(48).big_integers();
        match env::var("SAMEKEY_MUTANT") {
            Err(VarError::NotPresent) => laws.check(step, reference),
            id => {
                let id = id.expect("SAMEKEY_MUTANT is text");
                let mutant = || harness::mutant(&id).unwrap_or_else(|error| panic!("{error}"));
                laws.check(step, mutant)
            }
        }
    }
}

samekey::laws!(Reference, Chosen);
