//! The lab as the registry holds it. It is hunted, and nobody is graded on it.

use super::case::Script;
use super::observation::Seen;
use super::reference::{CORRECT, Design, Replacement};
use super::{laws, mutants};
use crate::engine::blame::BlameRules;
use crate::engine::case::Subject;
use crate::engine::lab::Lab;
use crate::engine::materials::Materials;

pub static LAB: Lab<Script, Replacement> = Lab {
    materials: Materials::ungraded(
        "layer",
        "A real idempotency layer, judged by its effects",
        ("reference.rs", include_str!("reference.rs")),
    ),
    steps: &laws::STEPS,
    subject: |replacement| Box::new(replacement.map_or(CORRECT, |it| it.design)),
    step_of: |replacement| replacement.step,
    mutants: &[mutants::SET],
    alternatives: &[],
    blame: &BlameRules::NONE,
    cases_with: &|_, _| Vec::new(),
    write_test: |_, _, _| None,
};

/// Each case gets a provider of its own, so that its ids do not depend on the cases before it.
impl Subject<Script> for Design {
    fn observe(&mut self, script: &Script) -> Vec<Seen> {
        self.runner().observe(script)
    }
}
