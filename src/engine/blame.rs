//! Whose fault a deviation is. Later steps call earlier ones, and a student pays for a fault once.
//!
//! A lab calls the earlier function directly on the same input, and excuses a deviation only if
//! that call is wrong in a way that accounts for it.

use std::rc::Rc;

use super::case::{Case, Subject};
use super::comparison::{Comparison, DeviationRef};

/// A deviation that is another step's fault.
#[derive(Clone)]
pub struct Inherited<C> {
    pub step: u8,
    /// The direct calls, which show that step's fault.
    pub case: Rc<C>,
    /// The later step was seen to do the right thing with the wrong value that it got.
    pub is_checked: bool,
}

/// For each deviation in a comparison, the other step that is to blame, if there is one.
pub type Blames<C> = Vec<Option<Inherited<C>>>;
type Blamer<C> = fn(u8, &Comparison<C>, &mut dyn Subject<C>) -> Blames<C>;

/// How a lab's steps depend on one another.
pub struct BlameRules<C: Case> {
    /// The steps whose faults can reach this one.
    pub helpers: &'static (dyn Fn(u8) -> &'static [u8] + Sync),
    /// Lays blame for a case that was made for this step.
    pub blames: Blamer<C>,
    /// Whether this deviation leaves nothing for the step's other laws to look at.
    pub hides_laws: fn(DeviationRef<C>) -> bool,
    pub setup: Option<Setup<C>>,
    /// The direct calls may miss a fault of a helper's, because an answer can call it as the reference does not.
    pub is_partial: bool,
}

/// A step that other steps' cases call only to get ready.
pub struct Setup<C> {
    pub step: u8,
    pub used_by: &'static [u8],
    /// The same case with the worker getting it ready, for an answer that cannot.
    pub bypass: fn(&C) -> C,
}

impl<C: Case> BlameRules<C> {
    /// For a step that has nobody to blame.
    pub const NONE: Self = BlameRules {
        helpers: &|_| &[],
        blames: |_, comparison, _| vec![None; comparison.deviations.len()],
        hides_laws: |seen| seen.comparison.is_cut_short,
        setup: None,
        is_partial: false,
    };
}

/// Lays blame for the deviations in one step's cases.
#[derive(Clone)]
pub struct StepBlame<C: Case> {
    step: u8,
    blames: Blamer<C>,
}

impl<C: Case> StepBlame<C> {
    /// A function that is missing has nobody to blame.
    pub fn new(rules: &BlameRules<C>, step: u8, is_missing: bool) -> Self {
        StepBlame { step, blames: if is_missing { BlameRules::NONE.blames } else { rules.blames } }
    }

    /// Takes the deviations that are not the step's own out of `comparison`, and says whose they are.
    pub fn excuse(
        &self,
        comparison: &mut Comparison<C>,
        subject: &mut dyn Subject<C>,
    ) -> Vec<Inherited<C>> {
        if comparison.deviations.is_empty() {
            return Vec::new();
        }
        let blames = (self.blames)(self.step, comparison, subject);
        let mut each = blames.iter();
        comparison.deviations.retain(|_| matches!(each.next(), Some(None)));
        blames.into_iter().flatten().collect()
    }
}
