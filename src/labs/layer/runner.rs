//! Plays a script against an endpoint, and records what happens.
//!
//! A layer may make a copy wait, and from outside that looks like being slow. So every wait here has
//! a limit, after which the script goes on and any late reply is recorded when it comes.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::case::{Event, Manner, Request, Script};
use super::endpoint::{Barrier, Call, Endpoint, HangUp, Stop};
use super::model;
use super::observation::{Happening, Reply, Seen};
use super::provider::Provider;
use crate::engine::case::Subject;

/// Other keys are sent several at a time to a layer that is slower than this.
const SLOW_REPLY: Duration = Duration::from_millis(10);
const SLOW_LAYER_CLIENTS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Timing {
    /// How long to wait for a reply that must come.
    pub timeout: Duration,
    /// How long to wait for a reply to a request that the layer may keep waiting.
    pub patience: Duration,
    /// A key is stuck if its request has no reply by then, when nothing else is running.
    pub stuck_after: Duration,
    /// How long the layer gets to notice a hang-up, or to finish work that nobody waits for.
    pub pause: Duration,
    /// How long to wait for an effect that a 2xx has promised.
    pub grace: Duration,
    /// Replaces `grace` for the first request, when the layer's delay is not known.
    pub long_grace: Duration,
    /// Replaces `grace` after an outage, when the layer may back off.
    pub outage_grace: Duration,
    /// How long to watch, at the end of a script, for an effect that should not come.
    pub settle: Duration,
    /// The pauses between new tries of a request that is told "busy" although its work is over.
    pub retries: &'static [Duration],
}

/// What tells that a request had an effect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counter {
    Nothing,
    Runs,
    Provider,
}

pub struct Runner {
    endpoint: Arc<dyn Endpoint>,
    provider: Arc<Provider>,
    pub timing: Timing,
    pub counter: Counter,
    /// Requests that succeed with no effect even under a new key.
    pub uncounted: HashSet<Request>,
    pub responses_differ: bool,
    /// Set if the layer's lease passes in real time, whatever a script says.
    pub lease: Option<Duration>,
    /// How long a plain request takes.
    pub latency: Duration,
    /// How much longer the first request after a start takes.
    pub warm_up: Duration,
    /// The longest that an effect has come after its 2xx.
    lag: Duration,
    stop: Arc<OnceLock<Stop>>,
}

/// A request that has been sent.
#[derive(Default)]
struct Flight {
    hang_up: Arc<HangUp>,
    is_over: AtomicBool,
    /// The client hung up or the layer was restarted, so a reply is not recorded.
    is_abandoned: AtomicBool,
}

struct Play<'a> {
    runner: &'a mut Runner,
    script: &'a Script,
    uuid: String,
    flights: Vec<Arc<Flight>>,
    /// Where each event so far starts in the provider's log.
    starts: Vec<usize>,
    runs: Option<i64>,
    /// An effect that was promised did not come, so the rest will not be judged.
    has_given_up: bool,
}

impl Runner {
    pub fn new(
        endpoint: Arc<dyn Endpoint>,
        provider: Arc<Provider>,
        counter: Counter,
        timing: Timing,
    ) -> Runner {
        Runner {
            endpoint,
            provider,
            timing,
            counter,
            uncounted: HashSet::new(),
            responses_differ: false,
            lease: None,
            latency: Duration::ZERO,
            warm_up: Duration::ZERO,
            lag: Duration::ZERO,
            stop: Arc::default(),
        }
    }

    pub fn stopped(&self) -> Option<&Stop> {
        self.stop.get()
    }

    /// Stops the runner. Only the first cause is kept.
    pub fn stop(&self, cause: Stop) {
        _ = self.stop.set(cause);
    }

    /// Sends nothing for that long, and stops if an effect comes all the same.
    pub fn watch(&mut self, time: Duration) {
        thread::sleep(self.lag * 2);
        self.provider.end_script();
        let before = self.runs();
        let is_called = self.provider.wait_until(time, |log| !log.is_empty());
        if is_called || before.zip(self.runs()).is_some_and(|(before, after)| before != after) {
            self.stop(Stop::OtherTraffic);
        }
    }

    fn runs(&self) -> Option<i64> {
        (self.counter == Counter::Runs).then_some(())?;
        self.endpoint.runs().map_err(|cause| self.stop(cause)).ok().flatten()
    }
}

impl Subject<Script> for Runner {
    fn observe(&mut self, script: &Script) -> Vec<Seen> {
        let mut trace = Vec::new();
        if self.stopped().is_none() {
            self.endpoint.reset();
            self.provider.end_script();
            let (uuid, runs) = (fresh_key(), self.runs());
            let (flights, starts) = (Vec::new(), Vec::new());
            trace = Play { runner: self, script, uuid, flights, starts, runs, has_given_up: false }
                .whole();
        }
        let unplayed = Seen { happenings: vec![Happening::Unplayed], ..Seen::default() };
        trace.resize(script.0.len(), unplayed);
        trace
    }
}

impl Play<'_> {
    /// Plays the whole script. It gives fewer observations than events if the runner stopped.
    fn whole(mut self) -> Vec<Seen> {
        for (index, event) in self.script.0.iter().enumerate() {
            self.starts.push(if index == 0 {
                0
            } else {
                self.runner.provider.log(|log| log.len())
            });
            self.event(index, event);
            if index + 1 == self.script.0.len() && self.script.is_holding(index + 1) {
                self.release();
            } else if self.script.is_holding(index + 1) {
                continue;
            }
            self.count_runs();
            self.await_effect();
            if self.runner.stopped().is_some() {
                self.starts.pop();
                break;
            }
        }
        if self.script.0.len() > 1 {
            thread::sleep(self.settling_time());
        }
        let mut trace = self.runner.provider.log(|log| self.trace(log));
        if self.runner.stopped().is_some() {
            // The last observation is dropped, since it includes happenings of the event that was cut off.
            trace.pop();
        }
        self.hang_up();
        self.runner.provider.end_script();
        trace
    }

    fn event(&mut self, index: usize, event: &Event) {
        let (provider, timing) = (self.runner.provider.clone(), self.runner.timing);
        match event {
            Event::Send(request, manner) => self.send(index, request, *manner),
            Event::Release => self.release(),
            Event::HangUp => {
                self.hang_up();
                thread::sleep(timing.pause);
            }
            Event::Wait => {
                self.runner.endpoint.clone().pass_lease(&mut || self.retry_if_busy(index - 1));
                if !self.script.is_holding(index) {
                    provider.wait_until(timing.patience, |_| self.are_all_over());
                }
            }
            Event::Restart | Event::Kill => {
                thread::sleep(timing.pause);
                self.flights
                    .drain(..)
                    .for_each(|flight| flight.is_abandoned.store(true, Ordering::SeqCst));
                provider.lose_held_calls();
                self.runner.endpoint.restart().unwrap_or_else(|cause| self.runner.stop(cause));
                self.runs = self.runner.runs();
            }
            Event::OtherKeys(count) => self.other_keys(*count),
        }
    }

    fn send(&mut self, index: usize, request: &Request, manner: Manner) {
        let (provider, timing, start) =
            (self.runner.provider.clone(), self.runner.timing, self.starts[index]);
        let calls = |log: &[Happening]| log[start..].iter().filter(|it| it.is_call()).count();
        match manner {
            Manner::Plain if self.script.is_holding(index) => {
                let flight = self.launch(index, request, manner, None);
                if !provider.wait_until(timing.patience, |log| flight.is_over() || calls(log) > 0) {
                    provider.log(|log| log.push(Happening::Waiting));
                }
            }
            Manner::Plain | Manner::Fails(_) => self.send_and_wait(index, request, manner),
            Manner::Copies(count) => {
                // With its effect held, the winner cannot finish before the others have arrived.
                provider.hold();
                let barrier = Barrier::of(count);
                let flights: Vec<_> = (0..count)
                    .map(|_| self.launch(index, request, manner, barrier.clone()))
                    .collect();
                if self.runner.counter == Counter::Provider {
                    let over = || flights.iter().filter(|flight| flight.is_over()).count();
                    provider.wait_until(timing.patience / 2, |log| over() + calls(log) >= count);
                }
                provider.release();
                provider.wait_until(timing.timeout, |_| self.are_all_over());
            }
            Manner::Held | Manner::Outage => {
                if manner == Manner::Held {
                    provider.hold()
                } else {
                    provider.set_outage(true)
                }
                let flight = self.launch(index, request, manner, None);
                let is_held = |log: &[Happening]| manner == Manner::Held && calls(log) > 0;
                provider.wait_until(timing.timeout, |log| flight.is_over() || is_held(log));
                if self.last_reply(index).is_some_and(|reply| reply.is_success()) {
                    provider.wait_until(self.grace(), |log| calls(log) > 0);
                }
                provider.set_outage(false);
            }
        }
    }

    fn send_and_wait(&mut self, index: usize, request: &Request, manner: Manner) {
        let (provider, timing) = (self.runner.provider.clone(), self.runner.timing);
        let is_resend = |earlier: &usize| self.script.0[*earlier].request() == Some(request);
        let earlier: Vec<_> = (0..index).filter(is_resend).collect();
        let has_finished =
            earlier.iter().any(|send| self.last_reply(*send).is_some_and(|it| it.is_success()));
        // Waiting long for a reply could let a real lease pass, which only a `Wait` event may do.
        let is_final = (index + 1 == self.script.0.len() && self.runner.lease.is_none())
            || (index > 0 && self.script.0[index - 1] == Event::Wait);
        let limit = match (earlier.is_empty() || has_finished, is_final) {
            (true, _) => timing.timeout,
            (false, true) => timing.stuck_after,
            (false, false) => timing.patience,
        };
        let has_restarted = self.script.0[..index]
            .iter()
            .any(|event| matches!(event, Event::Kill | Event::Restart));
        let limit = limit + if has_restarted { self.runner.warm_up * 2 } else { Duration::ZERO };
        // A layer may store its response a moment after it has sent it.
        let should_be_free = !earlier.is_empty() && (has_finished || is_final);
        let mut pauses = timing.retries.iter().filter(|_| should_be_free);
        loop {
            let flight = self.launch(index, request, manner, None);
            if !provider.wait_until(limit, |_| flight.is_over()) {
                return match index {
                    0 => self.runner.stop(Stop::Failed(format!("no response within {limit:?}"))),
                    _ => provider.log(|log| log.push(Happening::Waiting)),
                };
            }
            let is_busy = self.last_reply(index).is_some_and(|reply| reply.is_busy());
            let Some(pause) = pauses.next().filter(|_| is_busy) else { return };
            provider.log(|log| log.retain(|it| it.reply().is_none_or(|(to, _)| to != index)));
            thread::sleep(*pause);
        }
    }

    /// A client that is told to wait keeps asking, and that must not renew the lease.
    fn retry_if_busy(&mut self, send: usize) {
        let is_busy = self.last_reply(send).is_some_and(|reply| reply.is_busy());
        if let Event::Send(request, Manner::Plain) = &self.script.0[send]
            && is_busy
        {
            self.runner.provider.log(|log| log.push(Happening::Retry));
            let flight = self.launch(send, request, Manner::Plain, None);
            self.runner.provider.wait_until(self.runner.timing.patience, |_| flight.is_over());
        }
    }

    fn launch(
        &mut self,
        to: usize,
        request: &Request,
        manner: Manner,
        barrier: Option<Arc<Barrier>>,
    ) -> Arc<Flight> {
        let flight = Arc::new(Flight::default());
        let call = Call {
            request: request.clone(),
            key: request.key_from(&self.uuid),
            failure: if let Manner::Fails(failure) = manner { Some(failure) } else { None },
            barrier,
            hang_up: flight.hang_up.clone(),
        };
        let Runner { endpoint, provider, stop, .. } = &self.runner;
        let (endpoint, provider, stop, own) =
            (endpoint.clone(), provider.clone(), stop.clone(), flight.clone());
        // Never joined: a layer that is stuck may not return.
        thread::spawn(move || {
            let result = endpoint.send(&call);
            provider.log(|log| {
                match result {
                    _ if own.is_abandoned.load(Ordering::SeqCst) => {}
                    Ok(reply) => log.push(Happening::Reply { to, reply }),
                    Err(cause) => _ = stop.set(cause),
                }
                own.is_over.store(true, Ordering::SeqCst);
            });
        });
        self.flights.push(flight.clone());
        flight
    }

    fn release(&mut self) {
        self.runner.provider.release();
        self.runner.provider.wait_until(self.runner.timing.stuck_after, |_| self.are_all_over());
        if self.flights.iter().any(|flight| flight.hang_up.has_happened()) {
            thread::sleep(self.runner.timing.pause);
        }
    }

    fn hang_up(&mut self) {
        for flight in self.flights.iter().filter(|flight| !flight.is_over()) {
            flight.is_abandoned.store(true, Ordering::SeqCst);
            flight.hang_up.happen();
        }
    }

    /// Sends `count` requests under fresh keys, and keeps their effects out of the log.
    fn other_keys(&mut self, count: usize) {
        let (runner, start) = (&*self.runner, self.starts[self.starts.len() - 1]);
        let (sent, accepted) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let client = || {
            while runner.stopped().is_none() && sent.fetch_add(1, Ordering::SeqCst) < count {
                match runner.endpoint.send(&Call { key: fresh_key(), ..Call::default() }) {
                    Ok(reply) => {
                        _ = accepted.fetch_add(reply.is_success().into(), Ordering::SeqCst)
                    }
                    Err(cause) => runner.stop(cause),
                }
            }
        };
        let clients = if runner.latency > SLOW_REPLY { SLOW_LAYER_CLIENTS } else { 1 };
        thread::scope(|scope| (0..clients).for_each(|_| _ = scope.spawn(client)));
        let owed =
            if runner.counter == Counter::Provider { accepted.load(Ordering::SeqCst) } else { 0 };
        let made = |log: &[Happening]| log[start..].iter().filter(|it| it.is_effect()).count();
        let mut so_far = runner.provider.log(|log| made(log));
        while so_far < owed && runner.provider.wait_until(self.grace(), |log| made(log) > so_far) {
            so_far = runner.provider.log(|log| made(log));
        }
        runner.provider.log(|log| {
            log.truncate(start);
            let is_enough = accepted.load(Ordering::SeqCst) * 10 >= count * 9 && so_far >= owed;
            log.extend((!is_enough).then_some(Happening::Unplayed));
        });
        self.runs = runner.runs();
    }

    fn count_runs(&mut self) {
        let now = self.runner.runs();
        let new = now.zip(self.runs).map_or(0, |(now, before)| (now - before).clamp(0, 99));
        let start = self.starts[self.starts.len() - 1];
        self.runner.provider.log(|log| {
            // A run that ended in an error is not known to have had an effect.
            let successes = log[start..]
                .iter()
                .filter_map(Happening::reply)
                .filter(|(_, reply)| reply.is_success())
                .count();
            log.extend((0..new).take(successes).map(|_| Happening::Run));
        });
        self.runs = now;
    }

    /// Waits for any effect that a 2xx has promised, since a service may answer first and do the work later.
    fn await_effect(&mut self) {
        let is_settled = |log: &[Happening]| !model::awaits_effect(self.script, &self.trace(log));
        if self.has_given_up
            || self.runner.counter != Counter::Provider
            || self.runner.provider.log(|log| is_settled(log))
        {
            return;
        }
        let (began, had_outage) =
            (Instant::now(), self.script.has(|manner| manner == Manner::Outage));
        let grace = if had_outage {
            self.runner.timing.outage_grace + self.runner.lag
        } else {
            self.grace()
        };
        self.has_given_up = !self.runner.provider.wait_until(grace, is_settled);
        if !self.has_given_up && !had_outage {
            self.runner.lag = self.runner.lag.max(began.elapsed());
        }
    }

    /// Work that is done later can also be done twice. A plain resend is always watched for that.
    fn settling_time(&self) -> Duration {
        let Runner { timing, lag, .. } = &*self.runner;
        let is_resend =
            self.script.0.iter().all(|event| *event == Event::plain(Request::default()));
        let is_deferred =
            !lag.is_zero() || self.last_reply(0).is_some_and(|reply| reply.status == 202);
        lag.mul_f64(1.5) + if is_resend || is_deferred { timing.pause * 2 } else { timing.settle }
    }

    fn grace(&self) -> Duration {
        self.runner.timing.grace.max(self.runner.lag * 4)
    }

    fn are_all_over(&self) -> bool {
        self.flights.iter().all(|flight| flight.is_over())
    }

    fn last_reply(&self, send: usize) -> Option<Reply> {
        self.runner.provider.log(|log| {
            let mut replies = log.iter().filter_map(Happening::reply);
            replies.rfind(|(to, _)| *to == send).map(|(_, reply)| reply.clone())
        })
    }

    fn trace(&self, log: &[Happening]) -> Vec<Seen> {
        let Runner { counter, uncounted, responses_differ, .. } = &*self.runner;
        let is_counted = *counter != Counter::Nothing
            && !self.script.sends().any(|request| uncounted.contains(request));
        let ends = self.starts.iter().skip(1).copied().chain([log.len()]);
        let seen = |(start, end): (&usize, usize)| Seen {
            happenings: log[*start..end].to_vec(),
            is_counted,
            responses_differ: *responses_differ,
            death: None,
        };
        self.starts.iter().zip(ends).map(seen).collect()
    }
}

impl Flight {
    fn is_over(&self) -> bool {
        self.is_over.load(Ordering::SeqCst)
    }
}

/// A version 4 UUID, which suits every layer. It is not drawn from the seed, so that a service needs
/// no reset between probes.
pub fn fresh_key() -> String {
    uuid::Uuid::new_v4().to_string()
}
