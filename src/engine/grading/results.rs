//! What came of each law. These are facts, and `marks` puts a price on them.

use crate::engine::case::{Case, Leniency};
use crate::engine::evidence::Evidence;
use crate::engine::law::{Law, Step};

pub struct Results {
    pub steps: Vec<StepResult>,
    /// What the worker had to tell the student.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct StepResult {
    pub number: u8,
    pub function: &'static str,
    /// The simplest comes first.
    pub laws: Vec<LawResult>,
    pub is_missing: bool,
    /// Some cases were left out for lack of time.
    pub was_too_slow: bool,
}

#[derive(Clone)]
pub struct LawResult {
    pub name: &'static str,
    pub leniency: Option<Leniency>,
    pub is_core: bool,
    pub is_essential: bool,
    pub forfeits: bool,
    /// Set if the law is broken.
    pub evidence: Option<Evidence>,
    /// The step's other laws that this counterexample breaks too.
    pub also_breaks: Vec<&'static str>,
    /// One of those is broken just as well without what this law is about.
    pub is_incidental: bool,
    /// The functions that had been replaced by correct ones when it was found.
    pub replaced: Vec<&'static str>,
    /// The counterexample was seen to fail, but would not do so again.
    pub is_flaky: bool,
    /// At least one case could have shown this law to be broken, and did not.
    pub is_checked: bool,
    /// The step whose fault hid a case's outcome: an earlier one, or else this one.
    pub hidden_by: Option<u8>,
    /// It would be broken, but for faults that are excused and that may be the step's own.
    pub is_in_doubt: bool,
    /// The time ran out before it was seen to hold.
    pub is_out_of_time: bool,
}

impl StepResult {
    /// With no law tried yet.
    pub fn new<C: Case>(step: &Step<C>, is_missing: bool) -> StepResult {
        let untried = |law: &Law<C>| LawResult {
            name: law.name,
            leniency: law.leniency,
            is_essential: law.is_essential,
            is_core: law.is_core,
            forfeits: law.forfeits,
            evidence: None,
            also_breaks: Vec::new(),
            is_incidental: false,
            replaced: Vec::new(),
            is_out_of_time: false,
            is_flaky: false,
            is_in_doubt: false,
            is_checked: false,
            hidden_by: None,
        };
        let laws = step.laws.iter().map(untried).collect();
        StepResult {
            number: step.number,
            function: step.function,
            laws,
            is_missing,
            was_too_slow: false,
        }
    }

    /// As if there had been no time for any of its laws.
    pub fn untried<C: Case>(step: &Step<C>) -> StepResult {
        let mut result = StepResult::new(step, false);
        result.laws.iter_mut().for_each(|law| law.is_out_of_time = true);
        result
    }

    /// The other step whose fault hid even the simplest law.
    pub fn blocked_by(&self) -> Option<u8> {
        self.laws[0].hidden_by.filter(|_| self.laws[0].is_unseen())
    }

    /// Whether the simplest law is broken, hidden or never tried.
    pub fn is_unfinished(&self) -> bool {
        self.laws[0].is_broken() || self.laws[0].is_out_of_time || self.blocked_by().is_some()
    }

    pub fn has_fault(&self) -> bool {
        self.is_unfinished()
            || self.laws.iter().any(|law| law.is_broken() && law.leniency.is_none())
    }
}

impl LawResult {
    pub fn is_broken(&self) -> bool {
        self.evidence.is_some()
    }

    pub fn has_held(&self) -> bool {
        self.is_checked && !self.is_broken()
    }

    /// Whether it was seen neither to hold nor to break.
    pub fn is_unseen(&self) -> bool {
        !self.is_checked && !self.is_broken()
    }
}
