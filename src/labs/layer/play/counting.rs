//! Counts a script's effects, and waits for those that a layer makes after it has answered.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::{Play, calls};
use crate::labs::layer::case::{Event, Manner, Request};
use crate::labs::layer::endpoint::{Call, Counts};
use crate::labs::layer::model;
use crate::labs::layer::observation::{Counter, Happening, Seen};
use crate::labs::layer::runner::{Runner, fresh_key};

/// Other keys are sent several at a time to a layer that is slower than this.
const SLOW_REPLY: Duration = Duration::from_millis(10);
const SLOW_LAYER_CLIENTS: usize = 8;
/// How often a layer's own counts are read while an effect is awaited.
const POLL: Duration = Duration::from_millis(25);

impl Play<'_> {
    /// Sends `count` requests under fresh keys, and keeps their effects out of the log.
    pub(super) fn other_keys(&mut self, runner: &mut Runner, count: usize) {
        let (shared, channel) = (&*runner, runner.provider.open());
        let (sent, accepted) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let client = || {
            while shared.stopped().is_none() && sent.fetch_add(1, Ordering::SeqCst) < count {
                match shared.endpoint.send(&Call { key: fresh_key(), ..Call::default() }) {
                    Ok(reply) => {
                        _ = accepted.fetch_add(reply.is_success().into(), Ordering::SeqCst)
                    }
                    Err(cause) => shared.stop(cause),
                }
            }
        };
        let clients = if runner.latency > SLOW_REPLY { SLOW_LAYER_CLIENTS } else { 1 };
        thread::scope(|scope| (0..clients).for_each(|_| _ = scope.spawn(client)));
        let accepted = accepted.into_inner();
        let (mut others, mut moved) = (Seen::default(), Instant::now());
        // A service that answers first needs time to catch up.
        let has_caught_up = loop {
            let before = [others.effects(self.terms.counter), others.bookings()];
            others.happenings.extend(channel.log(std::mem::take));
            others.happenings.extend(happenings_of(runner.count(i64::MAX)));
            let now = [others.effects(self.terms.counter), others.bookings()];
            let [has_effects, has_bookings] = now.map(|made| made >= accepted as i64);
            let has_effects = has_effects || self.terms.counter == Counter::Nothing;
            moved = if now == before { moved } else { Instant::now() };
            let is_whole = has_effects && (has_bookings || runner.counts.bookings.is_none());
            if is_whole || moved.elapsed() >= runner.grace() {
                break has_effects;
            }
            thread::sleep(POLL);
        };
        channel.close();
        self.channel.take_turn();
        let is_enough = accepted * 10 >= count * 9 && has_caught_up;
        self.channel.log(|log| log.extend((!is_enough).then_some(Happening::Unplayed)));
    }

    pub fn count(&self, runner: &mut Runner) {
        let unbooked = |seen: &Seen| seen.effects(self.terms.counter) - seen.bookings();
        let trace = self.so_far();
        let has_succeeded =
            trace.last().is_some_and(|seen| seen.replies().any(|(_, it)| it.is_success()));
        let moved = runner.count(trace.iter().filter(|_| has_succeeded).map(unbooked).sum());
        self.channel.log(|log| log.extend(happenings_of(moved)));
    }

    /// Waits for any effect that a 2xx has promised, since a service may answer first and do the work later.
    pub(super) fn await_effect(&mut self, runner: &mut Runner) {
        let (began, had_outage) = (Instant::now(), self.script.has(|it| it == Manner::Outage));
        let grace =
            if had_outage { runner.timing.outage_grace + runner.lag } else { runner.grace() };
        let mut has_waited = false;
        while runner.stopped().is_none() {
            let (length, trace) = (self.channel.log(|log| log.len()), self.so_far());
            let is_owed = self.terms.counter > Counter::Runs
                && model::final_fault(self.script, &trace).is_some_and(|it| it.is_missing_effect());
            let may_book = runner.counts.bookings.is_some() && may_yet_book(&trace);
            if !is_owed && !may_book {
                let lag = began.elapsed() * u32::from(has_waited && !had_outage);
                return runner.lag = runner.lag.max(lag);
            }
            let limit = if is_owed { grace } else { runner.timing.booking_grace + runner.lag * 2 };
            if began.elapsed() >= limit {
                // One long wait in vain is enough. The fault is then confirmed and shrunk with shorter ones.
                let shorter = runner.grace() + runner.lease.unwrap_or_default();
                if is_owed && had_outage {
                    runner.timing.outage_grace = runner.timing.outage_grace.min(shorter);
                }
                return;
            }
            self.channel.wait_until(POLL.min(limit), |log| log.len() > length);
            if runner.counts.bookings.is_some() {
                self.count(runner);
            }
            has_waited = true;
        }
    }

    /// A layer that has answered first may call again by itself, if the provider's answer never reached it.
    /// Under a new key, that call could not be told from another script's, so it is awaited in this one's turn.
    pub(super) fn await_retry(&self, runner: &mut Runner) {
        let is_loss =
            |it: &Event| *it == Event::Kill || matches!(it.manner(), Some(Manner::Lost(_)));
        let Some(loss) = self.script.0[..self.played].iter().find(|event| is_loss(event)) else {
            return;
        };
        if self.fault.is_some() || !self.has_succeeded(0) || runner.harmless_losses.contains(loss) {
            return;
        }
        self.channel
            .wait_until(runner.grace() + runner.lease.unwrap_or_default(), |log| calls(log) > 1);
        if model::final_fault(self.script, &self.so_far()).is_none() {
            runner.harmless_losses.push(loss.clone());
        }
    }

    /// Work that is done later can also be done twice. A plain resend is always watched for that.
    pub fn settling_time(&self, Runner { timing, lag, .. }: &Runner) -> Duration {
        let is_resend = self.script.0.iter().all(|it| *it == Event::plain(Request::default()));
        let is_deferred = !lag.is_zero() || self.last_reply(0).is_some_and(|it| it.status == 202);
        match self.script.0.len() {
            1 => Duration::ZERO,
            _ if is_resend || is_deferred => lag.mul_f64(1.5) + timing.pause * 2,
            _ => timing.settle,
        }
    }
}

fn happenings_of(Counts { runs, bookings }: Counts) -> impl Iterator<Item = Happening> {
    let bookings = bookings.filter(|moved| *moved != 0).map(Happening::Booked);
    runs.map(Happening::Ran).into_iter().chain(bookings)
}

/// Whether the last event brought a 2xx and a call to the provider, and the service has booked nothing for it.
fn may_yet_book(trace: &[Seen]) -> bool {
    trace.last().is_some_and(|last| {
        let effects: i64 = trace.iter().map(|seen| seen.effects(Counter::Provider)).sum();
        last.replies().any(|(_, reply)| reply.is_success())
            && last.bookings() == 0
            && trace.iter().map(Seen::bookings).sum::<i64>() < effects
    })
}
