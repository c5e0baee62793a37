//! What can be done to one layer, and so which scripts can be played against it.

use super::bodies;
use super::case::{Event, Failure, LONGEST_KEY, Manner, Script};
use super::changes::{self, Kind, Variation};
use super::observation::Counter;
use crate::value::data::Data;

/// A little over 512, which is a common size for a cache.
pub const OTHER_KEYS: usize = 520;
/// How many changed bodies are tried for each case that a law draws.
const CHANGES_A_CASE: usize = 8;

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
    pub instances: usize,
    /// It is a Rust layer, whose action is one call, and which can panic.
    pub is_in_process: bool,
    /// The operations that reject the sample body.
    pub rejecting: Vec<usize>,
}

#[derive(Clone)]
pub struct Bodies {
    pub sample: String,
    pub reordered: Vec<String>,
    pub changed: Vec<Changed>,
    /// What the changed bodies leave out.
    pub remark: Option<String>,
}

#[derive(Clone)]
pub struct Changed {
    pub member: String,
    pub kind: Kind,
    pub text: String,
    pub has_effect: bool,
    /// The same in another order, if the sample itself has none.
    pub reordered: Option<String>,
}

/// Something that the user must give before a script can be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Provider,
    /// Anything that counts.
    Counter,
    /// A count of effects, and not of runs.
    Effects,
    Restart,
    Lease,
    Failure,
    Credentials,
    SecondTenant,
    SecondOperation,
    SecondInstance,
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
        let (changed, all) = changes::of(sample, vary, most)?;
        let (text, tried) = (write(sample), changed.len());
        let mut reordered: Vec<_> =
            changes::reorderings(sample, cases as usize).iter().map(&write).collect();
        let has_order = !reordered.is_empty();
        let changed = changed.into_iter().map(|it| Changed {
            reordered: (!has_order)
                .then(|| changes::reorderings(&it.body, 1).first().map(&write))
                .flatten(),
            member: it.member,
            kind: it.kind,
            has_effect: true,
            text: write(&it.body),
        });
        reordered.extend(bodies::respaced(&text));
        Ok(Bodies {
            reordered,
            // A form has no types, so some changes leave it as it was.
            changed: changed.filter(|it| it.text != text && !it.text.is_empty()).collect(),
            remark: changes::untried(tried, all),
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
            instances: 1,
            is_in_process: false,
            rejecting: Vec::new(),
        }
    }

    /// What is missing for `script` to be played, and for its effects to be counted if that is asked.
    pub fn lacks(&self, script: &Script, counts_effects: bool) -> Vec<Need> {
        let has = |wanted: Event| script.0.contains(&wanted);
        let fails = script.has(|manner| matches!(manner, Manner::Fails(_)));
        let restarts = script.restarts();
        let needs_provider =
            script.has(|it| matches!(it, Manner::Held | Manner::Outage | Manner::Lost(_)));
        // A run that fails may have had no effect, and a service that restarts may count its runs anew.
        let (counting, least) = match () {
            () if needs_provider => (Need::Provider, Counter::Provider),
            () if !counts_effects => (Need::Counter, Counter::Nothing),
            () if fails || restarts => (Need::Effects, Counter::Bookings),
            () => (Need::Counter, Counter::Runs),
        };
        let tenants = || script.sends().map(|request| request.tenant);
        let lacks = [
            (counting, self.counter < least),
            (Need::Restart, restarts && !self.can_restart),
            (Need::Lease, has(Event::Wait) && !self.has_lease),
            (Need::Failure, fails && self.failures.is_empty()),
            (Need::Credentials, self.tenants == 0 && tenants().any(|tenant| tenant.is_none())),
            (Need::SecondTenant, tenants().flatten().any(|tenant| tenant >= self.tenants.max(1))),
            (Need::SecondOperation, script.sends().any(|it| it.operation >= self.operations.len())),
            (Need::SecondInstance, script.sends().any(|it| it.instance >= self.instances)),
        ];
        lacks.into_iter().filter_map(|(need, is_lacking)| is_lacking.then_some(need)).collect()
    }
}
