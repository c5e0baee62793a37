//! The search, as it is run on a real layer. A layer can be slow once, and others may use its
//! provider, so a suspect is played again before it is believed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::case::{Event, Manner, Script};
use super::endpoint::Stop;
use super::observation::{Happening, Seen};
use super::outcome::{Finding, Reason};
use super::runner::{Counter, Runner};
use super::setup::{Need, Setup};
use super::{calibrate, laws, model};
use crate::engine::attribution::Candidates;
use crate::engine::budget::Budget;
use crate::engine::case::{Case, Subject};
use crate::engine::comparison::{Comparison, DeviationRef};
use crate::engine::counterexample::Counterexample;
use crate::engine::law::Law;
use crate::engine::search::{Trial, search};

/// A faulty layer loses a race only now and then, so one is played up to this often.
pub const RACE_ATTEMPTS: usize = 40;
/// A smaller race is kept only if it shows the fault so many times in a row.
const RACE_WINS: usize = 3;
/// The requests that are kept back to confirm a finding with.
pub const RESERVE: usize = 20;

pub type LayerLaw = &'static Law<Script>;

/// One real layer, and what has been found in it.
pub struct Bench {
    pub runner: Runner,
    pub setup: Setup,
    /// Counts requests.
    pub budget: Arc<Budget>,
    /// What is left of the time for shrinking all the findings.
    pub shrink_time: Duration,
    /// How long to watch for other traffic, at the least. Zero means that there can be none.
    pub watch_time: Duration,
    pub skipped: Vec<String>,
    pub findings: BTreeMap<&'static str, Finding>,
    /// The laws that were broken once, and not when the script was played again.
    pub unrepeated: BTreeSet<&'static str>,
    /// Several laws share a script, and it is played once for them all.
    pub traces: HashMap<Script, Vec<Seen>>,
}

impl Subject<Script> for Bench {
    fn observe(&mut self, script: &Script) -> Vec<Seen> {
        if script.is_race() {
            return self.runner.observe(script);
        }
        self.traces.entry(script.clone()).or_insert_with(|| self.runner.observe(script)).clone()
    }
}

/// A script to play, and the part that it has in its law's verdict.
#[derive(Clone, Copy)]
pub enum Play<'a> {
    /// The law holds only if this one is seen to hold.
    Own(&'a Script),
    /// The same, but it is played anew even if it has been played before.
    Anew(&'a Script),
    /// It can break the law, but need not be seen to hold.
    Drawn(&'a Script),
}

impl Bench {
    /// Plays scripts until `law` is broken, and records each finding. Gives why the law's promise
    /// was not seen to hold, if it was not.
    pub fn examine<'a>(
        &mut self,
        law: LayerLaw,
        plays: impl IntoIterator<Item = Play<'a>>,
    ) -> Option<Reason> {
        let mut trial =
            LayerTrial { bench: self, law, played: None, shrink: None, unchecked: None };
        search(plays, &mut trial);
        trial.unchecked
    }

    pub fn is_skipped(&self, law: LayerLaw) -> bool {
        self.skipped.iter().any(|name| name == law.name)
    }

    /// The broken law that would account for a fault under `law`, if there is one.
    pub fn hider(&self, law: LayerLaw) -> Option<Reason> {
        let broken = laws::plan_of(law).hidden_by.filter(|other| self.findings.contains_key(other));
        broken.map(Reason::HiddenBy)
    }

    pub fn watch(&mut self, time: Duration) {
        if !self.watch_time.is_zero() && self.setup.counter != Counter::Nothing {
            self.runner.watch(time.max(self.watch_time));
        }
    }

    /// Gives the law that a deviation is put down to, with a suspect if that is a new finding.
    fn attribute(
        &mut self,
        seen: DeviationRef<Script>,
    ) -> (Reason, Option<Counterexample<Script>>) {
        let script = seen.comparison.case;
        let law = laws::owner(script, seen.deviation);
        let own = Reason::HiddenBy(law.name);
        if let Some(hider) = self.hider(law) {
            return (hider, None);
        }
        if self.findings.contains_key(law.name) || self.is_skipped(law) {
            return (own, None);
        }
        let is_this =
            |_: &Law<Script>, other: DeviationRef<Script>| other.deviation == seen.deviation;
        if let Some(suspect) = Candidates::only(law).owner(seen.comparison, is_this, Some(self)) {
            return (own, Some(suspect));
        }
        let control = law.control.expect("only a control makes a law give way");
        let control = control(&script.up_to(seen.deviation.index));
        (self.examine(law, [Play::Own(&control)]).unwrap_or(own), None)
    }

    /// Why a script with no fault did not show that this promise holds, if it did not.
    fn why_unchecked(&mut self, played: &Played, promise: u8) -> Option<Reason> {
        let Played { script, trace, is_cut_short, .. } = played;
        if *is_cut_short && !model::ends_busy(trace) {
            calibrate::check_health(&mut self.runner, &self.setup);
        }
        Some(match self.runner.stopped() {
            _ if promise == 2 && model::could_hide_a_leak(script, trace) => Reason::Unplayed(
                "the other request always gets the same response, and makes no effect to tell it by",
            ),
            _ if !is_cut_short => return None,
            Some(cause) => Reason::Stopped(cause.clone()),
            _ if model::ends_busy(trace) && !self.setup.has_lease => {
                Reason::Needs(vec![Need::Lease])
            }
            _ => Reason::Unplayed(match script.0[0].manner() {
                Some(Manner::Fails(_)) => "a request that should fail got a 2xx",
                _ if script.0.iter().any(|event| matches!(event, Event::OtherKeys(_))) => {
                    "too many of the requests under other keys were rejected"
                }
                _ => "the layer did not run its first request",
            }),
        })
    }

    fn again(&mut self, law: LayerLaw, script: &Script) -> Option<Counterexample<Script>> {
        Candidates::only(law).owner(&Comparison::run(script, &mut self.runner)?, |_, _| true, None)
    }

    /// A slow play may have let the lease pass by chance, and would make a witness that is flaky.
    fn again_in_time(&mut self, law: LayerLaw, script: &Script) -> Option<Counterexample<Script>> {
        let began = Instant::now();
        let found = self.again(law, script);
        let is_quick = self.runner.lease.is_none_or(|lease| began.elapsed() < lease / 2);
        found.filter(|found| is_quick || found.case.0.contains(&Event::Wait))
    }

    fn can_afford(&self, script: &Script) -> bool {
        script.cost() + RESERVE / 2 <= self.budget.left()
    }
}

struct LayerTrial<'b, 'a> {
    bench: &'b mut Bench,
    law: LayerLaw,
    played: Option<Played<'a>>,
    /// Set while a finding is shrunk: when that began, and whether the finding was seen to repeat.
    shrink: Option<(Instant, bool)>,
    /// The first reason that one of the law's own scripts gave.
    unchecked: Option<Reason>,
}

/// The latest script, and what came of it.
struct Played<'a> {
    script: &'a Script,
    trace: Vec<Seen>,
    is_cut_short: bool,
    /// The fault that kept it from showing whether the promise holds.
    hidden: Option<Reason>,
    is_own: bool,
    /// It is one of many plays of the same script.
    is_repeated: bool,
}

impl<'a> Trial<Script> for LayerTrial<'_, 'a> {
    type Input = Play<'a>;

    fn run(&mut self, play: Play<'a>) -> Vec<Counterexample<Script>> {
        let (Play::Own(script) | Play::Anew(script) | Play::Drawn(script)) = play;
        if matches!(play, Play::Anew(_)) {
            self.bench.traces.clear();
        }
        let comparison =
            Comparison::run(script, self.bench).expect("a law's scripts are well formed");
        let (mut suspects, mut hidden) = (Vec::new(), None);
        for seen in comparison.iter() {
            let (culprit, suspect) = self.bench.attribute(seen);
            suspects.extend(suspect);
            // A wrong replay does not keep effects from being counted.
            if !matches!(seen.deviation.kind, model::Fault::NotReplayed { .. })
                || self.law.step == 3
            {
                hidden = hidden.or(Some(culprit));
            }
        }
        self.played = Some(Played {
            script,
            is_cut_short: comparison.is_cut_short,
            trace: comparison.trace,
            hidden,
            is_own: !matches!(play, Play::Drawn(_)),
            is_repeated: script.is_race() || matches!(play, Play::Anew(_)),
        });
        suspects
    }

    fn confirm(&mut self, mut found: Counterexample<Script>) -> Option<Counterexample<Script>> {
        let (bench, law, began) = (&mut *self.bench, found.law, Instant::now());
        // An earlier suspect in the same script may have settled this one.
        if bench.findings.contains_key(law.name) || bench.hider(law).is_some() {
            return None;
        }
        // It also makes one more effect, so that the layer's and the provider's ids cannot match by chance.
        calibrate::check_health(&mut bench.runner, &bench.setup);
        // If a claim is left, which retry is the first after the lease depends on the machine's speed.
        let is_timed = bench.runner.lease.is_some() && found.case.may_leave_a_claim();
        if let Some(waiting) = found.case.with_wait().filter(|_| is_timed)
            && bench.again_in_time(law, &found.case).is_none()
        {
            found = bench.again(law, &waiting).unwrap_or(found);
        }
        let (is_race, wanted) = (found.case.is_race(), if is_doubtful(&found) { 2 } else { 1 });
        let can_repeat = bench.can_afford(&found.case);
        let mut repeats = 0;
        for _ in 0..if is_race { RACE_ATTEMPTS } else { wanted + 1 } {
            if repeats < wanted && bench.can_afford(&found.case) {
                let again = bench.again(law, &found.case);
                repeats +=
                    usize::from(again.is_some_and(|again| is_timed || again.case == found.case));
            }
        }
        if is_doubtful(&found) {
            bench.watch(began.elapsed());
        }
        let is_certain =
            bench.watch_time.is_zero() && found.deviation.kind.could_be_other_traffic();
        let is_sure =
            repeats == wanted || !can_repeat || is_certain || names_two_effects(&found.trace);
        if !is_sure || matches!(bench.runner.stopped(), Some(Stop::Failed(_))) && repeats < wanted {
            bench.unrepeated.insert(law.name);
            return None;
        }
        self.shrink = Some((Instant::now(), repeats == wanted));
        Some(found)
    }

    fn shrink_budget(&self) -> Budget {
        Budget::unlimited().within(self.bench.shrink_time)
    }

    fn try_smaller(
        &mut self,
        found: &Counterexample<Script>,
        script: &Script,
        _: &Budget,
    ) -> Option<Counterexample<Script>> {
        let again =
            if found.case.0.contains(&Event::Wait) { Bench::again_in_time } else { Bench::again };
        let mut smaller = None;
        for _ in 0..if script.is_race() { RACE_WINS } else { 1 } {
            self.bench.can_afford(script).then_some(())?;
            smaller = Some(again(self.bench, found.law, script)?);
        }
        smaller
    }

    fn record(&mut self, found: Counterexample<Script>) {
        let (began, repeats) = self.shrink.take().expect("it has been shrunk");
        self.bench.shrink_time = self.bench.shrink_time.saturating_sub(began.elapsed());
        self.bench.findings.insert(found.law.name, Finding { found, repeats });
    }

    fn end_case(&mut self) -> bool {
        let mut played = self.played.take().expect("a script has been played");
        let reason =
            played.hidden.take().or_else(|| self.bench.why_unchecked(&played, self.law.step));
        self.unchecked = self.unchecked.take().or(reason.filter(|_| played.is_own));
        // A script that cannot show the promise will not show it the next time either.
        let is_pointless =
            played.is_repeated && self.unchecked.is_some() && self.bench.unrepeated.is_empty();
        !is_pointless && !self.bench.findings.contains_key(self.law.name)
    }
}

/// Whether someone else's call to the provider could account for it.
pub fn is_doubtful(found: &Counterexample<Script>) -> bool {
    found.deviation.kind.could_be_other_traffic() && !names_two_effects(&found.trace)
}

/// An effect whose id is in a reply to us is surely ours. The requests must be one and the same.
fn names_two_effects(trace: &[Seen]) -> bool {
    let happenings = || trace.iter().flat_map(|seen| &seen.happenings);
    let is_named = |happening: &Happening| match happening {
        Happening::Effect(id) => {
            happenings().filter_map(Happening::reply).any(|(_, reply)| reply.body.contains(id))
        }
        _ => false,
    };
    let effects: Vec<_> = happenings().filter(|happening| happening.is_effect()).collect();
    effects.len() > 1 && effects.into_iter().all(is_named)
}
