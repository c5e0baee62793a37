//! What the engine asks of a lab's cases. A case is data, and a subject turns it into observations.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::failure::Death;
use super::shrink::Shrink;
use super::timeline::Timeline;
use crate::value::data::{Data, Lack};

pub type Trace<C> = Vec<<C as Case>::Observation>;

/// Its JSON form is what witnesses and the worker protocol carry.
pub trait Case: Shrink + Debug + Serialize + DeserializeOwned + Send + Sync + 'static {
    type Observation: Observation;
    /// All that the contract allows for one case. That may be several outcomes.
    type Expected;
    /// The lab's own kinds of deviation, as an enum.
    type Kind: Clone + Debug + PartialEq + Send + Sync;

    /// Whether a right answer takes next to no time on most cases, so that one which does is worth a closer look.
    const IS_QUICK: bool = false;

    /// How many observations a subject makes of this case.
    fn observations(&self) -> usize;

    /// Asks the lab's model. `None` if the contract does not judge this case, which is then not run.
    fn expected(&self) -> Option<Self::Expected>;

    /// Every place where `trace` is not what the contract allows, in order.
    fn compare(expected: &Self::Expected, trace: &[Self::Observation]) -> Deviations<Self::Kind>;

    /// The case in one line.
    fn describe(&self) -> String;

    /// What was expected and what was observed, in words.
    fn contrast(
        expected: &Self::Expected,
        trace: &[Self::Observation],
        focus: Focus<Self::Kind>,
    ) -> [String; 2];

    /// The story of a deviation, if the case has several actors.
    fn timeline(
        &self,
        _trace: &[Self::Observation],
        _deviation: &Deviation<Self::Kind>,
    ) -> Option<Timeline> {
        None
    }

    /// The case without whatever follows the observation at this index.
    fn up_to(&self, _index: usize) -> Self {
        self.clone()
    }

    /// If not, the case can show nothing.
    fn calls_the_answer(&self) -> bool {
        self.observations() > 0
    }

    /// How many ordinary calls it is worth. The timeout grows with this.
    fn cost(&self) -> usize {
        self.observations()
    }

    /// Versions of it for a subject that times out, the heaviest first.
    fn lighter(&self) -> Vec<Self> {
        Vec::new()
    }

    /// The cases that it falls into, which share nothing.
    fn parts(&self) -> Vec<Self> {
        vec![self.clone()]
    }

    /// One case that runs these in turn, if the lab has such a thing.
    fn joined(_cases: Vec<Self>) -> Option<Self> {
        None
    }

    /// Whether it holds a value that a language with this lack cannot.
    fn needs(&self, _lack: Lack) -> bool {
        false
    }

    /// The nearest case that an answer with these lacks can run, if the lab can rewrite one.
    fn adapted(self, _lacks: &[Lack]) -> Self {
        self
    }
}

/// A fact about one call. It is never a verdict.
pub trait Observation: Clone + Debug + DeserializeOwned + Send + Sync {
    fn died(death: Death) -> Self;

    fn death(&self) -> Option<&Death>;

    /// Whether the call ran out of time, stack or memory.
    fn is_cut_off(&self) -> bool {
        self.death().is_some()
    }

    /// The place in the answer's source at which an error was raised.
    fn raised_at(&self) -> Option<&str> {
        None
    }

    /// For a slip that any law may meet, and that the law's own hint would not lead to.
    fn hint(&self) -> Option<&'static str> {
        None
    }
}

pub trait Subject<C: Case> {
    /// The observations of a subject that remembers no earlier case.
    fn observe(&mut self, case: &C) -> Trace<C>;
}

/// One place where a subject parts from the contract.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deviation<K> {
    /// Which observation is off.
    pub index: usize,
    /// The step whose function was called there, if one was.
    pub step: Option<u8>,
    pub kind: K,
    pub leniency: Option<Leniency>,
}

pub struct Deviations<K> {
    pub found: Vec<Deviation<K>>,
    /// A deviation left the state in doubt, so the calls after it were not judged.
    pub is_cut_short: bool,
}

/// A question on which a lab is silent, so that a second answer also earns full marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leniency {
    /// Stable: rubrics refer to it.
    pub name: &'static str,
    /// Not set if only other languages need it.
    pub covers_python: bool,
}

/// Which part of a trace is put into words.
pub enum Focus<'a, K> {
    Deviation(&'a Deviation<K>),
    /// The last call, of a case that held. A strict wording allows no leniency.
    End {
        is_strict: bool,
    },
}

/// What ended the process during this trace, if anything did.
pub fn death_in<O: Observation>(trace: &[O]) -> Option<&Death> {
    trace.last()?.death()
}

pub fn has_timed_out<O: Observation>(trace: &[O]) -> bool {
    death_in(trace).is_some_and(Death::is_timeout)
}

pub fn is_barred(case: &impl Case, lacks: &[Lack]) -> bool {
    lacks.iter().any(|lack| case.needs(*lack))
}

/// As much of `case` as a language with these `lacks` can hold.
pub fn within<C: Case>(case: C, lacks: &[Lack]) -> Option<C> {
    let case = case.adapted(lacks);
    if !is_barred(&case, lacks) {
        return Some(case);
    }
    let parts = case.parts().into_iter().filter(|part| !is_barred(part, lacks));
    C::joined(parts.collect()).filter(C::calls_the_answer)
}

/// The cases that give a step this value, in each place where it fits. The contract need not judge them all.
pub type CasesWith<C> = &'static (dyn Fn(u8, &Data) -> Vec<C> + Sync);
