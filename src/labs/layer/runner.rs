//! What is known of one endpoint, and how long to wait for it.
//!
//! A layer may make a copy wait, and from outside that looks like being slow. So every wait has a
//! limit, after which the script goes on and any late reply is recorded when it comes.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::case::{Event, Request, Script};
use super::endpoint::{Counts, Endpoint, Stop};
use super::observation::{Counter, Terms};
use super::provider::Provider;

const MOST_HELD: usize = 16;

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
    /// How long to wait for a service to book an effect that the provider has made.
    pub booking_grace: Duration,
    /// How long to watch, at the end of a script, for an effect that should not come.
    pub settle: Duration,
    /// The pauses between new tries of a request that is told "busy" although its work is over.
    pub retries: &'static [Duration],
}

pub struct Runner {
    pub endpoint: Arc<dyn Endpoint>,
    pub provider: Arc<Provider>,
    pub timing: Timing,
    pub terms: Terms,
    /// Requests that succeed with no effect even under a new key.
    pub uncounted: HashSet<Request>,
    /// Set if the layer's lease passes in real time, whatever a script says.
    pub lease: Option<Duration>,
    /// How long a plain request takes.
    pub latency: Duration,
    /// How much longer the first request after a start takes.
    pub warm_up: Duration,
    /// The longest that an effect has come after its 2xx.
    pub lag: Duration,
    /// How many scripts may have a call held at once. A service has only so many workers.
    pub room: usize,
    /// The layer has been seen to keep a copy waiting, so the next one is not awaited as long.
    pub makes_copies_wait: bool,
    /// The ways of losing an answer after which the layer was seen to make no new effect in the background.
    pub harmless_losses: Vec<Event>,
    /// The layer's own counts, when they were last read.
    pub counts: Counts,
    pub counted_at: Option<Instant>,
    pub stop: Arc<OnceLock<Stop>>,
}

impl Runner {
    pub fn new(
        endpoint: Arc<dyn Endpoint>,
        provider: Arc<Provider>,
        terms: Terms,
        timing: Timing,
    ) -> Runner {
        Runner {
            endpoint,
            provider,
            timing,
            terms,
            uncounted: HashSet::new(),
            lease: None,
            latency: Duration::ZERO,
            warm_up: Duration::ZERO,
            lag: Duration::ZERO,
            room: MOST_HELD,
            makes_copies_wait: false,
            harmless_losses: Vec::new(),
            counts: Counts::default(),
            counted_at: None,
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
        self.count(0);
        let channel = self.provider.open();
        let is_called = channel.wait_until(time, |log| !log.is_empty());
        channel.close();
        let Counts { runs, bookings } = self.count(0);
        if is_called || [runs, bookings].into_iter().flatten().any(|moved| moved != 0) {
            self.stop(Stop::OtherTraffic);
        }
    }

    /// Reads the layer's own counts, and gives how far each has moved. Bookings beyond those that are
    /// `expected` go to any script for which the layer has just worked in the background.
    pub fn count(&mut self, expected: i64) -> Counts {
        let since = self.counted_at.map_or(Duration::ZERO, |then| then.elapsed());
        let now = self.endpoint.counts().map_err(|cause| self.stop(cause)).unwrap_or_default();
        let before = std::mem::replace(&mut self.counts, now);
        self.counted_at = Some(Instant::now());
        let within = since + self.timing.booking_grace * 2 + self.lag;
        let is_anothers = |_: &i64| self.provider.book_out_of_turn(within);
        let own =
            |moved: i64| moved - (expected.max(0)..moved).take_while(is_anothers).count() as i64;
        let moved = |now: Option<i64>, before: Option<i64>| Some(now?.saturating_sub(before?));
        Counts {
            runs: moved(now.runs, before.runs),
            bookings: moved(now.bookings, before.bookings).map(own),
        }
    }

    /// How long to wait for an effect that a 2xx has promised.
    pub fn grace(&self) -> Duration {
        self.timing.grace.max(self.lag * 4)
    }

    pub fn terms_of(&self, script: &Script) -> Terms {
        let is_uncounted = |it: &Request| self.uncounted.iter().any(|other| other.is_resend_of(it));
        // A service that restarts may count its runs anew.
        let starts_anew = self.terms.counter == Counter::Runs && script.restarts();
        let is_counted = !starts_anew && !script.sends().any(is_uncounted);
        Terms {
            counter: if is_counted { self.terms.counter } else { Counter::Nothing },
            ..self.terms
        }
    }
}

/// A version 4 UUID, which suits every layer. It is not drawn from the seed, so that a service needs
/// no reset between probes.
pub fn fresh_key() -> String {
    uuid::Uuid::new_v4().to_string()
}
