//! Runs every law on one real layer. A finding is confirmed and shrunk before it is reported.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::case::{Event, Manner, Request, Script};
use super::endpoint::Stop;
use super::observation::{Happening, Seen};
use super::runner::{Counter, Runner};
use super::setup::{Need, OTHER_KEYS, Setup};
use super::{calibrate, laws, model, scripts};
use crate::engine::attribution::Candidates;
use crate::engine::budget::Budget;
use crate::engine::case::{Case, Subject};
use crate::engine::comparison::{Comparison, DeviationRef};
use crate::engine::counterexample::Counterexample;
use crate::engine::law::Law;
use crate::engine::search::{Verdict, search};
use crate::engine::strategy::Sampling;

/// A race can be lost many times before it is won.
const RACE_ATTEMPTS: usize = 40;
/// Requests that the provider lets go together finish in any order.
const RELEASE_ATTEMPTS: usize = 12;
/// A smaller race is kept only if it is won so many times running.
const RACE_WINS: usize = 3;
/// Fewer would not be hundreds.
const FEWEST_OTHER_KEYS: usize = 200;
/// The requests that are kept back from the other keys, to confirm a finding with.
const RESERVE: usize = 20;

type LayerLaw = &'static Law<Script>;

pub enum Outcome {
    /// With a remark on what was left out.
    Held(Option<String>),
    Broken(Box<Finding>),
    Skipped,
    NotChecked(Reason),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Needs(Vec<Need>),
    /// Its scripts break this other law before they come to the point.
    HiddenBy(&'static str),
    /// It was broken once, and not when the script was played again.
    Unrepeated,
    /// The layer did not do what the law builds on.
    Unplayed(&'static str),
    Stopped(Stop),
}

impl Reason {
    /// `name` says how the user meets a need.
    pub fn words(&self, name: fn(Need) -> &'static str) -> String {
        match self {
            Reason::Needs(needs) => {
                format!("give {}", Vec::from_iter(needs.iter().copied().map(name)).join(" and "))
            }
            Reason::HiddenBy(law) => format!("hidden by the fault in {law}"),
            Reason::Unrepeated => {
                "could not tell: it was broken once, and not when the same requests were sent again"
                    .to_owned()
            }
            Reason::Unplayed(cause) => (*cause).to_owned(),
            Reason::Stopped(cause) => cause.to_string(),
        }
    }
}

pub struct Finding {
    pub found: Counterexample<Script>,
    pub repeats: bool,
}

pub struct Checker {
    runner: Runner,
    pub setup: Setup,
    /// Counts requests.
    budget: Arc<Budget>,
    /// What is left of the time for shrinking all the findings.
    pub shrink_time: Duration,
    /// How long to watch for other traffic, at the least. With zero there can be none.
    pub watch_time: Duration,
    pub skipped: Vec<String>,
    /// The laws after the first finding are not tried.
    pub stops_at_first: bool,
    findings: BTreeMap<&'static str, Finding>,
    unrepeated: BTreeSet<&'static str>,
    /// Several laws share a script, and it is played once for them all.
    traces: HashMap<Script, Vec<Seen>>,
}

impl Subject<Script> for Checker {
    fn observe(&mut self, script: &Script) -> Vec<Seen> {
        if script.is_race() {
            return self.runner.observe(script);
        }
        self.traces.entry(script.clone()).or_insert_with(|| self.runner.observe(script)).clone()
    }
}

impl Checker {
    pub fn new(runner: Runner, setup: Setup, budget: Arc<Budget>) -> Checker {
        Checker {
            runner,
            setup,
            budget,
            shrink_time: Duration::from_secs(60),
            watch_time: Duration::ZERO,
            skipped: Vec::new(),
            stops_at_first: false,
            findings: BTreeMap::new(),
            unrepeated: BTreeSet::new(),
            traces: HashMap::new(),
        }
    }

    pub fn stopped(&self) -> Option<&Stop> {
        self.runner.stopped()
    }

    /// # Errors
    /// If not even the sample request works.
    pub fn check(&mut self, sampling: Sampling) -> Result<Vec<(LayerLaw, Outcome)>, Stop> {
        self.watch(Duration::ZERO);
        if self.stopped().is_none() {
            calibrate::sample(&mut self.runner, &self.setup)?;
        }
        // Every script starts with this request, so a fault in it would spoil them all.
        let spoiler = self.examine(&Script::of(Request::default()), 1).err();
        let spoiler = spoiler.filter(
            |reason| matches!(reason, Reason::HiddenBy(law) if !self.unrepeated.contains(law)),
        );
        if spoiler.is_none() && self.stopped().is_none() {
            calibrate::variations(&mut self.runner, &mut self.setup)?;
        }
        let mut order: Vec<_> = laws::all().enumerate().collect();
        // That one uses up the requests that are left.
        order.sort_by_key(|(_, law)| law.name == "old-key-runs-once");
        let mut tried = BTreeMap::new();
        for (place, law) in order {
            let first = self.findings.keys().next().filter(|_| self.stops_at_first);
            let outcome = match spoiler.clone().or(first.map(|law| Reason::HiddenBy(law))) {
                _ if self.is_skipped(law) => Outcome::Skipped,
                Some(reason) => Outcome::NotChecked(reason),
                None => self.try_law(law, sampling).map_or_else(Outcome::NotChecked, Outcome::Held),
            };
            tried.insert(place, (law, outcome));
        }
        if !self.unrepeated.is_empty() {
            self.watch(self.watch_time * 4);
        }
        Ok(tried.into_values().map(|(law, outcome)| (law, self.settled(law, outcome))).collect())
    }

    /// Plays one saved script, and a race many times.
    ///
    /// # Errors
    /// If not even the sample request works.
    pub fn replay(&mut self, law: LayerLaw, script: &Script) -> Result<(LayerLaw, Outcome), Stop> {
        let lacks = self.setup.lacks(script, law.step == 1);
        if !lacks.is_empty() {
            return Ok((law, Outcome::NotChecked(Reason::Needs(lacks))));
        }
        calibrate::sample(&mut self.runner, &self.setup)?;
        self.shrink_time = Duration::ZERO;
        self.unrepeated.clear();
        let attempts = match script.is_race() {
            true => RACE_ATTEMPTS,
            false if script.0.contains(&Event::Release) && !script.0.contains(&Event::Wait) => {
                RELEASE_ATTEMPTS
            }
            false => 1,
        };
        let searched = search(0..attempts, &Budget::unlimited(), |_| {
            self.traces.clear();
            self.examine(script, law.step).err().into()
        });
        // The fix for one fault can be another, and that must not pass.
        let broken = self.findings.keys().next().and_then(|name| laws::named(name));
        let law = broken.filter(|_| !self.findings.contains_key(law.name)).unwrap_or(law);
        let outcome =
            self.settled(law, searched.found.map_or(Outcome::Held(None), Outcome::NotChecked));
        self.findings.clear();
        self.traces.clear();
        Ok((law, outcome))
    }

    /// A later script may have broken the law, or shown that the counts cannot be trusted.
    fn settled(&mut self, law: LayerLaw, tried: Outcome) -> Outcome {
        let has_traffic = self.stopped() == Some(&Stop::OtherTraffic);
        match (self.findings.remove(law.name), tried) {
            (Some(finding), _) if !(has_traffic && is_doubtful(&finding.found)) => {
                Outcome::Broken(Box::new(finding))
            }
            (_, Outcome::Skipped) => Outcome::Skipped,
            _ if has_traffic => Outcome::NotChecked(Reason::Stopped(Stop::OtherTraffic)),
            _ if self.unrepeated.contains(law.name) => Outcome::NotChecked(Reason::Unrepeated),
            (_, tried) => tried,
        }
    }

    fn is_skipped(&self, law: LayerLaw) -> bool {
        self.skipped.iter().any(|name| name == law.name)
    }

    fn try_law(&mut self, law: LayerLaw, sampling: Sampling) -> Result<Option<String>, Reason> {
        let is_old_key = law.name == "old-key-runs-once";
        // The other keys take time to send.
        if is_old_key && self.findings.contains_key("late-runs-once") {
            return Err(Reason::HiddenBy("late-runs-once"));
        }
        if is_old_key {
            self.setup.other_keys =
                self.setup.other_keys.min(self.budget.left().saturating_sub(RESERVE));
        }
        let mut scripts = laws::scripts_of(law)(&self.setup);
        let first = scripts.first().ok_or(Reason::Unplayed(match law.name {
            "reorder-runs-once" => "the body has no object with two members to reorder",
            "operations-apart" => "each other operation rejects the sample body",
            _ => "no changed body was accepted under a fresh key",
        }))?;
        // Responses that always differ can tell whose they are, but not how many effects there were.
        let counts = law.step == 1 || (law.step == 2 && !self.runner.responses_differ);
        let lacks = self.setup.lacks(first, counts);
        if !lacks.is_empty() {
            return Err(Reason::Needs(lacks));
        }
        if is_old_key && self.setup.other_keys < FEWEST_OTHER_KEYS {
            return Err(Reason::Stopped(self.stopped().cloned().unwrap_or(Stop::OutOfBudget)));
        }
        scripts.retain(|script| self.setup.lacks(script, counts).is_empty());

        let is_quick = |event: &Event| event.request().is_some() || *event == Event::Release;
        let (mut rounds, mut drawn) = (1, Vec::new());
        if scripts[0].is_race() {
            rounds = sampling.cases.div_ceil(2) as usize * 3;
        } else if scripts[0].0.iter().all(is_quick) && law.name != "bodies-apart" {
            let few = Sampling { cases: sampling.cases / 4, ..sampling };
            drawn.extend(few.draw(scripts::varied(scripts.clone(), &self.setup), law.name));
        }
        // Drawn scripts can break a law, but it holds or not by its own.
        let own = scripts.iter().cycle().take(scripts.len() * rounds).map(|script| (script, true));
        let mut unchecked = None;
        search(
            own.chain(drawn.iter().map(|script| (script, false))),
            &Budget::unlimited(),
            |(script, is_own)| {
                if self.findings.contains_key(law.name) {
                    return Verdict::Stop(());
                }
                let reason = self.examine(script, law.step).err().filter(|_| is_own);
                unchecked = unchecked.take().or(reason);
                unchecked
                    .as_ref()
                    .filter(|_| script.is_race())
                    .filter(|_| self.unrepeated.is_empty())
                    .map(drop)
                    .into()
            },
        );
        unchecked.map_or_else(|| Ok(self.remark(law)), Err)
    }

    fn remark(&self, law: LayerLaw) -> Option<String> {
        let Setup { bodies, operations, rejecting, other_keys, .. } = &self.setup;
        match law.name {
            "bodies-apart" => bodies.remark.clone(),
            "old-key-runs-once" if *other_keys < OTHER_KEYS => {
                Some(format!("Only {other_keys} other keys were sent; raise --max-requests."))
            }
            "operations-apart" if !rejecting.is_empty() => {
                let names: Vec<_> =
                    rejecting.iter().map(|index| operations[*index].as_str()).collect();
                Some(format!("The sample body is rejected by {}.", names.join(", ")))
            }
            _ => None,
        }
    }

    /// Plays `script`, and records each finding in it. It is `Ok` if that promise was seen to hold.
    fn examine(&mut self, script: &Script, promise: u8) -> Result<(), Reason> {
        let comparison = Comparison::run(script, self).expect("a law's scripts are well formed");
        let mut hidden = None;
        for seen in comparison.iter() {
            let law = laws::owner(script, seen.deviation);
            let mut culprit = Reason::HiddenBy(law.name);
            // A restart may take longer than the lease.
            if law.name == "restart-runs-once" && self.findings.contains_key("late-runs-once") {
                culprit = Reason::HiddenBy("late-runs-once");
            } else if !(self.findings.contains_key(law.name) || self.is_skipped(law)) {
                let is_this = |_: &Law<Script>, other: DeviationRef<Script>| {
                    other.deviation == seen.deviation
                };
                match Candidates::only(law).owner(&comparison, is_this, Some(self)) {
                    Some(found) => self.confirm(found),
                    None => {
                        let control = law.control.expect("only a control makes a law give way");
                        let control = control(&script.up_to(seen.deviation.index));
                        culprit = self.examine(&control, law.step).err().unwrap_or(culprit);
                    }
                }
            }
            if law.step != 3 || promise == 3 {
                hidden = hidden.or(Some(culprit));
            }
        }
        if hidden.is_none() && comparison.is_cut_short && !model::ends_busy(&comparison.trace) {
            calibrate::check_health(&mut self.runner, &self.setup);
        }
        match (hidden, self.stopped()) {
            (Some(reason), _) => Err(reason),
            _ if promise == 2 && model::could_hide_a_leak(script, &comparison.trace) => {
                Err(Reason::Unplayed(
                    "the other request always gets the same response, and makes no effect to tell it by",
                ))
            }
            _ if !comparison.is_cut_short => Ok(()),
            (None, Some(cause)) => Err(Reason::Stopped(cause.clone())),
            _ if model::ends_busy(&comparison.trace) && !self.setup.has_lease => {
                Err(Reason::Needs(vec![Need::Lease]))
            }
            _ => Err(Reason::Unplayed(match script.0[0].manner() {
                Some(Manner::Fails(_)) => "a request that should fail got a 2xx",
                _ if script.0.iter().any(|event| matches!(event, Event::OtherKeys(_))) => {
                    "too many of the requests under other keys were rejected"
                }
                _ => "the layer did not run its first request",
            })),
        }
    }

    /// Records `found` if it happens again, and shrinks it.
    fn confirm(&mut self, mut found: Counterexample<Script>) {
        let (law, began) = (found.law, Instant::now());
        // This also puts any two counters of ids out of step.
        calibrate::check_health(&mut self.runner, &self.setup);
        // Which retry is the first after the lease then depends on the machine's speed.
        let is_timed = self.runner.lease.is_some() && found.case.may_leave_a_claim();
        if let Some(waiting) = found.case.with_wait().filter(|_| is_timed)
            && self.again_in_time(law, &found.case).is_none()
        {
            found = self.again(law, &waiting).unwrap_or(found);
        }
        let (is_race, wanted) = (found.case.is_race(), if is_doubtful(&found) { 2 } else { 1 });
        let can_repeat = self.can_afford(&found.case);
        let mut repeats = 0;
        for _ in 0..if is_race { RACE_ATTEMPTS } else { wanted + 1 } {
            if repeats < wanted && self.can_afford(&found.case) {
                let again = self.again(law, &found.case);
                repeats +=
                    usize::from(again.is_some_and(|again| is_timed || again.case == found.case));
            }
        }
        if is_doubtful(&found) {
            self.watch(began.elapsed());
        }
        let is_certain = self.watch_time.is_zero() && found.deviation.kind.could_be_other_traffic();
        let is_sure =
            repeats == wanted || !can_repeat || is_certain || names_two_effects(&found.trace);
        if !is_sure || matches!(self.stopped(), Some(Stop::Failed(_))) && repeats < wanted {
            self.unrepeated.insert(law.name);
            return;
        }
        let (began, time) = (Instant::now(), Budget::unlimited().within(self.shrink_time));
        let has_wait = found.case.0.contains(&Event::Wait);
        found = found.shrunk(&time, |script| {
            let again = if has_wait { Checker::again_in_time } else { Checker::again };
            let wins = if script.is_race() { RACE_WINS } else { 1 };
            let mut found = None;
            for _ in 0..wins {
                found = Some(self.can_afford(script).then(|| again(self, law, script))??);
            }
            found
        });
        self.shrink_time = self.shrink_time.saturating_sub(began.elapsed());
        self.findings.insert(law.name, Finding { found, repeats: repeats == wanted });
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

    fn watch(&mut self, time: Duration) {
        if !self.watch_time.is_zero() && self.setup.counter != Counter::Nothing {
            self.runner.watch(time.max(self.watch_time));
        }
    }
}

/// Whether someone else's call to the provider could account for it.
fn is_doubtful(found: &Counterexample<Script>) -> bool {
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
