//! Tries every law on one real layer, in turn.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::sync::Arc;
use std::time::Duration;

use super::case::{Event, Request, Script};
use super::endpoint::Stop;
use super::outcome::{Outcome, Reason};
use super::runner::Runner;
use super::setup::Setup;
use super::trial::{Bench, LayerLaw, Play, RACE_ATTEMPTS, RESERVE, is_doubtful};
use super::{calibrate, laws, scripts};
use crate::engine::budget::Budget;
use crate::engine::strategy::Sampling;

/// Requests that the provider lets go together finish in any order, so their witness is played this often.
const RELEASE_ATTEMPTS: usize = 12;
/// A law promises "hundreds of other keys". If the budget allows fewer than this, it is not checked.
const FEWEST_OTHER_KEYS: usize = 200;

pub struct Checker {
    pub bench: Bench,
    /// The laws after the first finding are not tried.
    pub stops_at_first: bool,
}

impl Checker {
    pub fn new(runner: Runner, setup: Setup, budget: Arc<Budget>) -> Checker {
        let (watch_time, skipped, findings, unrepeated, traces) = Default::default();
        let shrink_time = Duration::from_secs(60);
        let bench = Bench {
            runner,
            setup,
            budget,
            shrink_time,
            watch_time,
            skipped,
            findings,
            unrepeated,
            traces,
        };
        Checker { bench, stops_at_first: false }
    }

    pub fn stopped(&self) -> Option<&Stop> {
        self.bench.runner.stopped()
    }

    /// # Errors
    /// If not even the sample request works.
    pub fn check(&mut self, sampling: Sampling) -> Result<Vec<(LayerLaw, Outcome)>, Stop> {
        let spoiler = self.calibrate()?;
        let mut order: Vec<_> = laws::all().enumerate().collect();
        order.sort_by_key(|(_, law)| laws::plan_of(law).spends_all_requests);
        let mut tried = BTreeMap::new();
        for (place, law) in order {
            let first = self.bench.findings.keys().next().filter(|_| self.stops_at_first);
            let outcome = match spoiler.clone().or(first.map(|law| Reason::HiddenBy(law))) {
                _ if self.bench.is_skipped(law) => Outcome::Skipped,
                Some(reason) => Outcome::NotChecked(reason),
                None => self.try_law(law, sampling).map_or_else(Outcome::NotChecked, Outcome::Held),
            };
            tried.insert(place, (law, outcome));
        }
        if !self.bench.unrepeated.is_empty() {
            self.bench.watch(self.bench.watch_time * 4);
        }
        Ok(tried.into_values().map(|(law, outcome)| (law, self.settled(law, outcome))).collect())
    }

    /// Learns what the layer accepts. Gives the fault in the sample request, if it has one: every
    /// script starts with that request, so the fault would spoil them all.
    fn calibrate(&mut self) -> Result<Option<Reason>, Stop> {
        let bench = &mut self.bench;
        bench.watch(Duration::ZERO);
        if bench.runner.stopped().is_none() {
            calibrate::sample(&mut bench.runner, &bench.setup)?;
        }
        let spoiler =
            bench.examine(&laws::STEPS[0].laws[0], [Play::Own(&Script::of(Request::default()))]);
        let spoiler = spoiler.filter(
            |reason| matches!(reason, Reason::HiddenBy(law) if !bench.unrepeated.contains(law)),
        );
        if spoiler.is_none() && bench.runner.stopped().is_none() {
            calibrate::variations(&mut bench.runner, &mut bench.setup)?;
        }
        Ok(spoiler)
    }

    /// Plays one saved script, and a race many times.
    ///
    /// # Errors
    /// If not even the sample request works.
    pub fn replay(&mut self, law: LayerLaw, script: &Script) -> Result<(LayerLaw, Outcome), Stop> {
        let bench = &mut self.bench;
        let lacks = bench.setup.lacks(script, law.step == 1);
        if !lacks.is_empty() {
            return Ok((law, Outcome::NotChecked(Reason::Needs(lacks))));
        }
        calibrate::sample(&mut bench.runner, &bench.setup)?;
        bench.shrink_time = Duration::ZERO;
        bench.unrepeated.clear();
        let attempts = match script.is_race() {
            true => RACE_ATTEMPTS,
            false if script.0.contains(&Event::Release) && !script.0.contains(&Event::Wait) => {
                RELEASE_ATTEMPTS
            }
            false => 1,
        };
        let unchecked = bench.examine(law, repeat_n(Play::Anew(script), attempts));
        // The fix for one fault can be another, and that must not pass.
        let broken = bench.findings.keys().next().and_then(|name| laws::named(name));
        let law = broken.filter(|_| !bench.findings.contains_key(law.name)).unwrap_or(law);
        let outcome = self.settled(law, unchecked.map_or(Outcome::Held(None), Outcome::NotChecked));
        self.bench.findings.clear();
        self.bench.traces.clear();
        Ok((law, outcome))
    }

    /// A later script may have broken the law, or shown that the counts cannot be trusted.
    fn settled(&mut self, law: LayerLaw, tried: Outcome) -> Outcome {
        let has_traffic = self.stopped() == Some(&Stop::OtherTraffic);
        match (self.bench.findings.remove(law.name), tried) {
            (Some(finding), _) if !(has_traffic && is_doubtful(&finding.found)) => {
                Outcome::Broken(Box::new(finding))
            }
            (_, Outcome::Skipped) => Outcome::Skipped,
            _ if has_traffic => Outcome::NotChecked(Reason::Stopped(Stop::OtherTraffic)),
            _ if self.bench.unrepeated.contains(law.name) => {
                Outcome::NotChecked(Reason::Unrepeated)
            }
            (_, tried) => tried,
        }
    }

    /// Gives a remark on what was left out, unless the law was not seen to hold.
    fn try_law(&mut self, law: LayerLaw, sampling: Sampling) -> Result<Option<String>, Reason> {
        let (plan, scripts) = (laws::plan_of(law), self.playable_scripts(law)?);
        let is_quick = |event: &Event| event.request().is_some() || *event == Event::Release;
        let (mut rounds, mut drawn) = (1, Vec::new());
        if scripts[0].is_race() {
            rounds = sampling.cases.div_ceil(2) as usize * 3;
        } else if plan.is_varied && scripts[0].0.iter().all(is_quick) {
            let few = Sampling { cases: sampling.cases / 4, ..sampling };
            drawn.extend(few.draw(scripts::varied(scripts.clone(), &self.bench.setup), law.name));
        }
        let own = scripts.iter().cycle().take(scripts.len() * rounds).map(Play::Own);
        let plays = own.chain(drawn.iter().map(Play::Drawn));
        let is_open = !self.bench.findings.contains_key(law.name);
        let unchecked = self.bench.examine(law, plays.take_while(|_| is_open));
        unchecked.map_or_else(|| Ok((plan.remark)(&self.bench.setup)), Err)
    }

    /// There is at least one.
    fn playable_scripts(&mut self, law: LayerLaw) -> Result<Vec<Script>, Reason> {
        let (plan, bench) = (laws::plan_of(law), &mut self.bench);
        if plan.spends_all_requests {
            // So many requests are not sent for a result that would be hidden.
            bench.hider(law).map_or(Ok(()), Err)?;
            let affordable = bench.budget.left().saturating_sub(RESERVE);
            bench.setup.other_keys = bench.setup.other_keys.min(affordable);
        }
        let mut scripts = (plan.scripts)(&bench.setup);
        let first = scripts.first().ok_or(Reason::Unplayed(plan.if_none))?;
        // Responses that always differ can tell whose they are, but not how many effects there were.
        let counts = law.step == 1 || (law.step == 2 && !bench.runner.responses_differ);
        let lacks = bench.setup.lacks(first, counts);
        if !lacks.is_empty() {
            return Err(Reason::Needs(lacks));
        }
        if plan.spends_all_requests && bench.setup.other_keys < FEWEST_OTHER_KEYS {
            return Err(Reason::Stopped(
                bench.runner.stopped().cloned().unwrap_or(Stop::OutOfBudget),
            ));
        }
        scripts.retain(|script| bench.setup.lacks(script, counts).is_empty());
        Ok(scripts)
    }
}
