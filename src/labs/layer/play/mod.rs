//! Plays the events of one script, and records what happens.

mod counting;
mod flight;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::case::{Event, Manner, Request, Script};
use super::endpoint::{Barrier, Call, Stop};
use super::model::{self, Fault};
use super::observation::{Counter, Happening, Reply, Seen, Terms};
use super::provider::{Channel, Mode};
use super::runner::{Runner, fresh_key};
use flight::Flight;

pub struct Play<'a> {
    pub script: &'a Script,
    pub channel: Channel,
    /// Other scripts are played beside it.
    has_company: bool,
    terms: Terms,
    uuid: String,
    flights: Vec<Arc<Flight>>,
    /// Where each event so far starts in the log.
    starts: Vec<usize>,
    /// How many events have been played to their end.
    played: usize,
    /// The fault that has ended the judging. The rest is then not played.
    pub fault: Option<Fault>,
}

/// Why a script gives up its turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Lease,
    Restart,
    Over,
    /// Its call never reached the provider, perhaps because the calls of other scripts hold every worker.
    Crowded,
}

impl<'a> Play<'a> {
    pub fn new(script: &'a Script, runner: &Runner, has_company: bool) -> Play<'a> {
        let (channel, terms) = (runner.provider.open(), runner.terms_of(script));
        let (flights, starts, played, fault) = Default::default();
        Play {
            script,
            channel,
            has_company,
            terms,
            uuid: fresh_key(),
            flights,
            starts,
            played,
            fault,
        }
    }

    pub fn has_begun(&self) -> bool {
        !self.starts.is_empty()
    }

    /// Plays on until something is needed that other scripts can share. `others_hold` says whether
    /// any of them has a call held.
    pub fn advance(&mut self, runner: &mut Runner, others_hold: bool) -> Pause {
        self.channel.take_turn();
        if self.starts.len() > self.played {
            self.end_event(runner);
        }
        while self.fault.is_none()
            && runner.stopped().is_none()
            && self.played < self.script.0.len()
        {
            let index = self.played;
            self.starts.push(if index == 0 { 0 } else { self.channel.log(|log| log.len()) });
            match &self.script.0[index] {
                Event::Send(_, Manner::Held) if others_hold && index == 0 => {
                    if !self.hold(runner, index, runner.timing.patience * 2) {
                        return Pause::Crowded;
                    }
                }
                Event::Send(_, manner) => self.send(runner, index, *manner),
                Event::Release => self.release(runner),
                Event::HangUp => {
                    self.hang_up();
                    thread::sleep(runner.timing.pause);
                }
                Event::Wait => {
                    // After a kill, the retry may itself wait for the lease.
                    if !self.script.restarts() {
                        self.await_retry(runner);
                    }
                    return Pause::Lease;
                }
                Event::Restart | Event::Kill => return Pause::Restart,
                Event::OtherKeys(count) => self.other_keys(runner, *count),
            }
            self.end_event(runner);
        }
        self.release(runner);
        self.await_retry(runner);
        self.hang_up();
        Pause::Over
    }

    fn end_event(&mut self, runner: &mut Runner) {
        let index = self.played;
        if self.script.0[index] == Event::Wait && !self.script.is_holding(index) {
            self.channel.wait_until(runner.timing.patience, |_| self.are_all_over());
        }
        let is_holding = self.script.is_holding(index + 1);
        let goes_on_holding = is_holding && index + 1 < self.script.0.len();
        if is_holding && !goes_on_holding {
            self.release(runner);
        }
        // A count may take long to read, and the next event will see what this one would.
        let is_idle = matches!(self.script.0[index], Event::Wait | Event::HangUp)
            && self.script.0.get(index + 1).is_some_and(|next| next.request().is_some());
        if !is_idle {
            self.count(runner);
        }
        if !goes_on_holding {
            self.await_effect(runner);
        }
        let fault = model::final_fault(self.script, &self.so_far());
        self.fault = fault.filter(|it| !(goes_on_holding && it.is_missing_effect()));
        self.played += usize::from(runner.stopped().is_none());
    }

    fn send(&mut self, runner: &mut Runner, index: usize, manner: Manner) {
        let (channel, timing) = (self.channel.clone(), runner.timing);
        match manner {
            Manner::Plain | Manner::Copies(_) if self.script.is_holding(index) => {
                let limit = timing.patience / if runner.makes_copies_wait { 2 } else { 1 };
                if !self.send_copies(runner, index, limit.max(runner.latency * 2)) {
                    runner.makes_copies_wait = true;
                    channel.log(|log| log.push(Happening::Waiting));
                }
            }
            Manner::Plain | Manner::Fails(_) => self.send_and_wait(runner, index),
            Manner::Copies(_) => {
                // With its effect held, the winner cannot finish before the others have arrived.
                channel.set_mode(Mode::Holding);
                let can_hold = runner.terms.counter == Counter::Provider;
                self.send_copies(runner, index, timing.patience / 2 * u32::from(can_hold));
                channel.release();
                channel.wait_until(self.limit(runner, index), |_| self.are_all_over());
            }
            Manner::Held => _ = self.hold(runner, index, self.limit(runner, index)),
            Manner::Outage | Manner::Lost(_) => {
                channel.set_mode(match manner {
                    Manner::Lost(loss) => Mode::Losing(loss),
                    _ => Mode::outage(),
                });
                let flight = self.launch(runner, index, None);
                channel.wait_until(timing.timeout, |_| flight.is_over());
                self.await_call(runner, index);
                channel.set_mode(Mode::Answering);
            }
        }
    }

    /// Gives whether the request was answered, or reached the provider, within the limit.
    fn hold(&mut self, runner: &Runner, index: usize, limit: Duration) -> bool {
        self.channel.set_mode(Mode::Holding);
        let has_arrived = self.send_copies(runner, index, limit);
        self.await_call(runner, index);
        has_arrived
    }

    /// Gives whether each copy was answered, or reached the provider, within the limit.
    fn send_copies(&mut self, runner: &Runner, index: usize, limit: Duration) -> bool {
        let (count, start) = (self.script.0[index].requests(), self.starts[index]);
        let barrier = Barrier::of(count);
        let copy =
            |copy| self.launch(runner, index, barrier.clone().map(|barrier| (copy, barrier)));
        let flights: Vec<_> = (0..count).map(copy).collect();
        let over = || flights.iter().filter(|flight| flight.is_over()).count();
        self.channel.wait_until(limit, |log| over() + calls(&log[start..]) >= count)
    }

    /// A service may answer first and call the provider later.
    fn await_call(&self, runner: &Runner, index: usize) {
        if self.has_succeeded(index) && !self.resends(index).any(|send| self.has_succeeded(send)) {
            self.channel.wait_until(runner.grace(), |log| calls(log) > 0);
        }
    }

    fn send_and_wait(&mut self, runner: &Runner, index: usize) {
        let limit = self.limit(runner, index);
        // A layer may store its response a moment after it has sent it.
        let should_be_free = self.resends(index).any(|send| self.has_succeeded(send))
            || (self.resends(index).next().is_some() && self.is_final(runner, index));
        // In company the longest pause is left out, since a suspect is played again by itself.
        let tries = runner.timing.retries.len().saturating_sub(self.has_company.into());
        let mut pauses = runner.timing.retries[..tries].iter().filter(|_| should_be_free);
        loop {
            let flight = self.launch(runner, index, None);
            if !self.channel.wait_until(limit, |_| flight.is_over()) {
                return match index {
                    0 if !self.has_company => runner.stop(Stop::Failed(format!(
                        "no response within {limit:?}; raise --timeout"
                    ))),
                    _ => self.channel.log(|log| log.push(Happening::Waiting)),
                };
            }
            let Some(pause) = pauses.next().filter(|_| self.is_busy(index)) else { return };
            self.channel.log(|log| log.retain(|it| it.reply().is_none_or(|(to, _)| to != index)));
            thread::sleep(*pause);
        }
    }

    /// How long to wait for the reply to an event. Waiting long could let a real lease pass, which
    /// only a `Wait` may do.
    fn limit(&self, runner: &Runner, index: usize) -> Duration {
        let (timing, own) = (runner.timing, self.script.request(index));
        let is_new = !self.script.0[..index]
            .iter()
            .any(|event| event.request().is_some_and(|other| other.shares_tenant_and_key(own)));
        let has_finished = (0..index).any(|send| {
            self.has_succeeded(send) && self.script.request(send).shares_tenant_and_key(own)
        });
        let is_plain = self.script.0[index].manner() == Some(Manner::Plain);
        let limit = match (is_new || has_finished, self.is_final(runner, index) || !is_plain) {
            (true, _) => timing.timeout,
            (false, true) => timing.stuck_after,
            (false, false) => timing.patience,
        };
        let has_restarted = self.script.0[..index].iter().any(Event::is_restart);
        limit + runner.warm_up * 2 * u32::from(has_restarted)
    }

    fn is_final(&self, runner: &Runner, index: usize) -> bool {
        (index + 1 == self.script.0.len() && runner.lease.is_none())
            || self.script.follows_a_lease(index)
    }

    /// The earlier events that sent this event's request.
    fn resends(&self, index: usize) -> impl Iterator<Item = usize> + use<'a> {
        let script = self.script;
        let is_resend = move |request: &Request| request.is_resend_of(script.request(index));
        (0..index).filter(move |earlier| script.0[*earlier].request().is_some_and(is_resend))
    }

    /// Whether the client was told to wait just before the lease that is now passing.
    pub fn keeps_asking(&self) -> bool {
        let send = self.played - 1;
        self.script.0[send].manner() == Some(Manner::Plain)
            && self.script.request(send).is_same(self.script.request(0))
            && self.is_busy(send)
    }

    /// A client that is told to wait keeps asking, and that must not renew the lease.
    pub fn ask_again(&mut self, runner: &mut Runner) {
        self.channel.take_turn();
        self.channel.log(|log| log.push(Happening::Retry));
        let flight = self.launch(runner, self.played - 1, None);
        self.channel.wait_until(runner.timing.patience, |_| flight.is_over());
        self.count(runner);
        if !self.script.is_holding(self.played) {
            self.await_effect(runner);
        }
    }

    /// Whether the layer is working on a request that the provider does not hold, and so may call at any time.
    pub fn is_under_way(&self) -> bool {
        let running = self.flights.iter().filter(|it| !it.is_over() && !it.is_abandoned()).count();
        running > self.channel.held()
    }

    fn launch(
        &mut self,
        runner: &Runner,
        index: usize,
        copy: Option<(usize, Arc<Barrier>)>,
    ) -> Arc<Flight> {
        let (mut request, (number, barrier)) = (self.script.request(index).clone(), copy.unzip());
        request.instance = (request.instance + number.unwrap_or(0)) % runner.endpoint.instances();
        let failure = match self.script.0[index].manner() {
            Some(Manner::Fails(failure)) => Some(failure),
            _ => None,
        };
        let call = Call {
            key: request.key_from(&self.uuid),
            request,
            failure,
            barrier,
            ..Call::default()
        };
        self.flights.push(Flight::launch(call, index, runner, &self.channel));
        self.flights[self.flights.len() - 1].clone()
    }

    pub fn release(&mut self, runner: &Runner) {
        if self.channel.held() == 0 && !self.script.is_holding(self.played) {
            return self.channel.release();
        }
        self.channel.release();
        self.channel.wait_until(runner.timing.stuck_after, |_| self.are_all_over());
        if self.flights.iter().any(|flight| flight.is_abandoned()) {
            thread::sleep(runner.timing.pause);
        }
    }

    fn hang_up(&self) {
        self.flights.iter().filter(|flight| !flight.is_over()).for_each(|flight| flight.hang_up());
    }

    pub fn before_restart(&mut self) {
        self.flights.drain(..).for_each(|flight| flight.abandon());
        self.channel.set_mode(Mode::Answering);
    }

    pub fn after_restart(&self, runner: &Runner) {
        // If the layer answered first, another instance may rightly have taken the work, and lives on.
        let may_live_on = runner.endpoint.instances() > 1 && self.has_succeeded(0);
        if !self.channel.lose_held_calls(runner.timing.patience) && !may_live_on {
            self.channel.log(|log| log.push(Happening::Unplayed));
        }
    }

    fn are_all_over(&self) -> bool {
        self.flights.iter().all(|flight| flight.is_over())
    }

    fn has_succeeded(&self, send: usize) -> bool {
        let is_success = |(to, reply): (usize, &Reply)| to == send && reply.is_success();
        self.channel.log(|log| log.iter().filter_map(Happening::reply).any(is_success))
    }

    fn is_busy(&self, send: usize) -> bool {
        self.last_reply(send).is_some_and(|reply| reply.is_busy())
    }

    fn last_reply(&self, send: usize) -> Option<Reply> {
        self.channel.log(|log| {
            let mut replies = log.iter().filter_map(Happening::reply);
            replies.rfind(|(to, _)| *to == send).map(|(_, reply)| reply.clone())
        })
    }

    /// An observation for each event that has begun.
    fn so_far(&self) -> Vec<Seen> {
        self.channel.log(|log| {
            let ends = self.starts.iter().skip(1).copied().chain([log.len()]);
            let seen = |(start, end): (&usize, usize)| Seen {
                happenings: log[*start..end].to_vec(),
                terms: self.terms,
                death: None,
            };
            self.starts.iter().zip(ends).map(seen).collect()
        })
    }

    /// An observation for every event of the script, played or not.
    pub fn finish(self) -> Vec<Seen> {
        let mut trace = self.so_far();
        trace.truncate(self.played);
        let unplayed =
            Seen { happenings: vec![Happening::Unplayed], terms: self.terms, death: None };
        trace.resize(self.script.0.len(), unplayed);
        self.hang_up();
        self.channel.close();
        trace
    }
}

fn calls(log: &[Happening]) -> usize {
    log.iter().filter(|happening| happening.is_call()).count()
}
