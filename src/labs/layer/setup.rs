//! What can be done to one layer, and so which scripts can be played against it.

use super::bodies::{self, Nearness, Variation};
use super::case::{Event, Failure, LONGEST_KEY, Manner, Script};
use super::runner::Counter;
use crate::value::data::Data;

/// A little over 512, which is a common size for a cache.
pub const OTHER_KEYS: usize = 520;
/// How many changed bodies are tried for each case that a law draws.
const CHANGES_A_CASE: usize = 4;

#[derive(Clone)]
pub struct Setup {
    /// How many sets of credentials there are. With none, every request is anonymous.
    pub tenants: usize,
    /// A method and a URL each. The one that is checked comes first.
    pub operations: Vec<String>,
    pub bodies: Bodies,
    pub failures: &'static [Failure],
    pub counter: Counter,
    pub has_lease: bool,
    pub can_restart: bool,
    /// The length of the longest key that the layer accepts.
    pub longest_key: usize,
    pub accepts_capitals: bool,
    pub other_keys: usize,
    /// The operations that reject the sample body.
    pub rejecting: Vec<usize>,
}

#[derive(Clone)]
pub struct Bodies {
    pub sample: String,
    pub reordered: Vec<String>,
    /// Each with the member that it changes.
    pub changed: Vec<(String, String)>,
    /// What the changed bodies leave out.
    pub remark: Option<String>,
}

/// Something that the user must give before a script can be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Provider,
    /// The provider, or else a count of the handler's runs.
    Counter,
    Restart,
    Lease,
    Failure,
    Credentials,
    SecondTenant,
    SecondOperation,
}

impl Bodies {
    /// # Errors
    /// With a member in `vary` that the sample does not have.
    pub fn of(
        sample: &Data,
        vary: Variation,
        cases: u32,
        write: impl Fn(&Data) -> String,
    ) -> Result<Bodies, String> {
        let most = CHANGES_A_CASE * cases as usize;
        let (changed, all) = bodies::changes(sample, vary, most, Nearness::SameType)?;
        let (text, tried) = (write(sample), changed.len());
        let changed = changed.into_iter().map(|(member, body)| (member, write(&body)));
        Ok(Bodies {
            reordered: bodies::reorderings(sample, cases as usize).iter().map(&write).collect(),
            changed: changed.filter(|(_, body)| *body != text && !body.is_empty()).collect(),
            remark: bodies::untried(tried, all),
            sample: text,
        })
    }
}

impl Setup {
    /// With no operation yet, and no way to see or do anything.
    pub fn new(bodies: Bodies) -> Setup {
        Setup {
            tenants: 0,
            operations: Vec::new(),
            bodies,
            failures: &[],
            counter: Counter::Nothing,
            has_lease: false,
            can_restart: false,
            longest_key: LONGEST_KEY,
            accepts_capitals: true,
            other_keys: OTHER_KEYS,
            rejecting: Vec::new(),
        }
    }

    /// What is missing for `script` to be played, and for its effects to be counted if that is asked.
    pub fn lacks(&self, script: &Script, counts_effects: bool) -> Vec<Need> {
        let has = |wanted: Event| script.0.contains(&wanted);
        let fails = script.has(|manner| matches!(manner, Manner::Fails(_)));
        let restarts = has(Event::Restart) || has(Event::Kill);
        // A run that fails may have had no effect, and a service that restarts may count anew.
        let needs_provider = script.has(|manner| matches!(manner, Manner::Held | Manner::Outage))
            || (counts_effects && (fails || restarts));
        let tenants = || script.sends().map(|request| request.tenant);
        let lacks = [
            (Need::Provider, needs_provider && self.counter != Counter::Provider),
            (Need::Counter, counts_effects && !needs_provider && self.counter == Counter::Nothing),
            (Need::Restart, restarts && !self.can_restart),
            (Need::Lease, has(Event::Wait) && !self.has_lease),
            (Need::Failure, fails && self.failures.is_empty()),
            (Need::Credentials, self.tenants == 0 && tenants().any(|tenant| tenant.is_none())),
            (Need::SecondTenant, tenants().flatten().any(|tenant| tenant >= self.tenants.max(1))),
            (Need::SecondOperation, script.sends().any(|it| it.operation >= self.operations.len())),
        ];
        lacks.into_iter().filter_map(|(need, is_lacking)| is_lacking.then_some(need)).collect()
    }
}
