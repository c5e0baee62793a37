//! A law is one promise of a contract: the cases that try it, and the deviations that break it.

use proptest::strategy::BoxedStrategy;

use super::case::{Case, Leniency};
use super::comparison::DeviationRef;
use super::strategy::Sampling;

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
    /// Without it, its step would not be what it is for.
    pub is_essential: bool,
    strategy: fn() -> BoxedStrategy<C>,
    claims: fn(DeviationRef<C>) -> bool,
    /// Takes out of a case what this law is about. If the rest fails too, the fault lies elsewhere.
    pub control: Option<fn(&C) -> C>,
}

/// A law that claims every deviation in its step, until [`Law::about`] narrows it.
pub const fn law<C: Case>(
    step: u8,
    name: &'static str,
    sentence: &'static str,
    strategy: fn() -> BoxedStrategy<C>,
) -> Law<C> {
    Law {
        name,
        step,
        sentence,
        leniency: None,
        is_essential: false,
        strategy,
        claims: |_| true,
        control: None,
    }
}

impl<C: Case> Law<C> {
    pub const fn about(self, claims: fn(DeviationRef<C>) -> bool) -> Self {
        Law { claims, ..self }
    }

    pub const fn essential(self) -> Self {
        Law { is_essential: true, ..self }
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
        sampling.draw((self.strategy)(), self.name)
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
