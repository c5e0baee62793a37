//! Tries every law on one real layer.

use std::collections::{BTreeMap, HashSet};
use std::iter::repeat_n;
use std::sync::Arc;
use std::time::Duration;

use super::bench::{Bench, is_doubtful, race_attempts};
use super::case::{Event, Manner, Request, Script};
use super::endpoint::Stop;
use super::laws::{self, LayerLaw};
use super::outcome::{Outcome, Reason};
use super::runner::Runner;
use super::setup::Setup;
use super::trial::Part;
use super::{calibrate, charges, circumstance, scripts};
use crate::engine::budget::Budget;
use crate::engine::strategy::Sampling;

/// Requests that the provider lets go together finish in any order, so their witness is played this often.
const RELEASE_ATTEMPTS: usize = 12;
/// How often copies are sent after each ending, where that costs no restart and no wait of its own.
const RACES_AN_ENDING: usize = 2;

/// A remark on what was left out, unless the law was not seen to hold.
type Tried = Result<Option<String>, Reason>;

pub struct Checker {
    pub bench: Bench,
    /// The laws after the first finding are not tried.
    pub stops_at_first: bool,
}

impl Checker {
    pub fn new(runner: Runner, setup: Setup, budget: Arc<Budget>) -> Checker {
        Checker { bench: Bench::new(runner, setup, budget), stops_at_first: false }
    }

    pub fn stopped(&self) -> Option<&Stop> {
        self.bench.runner.stopped()
    }

    /// # Errors
    /// If not even the sample request works.
    pub fn check(&mut self, sampling: Sampling) -> Result<Vec<(LayerLaw, Outcome)>, Stop> {
        let (profile, setup) = (self.bench.runner.terms.profile, &self.bench.setup);
        let applies = |law: &LayerLaw| {
            profile.has(law) && (law.name != "never-panics" || setup.is_in_process)
        };
        let laws: Vec<_> = laws::all().filter(applies).collect();
        let mut tried = match self.calibrate()? {
            Some(spoiler) => laws.iter().map(|law| (law.name, Err(spoiler.clone()))).collect(),
            None => self.try_laws(&laws, sampling),
        };
        if !self.bench.unrepeated.is_empty() {
            self.bench.watch(self.bench.watch_time * 4);
        }
        let outcome = |law: LayerLaw| {
            let tried = tried.remove(law.name).filter(|_| !self.bench.is_skipped(law.name));
            let outcome = tried.map(|it| it.map_or_else(Outcome::NotChecked, Outcome::Held));
            (law, self.settled(law, outcome.unwrap_or(Outcome::Skipped)))
        };
        Ok(laws.into_iter().map(outcome).collect())
    }

    /// Learns what the layer accepts. Gives the fault in the sample request, if it has one: every
    /// script starts with that request, so the fault would spoil them all.
    fn calibrate(&mut self) -> Result<Option<Reason>, Stop> {
        let bench = &mut self.bench;
        bench.watch(Duration::ZERO);
        if bench.runner.stopped() != Some(&Stop::OtherTraffic) {
            calibrate::sample(&mut bench.runner, &bench.setup)?;
        }
        let spoiler =
            bench.examine(&laws::STEPS[0].laws[0], [Part::Own(&Script::of(Request::default()))]);
        let spoiler = spoiler.filter(
            |reason| matches!(reason, Reason::HiddenBy(law) if !bench.unrepeated.contains(law)),
        );
        if spoiler.is_none() && bench.runner.stopped().is_none() {
            calibrate::variations(&mut bench.runner, &mut bench.setup)?;
        }
        Ok(spoiler)
    }

    /// Each law's own scripts come first. The others are then spared whatever those have found.
    fn try_laws(&mut self, laws: &[LayerLaw], sampling: Sampling) -> BTreeMap<&'static str, Tried> {
        let mut scripts = scripts::listed(&self.bench.setup);
        let open: Vec<_> =
            laws.iter().copied().filter(|law| !self.bench.is_skipped(law.name)).collect();
        let owned = open.iter().map(|law| {
            (*law, Vec::from_iter(laws::own_scripts(law.name, &scripts).into_iter().cloned()))
        });
        let (slowest, quick): (Vec<_>, Vec<_>) =
            owned.partition(|(_, own)| own.iter().any(Script::has_other_keys));
        self.play_together(quick.iter().flat_map(|(_, own)| own), sampling);
        let mut tried: BTreeMap<_, _> =
            quick.iter().map(|(law, own)| (law.name, self.try_law(law, own))).collect();

        let longer = scripts::longer(&self.bench.setup);
        scripts
            .extend(longer.into_iter().flat_map(|longer| sampling.draw(longer, "longer scripts")));
        scripts.retain(|script| !script.has_other_keys());
        self.try_others(&scripts, &mut tried, sampling);
        if self.bench.has_stray_effect && self.bench.findings.is_empty() {
            // Some script had an effect in another's turn, and only alone will it be blamed for that.
            self.bench.forget_traces();
            let is_plain = |script: &Script| {
                !script.is_race() && script.sends().all(|it| *it == Request::default())
            };
            let own = quick
                .iter()
                .flat_map(|(_, own)| own)
                .filter(|it| it.may_leave_a_claim() && is_plain(it));
            self.examine_each(&Vec::from_iter(own.cloned()), &mut tried);
        }
        // A layer that has begun to fail every request would break no law.
        super::single::check_health(&mut self.bench.runner, &self.bench.setup);
        // It takes hundreds of requests, and a budget that is short should cost no other law.
        tried.extend(slowest.iter().map(|(law, own)| (law.name, self.try_law(law, own))));
        tried
    }

    fn try_others(
        &mut self,
        scripts: &[Script],
        tried: &mut BTreeMap<&'static str, Tried>,
        sampling: Sampling,
    ) {
        let worth_it: Vec<_> =
            scripts.iter().filter(|script| self.law_to_try(script, tried).is_some()).collect();
        self.play_together(worth_it.into_iter(), sampling);
        self.examine_each(scripts, tried);
    }

    fn examine_each(&mut self, scripts: &[Script], tried: &mut BTreeMap<&'static str, Tried>) {
        for script in scripts {
            let Some(law) = self.law_to_try(script, tried) else { continue };
            let is_played = self.bench.has_played(script);
            self.bench.examine(law, [Part::Other(script)]);
            if let Some(cause) = self.stopped().filter(|_| !is_played) {
                for law in circumstance::tried_by(script) {
                    tried
                        .entry(law)
                        .and_modify(|it| *it = it.clone().and(Err(Reason::Stopped(cause.clone()))));
                }
            }
        }
    }

    /// `None` if the script cannot be played, or would only show a fault that is known.
    fn law_to_try(
        &self,
        script: &Script,
        tried: &BTreeMap<&'static str, Tried>,
    ) -> Option<LayerLaw> {
        let (bench, laws) = (&self.bench, circumstance::tried_by(script));
        let mut near = circumstance::all_of_effects(script).chain(laws.iter().copied());
        // A wrong replay or an unexpected status hides nothing else.
        let hides =
            |name| laws::named(name).is_some_and(|law| law.step != 3 && laws::is_promise(law));
        let is_pointless =
            self.first_finding().is_some() || near.any(|law| bench.is_broken(law) && hides(law));
        let open = laws.into_iter().find(|law| tried.contains_key(law) && !bench.is_broken(law));
        laws::named(open.filter(|_| !is_pointless && bench.setup.lacks(script, false).is_empty())?)
    }

    fn first_finding(&self) -> Option<&'static str> {
        self.bench.findings.keys().next().copied().filter(|_| self.stops_at_first)
    }

    /// Plays those that have not been played. A race is played several times.
    fn play_together<'a>(&mut self, scripts: impl Iterator<Item = &'a Script>, sampling: Sampling) {
        let mut due = Vec::new();
        for script in scripts.filter(|script| self.bench.setup.lacks(script, false).is_empty()) {
            let manners = Vec::from_iter(script.0.iter().take(2).map(Event::manner));
            let rounds = match manners[..] {
                [Some(Manner::Copies(_)), ..] => sampling.cases.div_ceil(2) as usize * 3,
                [Some(Manner::Plain | Manner::Held), ..] => 1,
                [_, Some(Manner::Copies(_))] => RACES_AN_ENDING,
                _ => 1,
            };
            if !due.contains(&script) && !self.bench.has_played(script) {
                due.extend(repeat_n(script, rounds));
            }
        }
        // An audit stops at its first finding, so it plays only the races ahead, to have them repeated.
        due.retain(|script| {
            !self.stops_at_first || matches!(script.0[0].manner(), Some(Manner::Copies(_)))
        });
        self.bench.play_together(&due);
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
        let others =
            HashSet::<&Request>::from_iter(script.sends().filter(|it| **it != Request::default()));
        charges::of_each(&mut bench.runner, &bench.setup, others.into_iter().cloned())?;
        // What came during a wait may come later the next time, by itself or upon a retry.
        let retry = Event::plain(script.request(0).clone());
        let longer = Script([&script.0[..], &[Event::Wait, retry]].concat());
        let script = if script.0.last() == Some(&Event::Wait) && longer.is_well_formed() {
            &longer
        } else {
            script
        };
        bench.shrink_time = None;
        let attempts = match script.is_race() {
            true => race_attempts(script),
            false if script.0.contains(&Event::Release) && !script.0.contains(&Event::Wait) => {
                RELEASE_ATTEMPTS
            }
            false => 1,
        };
        let unchecked = bench.examine(law, repeat_n(Part::Anew(script), attempts));
        // The fix for one fault can be another, and that must not pass.
        let broken = bench.findings.keys().next().and_then(|name| laws::named(name));
        let law = broken.filter(|_| !bench.findings.contains_key(law.name)).unwrap_or(law);
        Ok((law, self.settled(law, unchecked.map_or(Outcome::Held(None), Outcome::NotChecked))))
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

    fn try_law(&mut self, law: LayerLaw, own: &[Script]) -> Tried {
        self.first_finding().map(Reason::HiddenBy).or(self.bench.hider(law)).map_or(Ok(()), Err)?;
        let Some(first) = own.first() else {
            return match law.name {
                "reorder-runs-once" | "order-ignored" => Ok(None),
                "operations-apart" => {
                    Err(Reason::Unplayed("each other operation rejects the sample body"))
                }
                _ => Err(Reason::Unplayed("no changed body was accepted under a fresh key")),
            };
        };
        let (terms, bench) = (self.bench.runner.terms, &mut self.bench);
        let counts = match law.name {
            "changed-body-refused" => false,
            "resend-replays" => terms.profile.is_strict(),
            "order-ignored" => !terms.responses_differ,
            // Responses that always differ can tell whose they are, but not how many effects there were.
            _ => law.step == 1 || (law.step == 2 && !terms.responses_differ),
        };
        let lacks = bench.setup.lacks(first, counts);
        if first.has_other_keys() && !(lacks.is_empty() && bench.can_afford(first)) {
            let out_of_budget =
                Reason::Stopped(bench.runner.stopped().cloned().unwrap_or(Stop::OutOfBudget));
            return Err(if lacks.is_empty() { out_of_budget } else { Reason::Needs(lacks) });
        }
        // A script may break a law although nothing could show that it holds.
        let mut playable: Vec<_> =
            own.iter().filter(|script| bench.setup.lacks(script, false).is_empty()).collect();
        let hider = |script: &Script| {
            Some(circumstance::of_effects(script))
                .filter(|it| bench.is_broken(it) && !bench.has_played(script))
        };
        let hidden = playable.iter().find_map(|script| hider(script)).map(Reason::HiddenBy);
        playable.retain(|script| hider(script).is_none());
        let is_open = !bench.findings.contains_key(law.name);
        let unchecked =
            bench.examine(law, playable.into_iter().map(Part::Own).take_while(|_| is_open));
        let reason = Some(lacks)
            .filter(|lacks| !lacks.is_empty())
            .map(Reason::Needs)
            .or(unchecked)
            .or(hidden);
        reason.map_or_else(|| Ok(remark(law, &bench.setup)), Err)
    }
}

/// What was left out of a law that holds.
fn remark(law: LayerLaw, setup: &Setup) -> Option<String> {
    let rejecting = Vec::from_iter(setup.rejecting.iter().map(|index| &*setup.operations[*index]));
    match law.name {
        "bodies-apart" | "changed-body-refused" => setup.bodies.remark.clone(),
        "operations-apart" if !rejecting.is_empty() => {
            Some(format!("The sample body is rejected by {}.", rejecting.join(", ")))
        }
        _ => None,
    }
}
