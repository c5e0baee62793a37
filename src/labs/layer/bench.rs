//! One real layer, with what has been played on it and what has been found.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::case::{Event, Script};
use super::laws::{self, LayerLaw};
use super::model::{self, Fault};
use super::observation::{Counter, Happening, Seen};
use super::outcome::{Finding, Reason};
use super::runner::Runner;
use super::setup::Setup;
use super::together;
use crate::engine::attribution::Candidates;
use crate::engine::budget::Budget;
use crate::engine::case::{Case, Subject};
use crate::engine::comparison::{Comparison, DeviationRef};
use crate::engine::counterexample::Counterexample;

/// The requests that are kept back to confirm a finding with.
const RESERVE: usize = 10;

pub struct Bench {
    pub runner: Runner,
    pub setup: Setup,
    /// Counts requests.
    budget: Arc<Budget>,
    /// What is left of the time for shrinking all the findings. `None` leaves them as they are.
    pub shrink_time: Option<Duration>,
    /// How long to watch for other traffic, at the least. Zero means that there can be none.
    pub watch_time: Duration,
    pub skipped: Vec<String>,
    /// Those of them that were seen to be broken.
    pub waived: BTreeSet<&'static str>,
    /// Laws about replies whose faults turned out to be another law's. Most scripts would show them again.
    pub given_way: BTreeMap<&'static str, Reason>,
    pub findings: BTreeMap<&'static str, Finding>,
    /// The laws that were broken once, and not when the script was played again.
    pub unrepeated: BTreeSet<&'static str>,
    /// A script had an effect too many in company, and not alone.
    pub has_stray_effect: bool,
    /// Several laws share a script, and it is played once for them all.
    traces: HashMap<Script, Vec<Seen>>,
    /// The scripts whose traces were made in company.
    shared: HashSet<Script>,
}

impl Subject<Script> for Bench {
    fn observe(&mut self, script: &Script) -> Vec<Seen> {
        self.known(script).unwrap_or_else(|| self.play_alone(script))
    }
}

impl Bench {
    pub fn new(runner: Runner, setup: Setup, budget: Arc<Budget>) -> Bench {
        let (watch_time, skipped, waived, given_way, findings, unrepeated, traces, shared) =
            Default::default();
        let (shrink_time, has_stray_effect) = (Some(Duration::from_secs(60)), false);
        Bench {
            runner,
            setup,
            budget,
            shrink_time,
            watch_time,
            skipped,
            waived,
            given_way,
            findings,
            unrepeated,
            has_stray_effect,
            traces,
            shared,
        }
    }

    /// Of a script that is played several times, the worst trace is kept.
    pub fn play_together(&mut self, scripts: &[&Script]) {
        for (script, trace) in together::play(&mut self.runner, scripts) {
            if !self.has_played(script) || !model::compare(script, &trace).found.is_empty() {
                self.traces.insert(script.clone(), trace);
                self.shared.insert(script.clone());
            }
        }
    }

    fn play_alone(&mut self, script: &Script) -> Vec<Seen> {
        let trace = self.runner.observe(script);
        self.shared.remove(script);
        self.traces.insert(script.clone(), trace.clone());
        trace
    }

    pub fn has_played(&self, script: &Script) -> bool {
        self.traces.contains_key(script)
    }

    pub fn forget_traces(&mut self) {
        self.traces.clear();
        self.shared.clear();
    }

    /// What came of this script, or of the same events at the start of a longer one.
    pub fn known(&self, script: &Script) -> Option<Vec<Seen>> {
        let length = script.0.len();
        let is_played = |seen: &Seen| !seen.has(|it| matches!(it, Happening::Unplayed));
        let longer = self.traces.iter().filter(|(other, _)| other.0.starts_with(&script.0));
        let mut starts =
            longer.map(|(_, trace)| &trace[..length]).filter(|start| start.iter().all(is_played));
        // A script that ends with a held call goes on until that is answered, and a longer one does not.
        let start = || starts.next().filter(|_| !script.is_holding(length) && !script.is_race());
        self.traces.get(script).map(Vec::as_slice).or_else(start).map(<[Seen]>::to_vec)
    }

    /// What came of a script, and whether its fault has been seen twice. If company may have caused
    /// a fault, or kept a script that `must_conclude` from its end, the script is played again alone.
    pub fn compared<'a>(
        &mut self,
        script: &'a Script,
        must_conclude: bool,
    ) -> (Comparison<'a, Script>, bool) {
        let compare =
            |trace| Comparison::of(script, trace).expect("a law's scripts are well formed");
        let first =
            compare(self.traces.get(script).cloned().unwrap_or_else(|| self.play_alone(script)));
        let is_suspect = |seen: DeviationRef<Script>| {
            let kind = &seen.deviation.kind;
            let is_beyond_doubt = match kind {
                Fault::Stuck | Fault::NotReplayed { .. } | Fault::Panicked { .. } => false,
                Fault::SecondEffect if names_two_effects(&first.trace) => true,
                Fault::SecondBooking if self.runner.provider.has_had_calls_out_of_turn() => false,
                // A race may not show its fault again, and a missing effect was awaited in its own turn.
                _ => script.up_to(seen.deviation.index).is_race() || *kind == Fault::NoEffect,
            };
            let law = laws::owner(script, seen.deviation);
            !is_beyond_doubt && !self.is_broken(law.name) && self.hider(law).is_none()
        };
        let is_open = must_conclude && first.is_cut_short && first.deviations.is_empty();
        if !(self.shared.contains(script) && (is_open || first.iter().any(is_suspect))) {
            return (first, false);
        }
        let second = compare(self.play_alone(script));
        let surplus = |it: &Comparison<Script>| {
            it.deviations.iter().find(|it| it.kind.could_be_other_traffic()).cloned()
        };
        if let (Some(surplus), None) = (surplus(&first), surplus(&second)) {
            // Only an attempt that was left unfinished gives a layer work to do in another's turn.
            match self.shared.iter().any(Script::may_leave_a_claim)
                && self.setup.counter > Counter::Runs
            {
                // A call under a known key finds its script, but the booking that follows it may not.
                true if surplus.kind == Fault::SecondBooking
                    && self.runner.provider.has_had_calls_out_of_turn() => {}
                true => self.has_stray_effect = true,
                false => _ = self.unrepeated.insert(laws::owner(script, &surplus).name),
            }
        }
        let is_seen_twice = first.deviations == second.deviations;
        (second, is_seen_twice)
    }

    pub fn is_skipped(&self, law: &str) -> bool {
        self.skipped.iter().any(|name| name == law)
    }

    pub fn is_broken(&self, law: &str) -> bool {
        self.findings.contains_key(law) || self.waived.contains(law)
    }

    /// The broken law that would account for a fault under `law`, if there is one.
    pub fn hider(&self, law: LayerLaw) -> Option<Reason> {
        // A restart, or hundreds of requests, may outlast a lease.
        let is_slow = matches!(law.name, "restart-runs-once" | "old-key-runs-once");
        Some("late-runs-once")
            .filter(|late| is_slow && self.findings.contains_key(late))
            .map(Reason::HiddenBy)
            .or_else(|| self.given_way.get(law.name).cloned())
    }

    pub fn watch(&mut self, time: Duration) {
        if !self.watch_time.is_zero() && self.setup.counter != Counter::Nothing {
            self.runner.watch(time.max(self.watch_time));
        }
    }

    /// Plays the script alone, and gives how it breaks the law, if it does.
    pub fn again(&mut self, law: LayerLaw, script: &Script) -> Option<Counterexample<Script>> {
        breach(law, &Comparison::run(script, &mut self.runner)?)
    }

    /// A slow play may have let the lease pass by chance, and would make a witness that is flaky.
    pub fn again_in_time(
        &mut self,
        law: LayerLaw,
        script: &Script,
    ) -> Option<Counterexample<Script>> {
        let began = Instant::now();
        let found = self.again(law, script);
        let is_quick = self.runner.lease.is_none_or(|lease| began.elapsed() < lease / 2);
        found.filter(|found| is_quick || found.case.0.contains(&Event::Wait))
    }

    pub fn can_afford(&self, script: &Script) -> bool {
        script.cost() + RESERVE <= self.budget.left()
    }
}

pub fn breach(law: LayerLaw, comparison: &Comparison<Script>) -> Option<Counterexample<Script>> {
    Candidates::only(law).owner(comparison, |_, _| true, None)
}

/// A faulty layer loses a race only now and then, so one is played up to this often.
pub fn race_attempts(script: &Script) -> usize {
    if script.restarts() || script.0.contains(&Event::Wait) { 8 } else { 40 }
}

/// Whether someone else's call to the provider could account for it.
pub fn is_doubtful(found: &Counterexample<Script>) -> bool {
    let kind = &found.deviation.kind;
    kind.could_be_other_traffic()
        && !(*kind == Fault::SecondEffect && names_two_effects(&found.trace))
}

/// An effect whose id is in a reply to us is surely ours. The requests must be one and the same.
pub fn names_two_effects(trace: &[Seen]) -> bool {
    let happenings = || trace.iter().flat_map(|seen| &seen.happenings);
    let is_named = |happening: &Happening| match happening {
        Happening::Effect { id, .. } => {
            happenings().filter_map(Happening::reply).any(|(_, reply)| reply.body.contains(id))
        }
        _ => false,
    };
    let effects: Vec<_> = happenings().filter(|happening| happening.is_effect()).collect();
    effects.len() > 1 && effects.into_iter().all(is_named)
}
