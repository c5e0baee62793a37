//! A law is one promise of a contract: the cases that try it, and the deviations that break it.

use super::case::{Case, Leniency};
use super::comparison::DeviationRef;
use super::strategy::{Cases, Sampling};
use crate::value::data::Lack;

pub struct Step<C: Case> {
    /// From 1, in the lab's order.
    pub number: u8,
    pub function: &'static str,
    pub promise: &'static str,
    pub why: &'static str,
    /// The simplest comes first. Between them they claim every deviation in this step.
    pub laws: &'static [Law<C>],
}

pub struct Law<C: Case> {
    /// Stable, and unique among all labs: reports, witnesses and scripts refer to it.
    pub name: &'static str,
    pub step: u8,
    pub sentence: &'static str,
    /// Set if breaking this law earns only a note.
    pub leniency: Option<Leniency>,
    /// It is what the step is for. Any other law is a detail.
    pub is_core: bool,
    /// The step is blocked if an unfinished step hides this law, and no second look is possible.
    pub is_essential: bool,
    /// It claims every deviation, so that none goes free. It costs nothing beside another core law.
    pub is_last_resort: bool,
    /// An answer with this lack cannot be judged on it.
    pub barred_by: Option<Lack>,
    strategy: fn() -> Cases<C>,
    claims: fn(DeviationRef<C>) -> bool,
    /// Takes out of a case what this law is about. If the rest fails too, the fault lies elsewhere.
    pub control: Option<fn(&C) -> C>,
}

/// A law that claims every deviation in its step, until [`Law::about`] narrows it.
pub const fn law<C: Case>(
    step: u8,
    name: &'static str,
    sentence: &'static str,
    strategy: fn() -> Cases<C>,
) -> Law<C> {
    Law {
        name,
        step,
        sentence,
        leniency: None,
        is_core: false,
        is_essential: false,
        is_last_resort: false,
        barred_by: None,
        strategy,
        claims: |_| true,
        control: None,
    }
}

impl<C: Case> Law<C> {
    pub const fn about(self, claims: fn(DeviationRef<C>) -> bool) -> Self {
        Law { claims, ..self }
    }

    pub const fn core(self) -> Self {
        Law { is_core: true, ..self }
    }

    pub const fn essential(self) -> Self {
        Law { is_essential: true, ..self.core() }
    }

    pub const fn last_resort(self) -> Self {
        Law { is_last_resort: true, claims: |_| true, ..self }
    }

    pub const fn barred_by(self, lack: Lack) -> Self {
        Law { barred_by: Some(lack), ..self }
    }

    pub const fn lenient(self, leniency: Leniency) -> Self {
        Law { leniency: Some(leniency), ..self }
    }

    pub const fn control(self, control: fn(&C) -> C) -> Self {
        Law { control: Some(control), ..self }
    }

    /// Whether this law's sentence is about that deviation.
    pub fn claims(&self, seen: DeviationRef<C>) -> bool {
        seen.deviation.leniency == self.leniency
            && seen.deviation.step.is_none_or(|step| step == self.step)
            && (self.claims)(seen)
    }

    pub fn cases(&self, sampling: Sampling) -> impl Iterator<Item = C> + use<C> {
        sampling.draw((self.strategy)().random, self.name)
    }

    pub fn all_cases(&self) -> Cases<C> {
        (self.strategy)()
    }
}

impl<C: Case> Step<C> {
    /// The law for a fault that cannot be narrowed down: the last resort, or else the last detail.
    pub fn broadest_law(&self) -> Option<&'static Law<C>> {
        let is_broad = |law: &&Law<C>| law.is_last_resort || !law.is_core;
        self.laws[1..].iter().filter(|law| law.leniency.is_none()).rfind(is_broad)
    }
}

impl<C: Case> PartialEq for Law<C> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub fn laws_of<C: Case>(steps: &[Step<C>]) -> impl Iterator<Item = &'static Law<C>> {
    steps.iter().flat_map(|step| step.laws)
}

/// The steps' promises, as a numbered list in Markdown.
pub fn promises<C: Case>(steps: &[Step<C>]) -> String {
    let line =
        |step: &Step<C>| format!("{}. **`{}`** {}\n", step.number, step.function, step.promise);
    steps.iter().map(line).collect()
}
