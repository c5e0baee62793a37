//! Plays scripts together, so that they share their waits and their restarts.
//!
//! Only one script sends at a time, so a call to the provider is known to be that script's. It gives
//! up its turn at a wait or a restart. A layer that works in the background can still have an effect
//! in another script's turn. That script then seems to be at fault, so a fault that shows here is
//! only a suspicion, and the script is played again alone.

use std::thread;
use std::time::{Duration, Instant};

use super::case::{Event, Manner, Script};
use super::circumstance;
use super::model::Fault;
use super::observation::{Happening, Seen};
use super::play::{Pause, Play};
use super::runner::Runner;
use crate::engine::case::Subject;

/// Few enough that their keys push no record out of a cache of a usual size.
const MOST_IN_A_BATCH: usize = 48;
/// Clocks are coarse, and a sweep of old claims comes a little late.
const LEASE_MARGIN: Duration = Duration::from_millis(250);

/// The scripts that can be played with each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Company {
    Calm,
    /// Each has a call held while a lease passes.
    Holding,
    /// Each has one restart, before any wait.
    Restarting,
    Alone,
}

enum State {
    Ready,
    Restarting,
    /// With a real lease: when it has passed, and when the client asks again before that.
    Waiting(Option<(Instant, Option<Instant>)>),
    Over,
    /// It is not played, because an earlier script has shown a fault that would hide its own.
    Dropped,
}

impl Company {
    fn of(script: &Script) -> Company {
        let mut pauses = script.0.iter().filter(|it| it.is_restart() || **it == Event::Wait);
        let is_first_a_restart = pauses.next().is_some_and(Event::is_restart);
        match () {
            () if script.has_other_keys() || pauses.any(Event::is_restart) => Company::Alone,
            () if is_first_a_restart => Company::Restarting,
            () if script.outlasts_lease() => Company::Holding,
            () => Company::Calm,
        }
    }

    fn most(self, runner: &Runner) -> usize {
        match self {
            Company::Calm => MOST_IN_A_BATCH,
            Company::Holding | Company::Restarting => runner.room,
            Company::Alone => 0,
        }
    }
}

impl Subject<Script> for Runner {
    fn observe(&mut self, script: &Script) -> Vec<Seen> {
        let mut played = Batch::play(self, &[script]).expect("nothing can crowd it");
        played.pop().expect("nothing can hide it").1
    }
}

/// Gives the traces that can be trusted as far as company allows. The other scripts must be played alone.
pub fn play<'a>(runner: &mut Runner, scripts: &[&'a Script]) -> Vec<(&'a Script, Vec<Seen>)> {
    let mut scripts = scripts.to_vec();
    // Those that start with a held call come last, so that they take no worker from the others.
    scripts.sort_by_key(|it| (Company::of(it), it.0[0].manner() == Some(Manner::Held)));
    let mut traces = Vec::new();
    for mut left in scripts.chunk_by(|one, other| Company::of(one) == Company::of(other)) {
        let company = Company::of(left[0]);
        while let size @ 2.. = company.most(runner).min(left.len())
            && runner.stopped().is_none()
        {
            let Some(played) = Batch::play(runner, &left[..size]) else { continue };
            // A request may have waited only for a worker that another script held.
            let has_waited = |trace: &[Seen]| {
                trace.iter().any(|seen| seen.has(|it| matches!(it, Happening::Waiting)))
            };
            let is_trusted = |trace: &[Seen]| company != Company::Holding || !has_waited(trace);
            traces.extend(played.into_iter().filter(|(_, trace)| is_trusted(trace)));
            left = &left[size..];
        }
    }
    traces
}

struct Batch<'r, 'a> {
    runner: &'r mut Runner,
    plays: Vec<(Play<'a>, State)>,
    /// The script that last had the turn.
    turn: usize,
}

impl<'a> Batch<'_, 'a> {
    /// `None` if the layer had too few workers for them. The runner's `room` is then smaller.
    fn play(runner: &mut Runner, scripts: &[&'a Script]) -> Option<Vec<(&'a Script, Vec<Seen>)>> {
        if runner.stopped().is_none() {
            runner.endpoint.reset();
            // A layer in this process starts anew, and any other has mostly just been counted.
            if runner.counted_at.is_none_or(|then| then.elapsed() >= runner.timing.settle) {
                runner.count(0);
            }
        }
        let start =
            |script: &&'a Script| (Play::new(script, runner, scripts.len() > 1), State::Ready);
        let plays = scripts.iter().map(start).collect();
        let mut batch = Batch { runner, plays, turn: 0 };
        let has_room = batch.take_turns();
        let Batch { runner, mut plays, turn } = batch;
        plays.iter().for_each(|(play, _)| play.channel.release());
        plays.iter_mut().filter(|_| !has_room).for_each(|(play, _)| play.release(runner));
        let settling = plays.iter().map(|(play, _)| play.settling_time(runner)).max();
        if let Some(time) = settling.filter(|time| !time.is_zero() && runner.stopped().is_none()) {
            thread::sleep(time);
            plays[turn].0.count(runner);
        }
        let traces = plays.into_iter().filter_map(|(play, state)| {
            Some((play.script, play.finish())).filter(|_| !matches!(state, State::Dropped))
        });
        Some(traces.collect()).filter(|_| has_room)
    }

    /// Gives whether the layer had room for them all.
    fn take_turns(&mut self) -> bool {
        while self.runner.stopped().is_none() {
            // A script keeps the turn for as long as the layer may call the provider for it.
            let (own, own_state) = &self.plays[self.turn];
            let keeps_turn = matches!(own_state, State::Waiting(_)) && own.is_under_way();
            let open = if keeps_turn { self.turn..self.turn + 1 } else { 0..self.plays.len() };
            let find = |is_wanted: fn(&State) -> bool| {
                open.clone().find(|it| is_wanted(&self.plays[*it].1))
            };
            let timer = open.clone().filter_map(|it| Some((self.plays[it].1.due()?, it))).min();
            let ready = find(|state| matches!(state, State::Ready));
            let is_restart_due = find(|state| matches!(state, State::Restarting)).is_some();
            let is_jump_due = find(|state| matches!(state, State::Waiting(None))).is_some();
            let next = match (timer, ready) {
                (Some((due, index)), _) if due <= Instant::now() => index,
                (_, Some(index)) => index,
                _ if is_restart_due => {
                    self.restart();
                    continue;
                }
                (Some((due, index)), _) => {
                    thread::sleep(due.saturating_duration_since(Instant::now()));
                    index
                }
                _ if is_jump_due => {
                    self.pass_lease();
                    if !keeps_turn {
                        continue;
                    }
                    self.turn
                }
                _ => break,
            };
            if !self.give_turn(next) {
                return false;
            }
        }
        true
    }

    /// Gives whether the layer had room for the script.
    fn give_turn(&mut self, index: usize) -> bool {
        self.turn = index;
        let others = self.plays.iter().enumerate().filter(|(other, _)| *other != index);
        let holders = others.filter(|(_, (play, _))| play.channel.held() > 0).count();
        let (runner, (play, state)) = (&mut *self.runner, &mut self.plays[index]);
        if let State::Waiting(Some((_, asks @ Some(_)))) = state {
            *asks = None;
            play.ask_again(runner);
            return true;
        }
        *state = match play.advance(runner, holders > 0) {
            Pause::Lease => State::Waiting(runner.lease.map(|lease| {
                let (now, half) = (Instant::now(), (lease.mul_f64(1.05) + LEASE_MARGIN) / 2);
                (now + half * 2, play.keeps_asking().then_some(now + half))
            })),
            Pause::Restart => State::Restarting,
            Pause::Over => State::Over,
            Pause::Crowded => {
                // A worker is left for the requests that come while the others are held.
                runner.room = holders.min(runner.room) - 1;
                return false;
            }
        };
        let (script, Some(fault)) = (play.script, play.fault.clone()) else { return true };
        let is_hidden = |(play, state): &&mut (Play, State)| match fault {
            // A panic may have poisoned what they all share.
            Fault::Panicked { .. } => !matches!(state, State::Over),
            _ => {
                script.may_leave_a_claim()
                    && !play.has_begun()
                    && circumstance::of_effects(play.script) == circumstance::of_effects(script)
            }
        };
        self.plays.iter_mut().filter(is_hidden).for_each(|(_, state)| *state = State::Dropped);
        true
    }

    fn restart(&mut self) {
        let is_due = |(_, state): &&mut (Play, State)| matches!(state, State::Restarting);
        let mut due: Vec<_> = self.plays.iter_mut().filter(is_due).collect();
        thread::sleep(self.runner.timing.pause);
        due.iter_mut().for_each(|(play, _)| play.before_restart());
        self.runner.endpoint.restart().unwrap_or_else(|cause| self.runner.stop(cause));
        for (play, state) in due {
            play.after_restart(self.runner);
            *state = State::Ready;
        }
        // A service that restarts may count its runs anew.
        self.runner.counts.runs = None;
    }

    fn pass_lease(&mut self) {
        self.runner.endpoint.pass_lease().unwrap_or_else(|cause| self.runner.stop(cause));
        let waiting = self.plays.iter_mut().filter(|(_, state)| matches!(state, State::Waiting(_)));
        waiting.for_each(|(_, state)| *state = State::Ready);
    }
}

impl State {
    fn due(&self) -> Option<Instant> {
        let State::Waiting(Some((end, asks))) = self else { return None };
        Some(asks.unwrap_or(*end))
    }
}
