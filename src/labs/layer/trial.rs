//! The search, as it is run on a real layer. A layer can be slow once, and others may use its
//! provider, so a suspect is played again before it is believed.

use std::time::{Duration, Instant};

use super::bench::{Bench, breach, is_doubtful, race_attempts};
use super::case::{Event, Manner, Script};
use super::endpoint::Stop;
use super::laws::{self, LayerLaw};
use super::model::{self, Fault};
use super::observation::{Happening, Seen};
use super::outcome::{Finding, Reason};
use super::setup::Need;
use super::single::check_health;
use crate::engine::attribution::Candidates;
use crate::engine::budget::Budget;
use crate::engine::case::Case;
use crate::engine::comparison::{Comparison, DeviationRef};
use crate::engine::counterexample::Counterexample;
use crate::engine::law::Law;
use crate::engine::search::{Trial, search};

/// A smaller race is kept only if it shows the fault so many times in a row.
const RACE_WINS: usize = 3;
/// Each finding gets this long, even once the time for them all is used up.
const LEAST_SHRINK_TIME: Duration = Duration::from_secs(1);

/// A script to play, and the part that it has in its law's verdict.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    /// The law holds only if this one is seen to hold.
    Own(&'a Script),
    /// The same, but it is played anew even if it has been played before.
    Anew(&'a Script),
    /// It can break the law, but need not be seen to hold.
    Other(&'a Script),
}

impl Bench {
    /// Plays scripts until `law` is broken, and records each finding. Gives why the law's promise
    /// was not seen to hold, if it was not.
    pub fn examine<'a>(
        &mut self,
        law: LayerLaw,
        plays: impl IntoIterator<Item = Part<'a>>,
    ) -> Option<Reason> {
        let mut trial =
            LayerTrial { bench: self, law, played: None, shrink: None, unchecked: None };
        search(plays, &mut trial);
        trial.unchecked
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
        if self.is_skipped(law.name) && seen.deviation.kind.ends_judging() {
            self.waived.insert(law.name);
        }
        if self.findings.contains_key(law.name) || self.is_skipped(law.name) {
            return (own, None);
        }
        let is_this =
            |_: &Law<Script>, other: DeviationRef<Script>| other.deviation == seen.deviation;
        if let Some(suspect) = Candidates::only(law).owner(seen.comparison, is_this, Some(self)) {
            return (own, Some(suspect));
        }
        let control = law.control.expect("only a control makes a law give way");
        let control = control(&script.up_to(seen.deviation.index));
        let hider = self.examine(law, [Part::Own(&control)]).unwrap_or(own);
        if matches!(seen.deviation.kind, Fault::NotReplayed { .. }) || !laws::is_promise(law) {
            self.given_way.insert(law.name, hider.clone());
        }
        (hider, None)
    }

    /// Why a script with no fault did not show that this promise holds, if it did not.
    fn why_unchecked(&mut self, played: &Played, promise: u8) -> Option<Reason> {
        let Played { script, trace, is_cut_short, .. } = played;
        if *is_cut_short && !model::ends_busy(trace) {
            check_health(&mut self.runner, &self.setup);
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
                _ if script.restarts() && trace[0].has(Happening::is_call) => {
                    "the kill did not end the process that had called the provider"
                }
                _ if script.has_other_keys() => {
                    "too many of the requests under other keys were rejected"
                }
                _ => "the layer did not run its first request",
            }),
        })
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
    /// Its fault showed in company, and again alone.
    is_seen_twice: bool,
}

impl<'a> Trial<Script> for LayerTrial<'_, 'a> {
    type Input = Part<'a>;

    fn run(&mut self, play: Part<'a>) -> Vec<Counterexample<Script>> {
        let (Part::Own(script) | Part::Anew(script) | Part::Other(script)) = play;
        if matches!(play, Part::Anew(_)) {
            self.bench.forget_traces();
        }
        let is_own = !matches!(play, Part::Other(_));
        let (comparison, is_seen_twice) = self.bench.compared(script, is_own);
        let (mut suspects, mut hidden) = (Vec::new(), None);
        for seen in comparison.iter() {
            let (culprit, suspect) = self.bench.attribute(seen);
            suspects.extend(suspect);
            // A wrong replay or an unexpected status does not keep effects from being counted.
            let hides = match &seen.deviation.kind {
                Fault::NotReplayed { .. } => self.law.step == 3,
                Fault::Unexpected(it) => it.law == self.law.name || !laws::is_promise(self.law),
                _ => true,
            };
            if hides {
                hidden = hidden.or(Some(culprit));
            }
        }
        self.played = Some(Played {
            script,
            is_cut_short: comparison.is_cut_short,
            trace: comparison.trace,
            hidden,
            is_own,
            is_repeated: matches!(play, Part::Anew(_)),
            is_seen_twice,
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
        check_health(&mut bench.runner, &bench.setup);
        // If a claim is left, which retry is the first after the lease depends on the machine's speed.
        let is_timed = bench.runner.lease.is_some() && found.case.may_leave_a_claim();
        if let Some(waiting) =
            found.case.with_wait().filter(|_| is_timed && !found.deviation.kind.is_missing_effect())
            && bench.again_in_time(law, &found.case).is_none()
        {
            found = bench.again(law, &waiting).unwrap_or(found);
        }
        let is_seen_twice = self.played.as_ref().is_some_and(|played| played.is_seen_twice);
        let wanted = usize::from(is_doubtful(&found)) + usize::from(!is_seen_twice);
        let can_repeat = bench.can_afford(&found.case);
        let mut repeats = 0;
        for _ in 0..if found.case.is_race() { race_attempts(&found.case) } else { wanted + 1 } {
            if repeats < wanted && bench.can_afford(&found.case) {
                let again = bench.again(law, &found.case);
                repeats +=
                    usize::from(again.is_some_and(|again| is_timed || again.case == found.case));
            }
        }
        if is_doubtful(&found) {
            bench.watch(began.elapsed());
        }
        let is_certain = found.deviation.kind.could_be_other_traffic()
            && (bench.watch_time.is_zero() || !is_doubtful(&found));
        let is_sure = repeats == wanted || !can_repeat || is_certain;
        if !is_sure || matches!(bench.runner.stopped(), Some(Stop::Failed(_))) && repeats < wanted {
            bench.unrepeated.insert(law.name);
            return None;
        }
        self.shrink = Some((Instant::now(), repeats == wanted));
        Some(found)
    }

    fn shrink_budget(&self) -> Budget {
        Budget::unlimited().within(
            self.bench.shrink_time.map_or(Duration::ZERO, |left| left.max(LEAST_SHRINK_TIME)),
        )
    }

    fn try_smaller(
        &mut self,
        found: &Counterexample<Script>,
        script: &Script,
        _: &Budget,
    ) -> Option<Counterexample<Script>> {
        let again =
            if found.case.0.contains(&Event::Wait) { Bench::again_in_time } else { Bench::again };
        // Most smaller scripts are the start of one that has been played.
        if let Some(trace) = self.bench.known(script).filter(|_| !script.is_race()) {
            breach(found.law, &Comparison::of(script, trace)?)?;
        }
        let mut smaller = None;
        for _ in 0..if script.is_race() { RACE_WINS } else { 1 } {
            self.bench.can_afford(script).then_some(())?;
            smaller = Some(again(self.bench, found.law, script)?);
        }
        smaller
    }

    fn record(&mut self, found: Counterexample<Script>) {
        let (began, repeats) = self.shrink.take().expect("it has been shrunk");
        self.bench.shrink_time =
            self.bench.shrink_time.map(|left| left.saturating_sub(began.elapsed()));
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
