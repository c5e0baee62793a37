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
    /// To break it loses the whole step, though the other laws are still checked.
    pub forfeits: bool,
    /// An answer with this lack cannot be judged on it.
    pub barred_by: Option<Lack>,
    source: Source<C>,
    claims: fn(DeviationRef<C>) -> bool,
    /// Takes out of a case what this law is about. If the rest fails too, the fault lies elsewhere.
    pub control: Option<fn(&C) -> C>,
}

enum Source<C: Case> {
    Drawn(fn() -> Cases<C>),
    #[cfg(feature = "cli")]
    Listed(&'static Listed<C>),
}

/// The cases and the claim of a law that is made at run time. They are the same for every seed.
#[cfg(feature = "cli")]
pub struct Listed<C: Case> {
    pub cases: Vec<C>,
    /// How many of the first are run however slow an answer is.
    pub required: usize,
    /// If set, it is broken only if this share of its own cases break it.
    pub quorum: Option<f64>,
    pub claims: Claims<C>,
}

#[cfg(feature = "cli")]
type Claims<C> = Box<dyn Fn(DeviationRef<C>) -> bool + Send + Sync>;

#[cfg(feature = "cli")]
impl<C: Case> Listed<C> {
    pub fn of(cases: Vec<C>) -> Self {
        Listed { cases, required: 1, quorum: None, claims: Box::new(|_| true) }
    }

    pub fn about(self, claims: impl Fn(DeviationRef<C>) -> bool + Send + Sync + 'static) -> Self {
        Listed { claims: Box::new(claims), ..self }
    }
}

/// A law that claims every deviation in its step, until [`Law::about`] narrows it.
pub const fn law<C: Case>(
    step: u8,
    name: &'static str,
    sentence: &'static str,
    strategy: fn() -> Cases<C>,
) -> Law<C> {
    from_source(step, name, sentence, Source::Drawn(strategy))
}

const fn from_source<C: Case>(
    step: u8,
    name: &'static str,
    sentence: &'static str,
    source: Source<C>,
) -> Law<C> {
    Law {
        name,
        step,
        sentence,
        leniency: None,
        is_core: false,
        is_essential: false,
        is_last_resort: false,
        forfeits: false,
        barred_by: None,
        source,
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
            && match self.source {
                Source::Drawn(_) => (self.claims)(seen),
                #[cfg(feature = "cli")]
                Source::Listed(listed) => (listed.claims)(seen),
            }
    }

    pub fn cases(&self, sampling: Sampling) -> Box<dyn Iterator<Item = C>> {
        match self.source {
            Source::Drawn(strategy) => Box::new(sampling.draw(strategy().random, self.name)),
            #[cfg(feature = "cli")]
            Source::Listed(listed) => Box::new(listed.cases.iter().cloned()),
        }
    }

    pub fn quorum(&self) -> Option<f64> {
        match self.source {
            Source::Drawn(_) => None,
            #[cfg(feature = "cli")]
            Source::Listed(listed) => listed.quorum,
        }
    }
}

#[cfg(feature = "cli")]
impl<C: Case> Law<C> {
    pub fn listed(step: u8, name: &'static str, sentence: &'static str, listed: Listed<C>) -> Self {
        from_source(step, name, sentence, Source::Listed(Box::leak(Box::new(listed))))
    }

    pub const fn forfeits(self) -> Self {
        Law { forfeits: true, ..self.core() }
    }

    /// The cases that an answer is always graded on, and then the others. Half of those that are drawn are the same
    /// for every seed, and come first, so the first case to show a fault seldom depends on the seed.
    pub fn edges_first(&self, Sampling { seed, cases }: Sampling) -> (Vec<C>, Vec<C>) {
        let all = match self.source {
            Source::Drawn(strategy) => strategy(),
            Source::Listed(Listed { cases, required, .. }) => {
                let (required, others) = cases.split_at(cases.len().min(*required));
                return (required.to_vec(), others.to_vec());
            }
        };
        let sweeps = all.sweeps();
        let fixed = Sampling { seed: 0, cases: cases.div_ceil(2) };
        let fixed = fixed.draw(all.random.clone(), &format!("{} on every seed", self.name));
        let seeded = Sampling { seed, cases: cases / 2 }.draw(all.random, self.name);
        let mut seen: std::collections::HashSet<_> =
            sweeps.iter().map(super::shrink::hash_of).collect();
        (
            sweeps,
            fixed.chain(seeded).filter(|case| seen.insert(super::shrink::hash_of(case))).collect(),
        )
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

impl<C: Case> std::fmt::Debug for Law<C> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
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
