//! A service over HTTP, as an endpoint of the layer lab.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::client::{Client, Delivery};
use super::process::Processes;
use super::sent::Sent;
use super::settings::Settings;
use super::shell;
use crate::labs::layer::bodies::{self, Path};
use crate::labs::layer::case::Failure;
use crate::labs::layer::changes::KEY;
use crate::labs::layer::check::Checker;
use crate::labs::layer::endpoint::{Call, Counts, Endpoint, Stop};
use crate::labs::layer::observation::{Counter, Reply, Terms};
use crate::labs::layer::profile::Profile;
use crate::labs::layer::provider::Provider;
use crate::labs::layer::runner::{Runner, Timing};
use crate::labs::layer::setup::{Bodies, Setup};
use crate::value::data::Data;

const TIMING: Timing = Timing {
    timeout: Duration::ZERO,
    patience: Duration::from_millis(400),
    stuck_after: Duration::from_secs(3),
    pause: Duration::from_millis(150),
    grace: Duration::from_secs(2),
    long_grace: Duration::from_secs(5),
    outage_grace: Duration::ZERO,
    booking_grace: Duration::from_millis(300),
    settle: Duration::from_millis(15),
    retries: &[Duration::from_millis(50), Duration::from_millis(250), Duration::from_millis(900)],
};
const SHRINK_TIME: Duration = Duration::from_secs(8);
const WATCH_TIME: Duration = Duration::from_millis(300);
const WAKING_PAUSE: Duration = Duration::from_millis(100);

/// What the probe has set up around the service.
pub struct Stage {
    pub client: Arc<Client>,
    pub provider: Arc<Provider>,
    pub processes: Option<Arc<Mutex<Processes>>>,
}

struct Http {
    client: Arc<Client>,
    processes: Option<Arc<Mutex<Processes>>>,
    count: Option<String>,
    lease: Duration,
    sample: String,
    profile: Profile,
    ignored: Vec<Path>,
    /// For each instance, whether it has answered nothing since it was started. A port may open before the service is ready.
    is_waking: Vec<AtomicBool>,
    /// The answers of 502 and 503 that a service gives when it is ready. Any other may mean "not yet".
    usual_errors: Mutex<HashSet<(u16, String)>>,
}

impl Endpoint for Http {
    fn send(&self, call: &Call) -> Result<Reply, Stop> {
        let mut delivery = Delivery {
            barrier: call.barrier.as_deref(),
            hang_up: call.hang_up.clone(),
            // Longer than any of the runner's own limits, so that the runner gives up before the client.
            held_for: self.lease * 3 + self.client.timeout * 3 + TIMING.stuck_after * 4,
        };
        let sent = Sent {
            fails: call.failure.is_some(),
            ..Sent::of(&call.request, &self.sample, self.profile)
        };
        let (began, is_waking) = (Instant::now(), &self.is_waking[sent.instance]);
        let may_be_waking = !sent.fails && is_waking.load(Ordering::SeqCst);
        let got = loop {
            let sent_at = Instant::now();
            let got =
                self.client.send(&sent, &call.key, &delivery).map_err(|error| self.stop(&error))?;
            let own = [502, 503].contains(&got.status).then(|| (got.status, got.body.clone()));
            let mut usual = self.usual_errors.lock().expect("no holder panics");
            // A connection that is dropped later, as by a kill, had been accepted.
            let is_refused =
                got.status == 0 && sent_at.elapsed() < WAKING_PAUSE && !call.hang_up.has_happened();
            let is_early = is_refused || own.as_ref().is_some_and(|own| !usual.contains(own));
            if !may_be_waking || !is_early || began.elapsed() > self.client.timeout / 2 {
                usual.extend(own);
                break got;
            }
            drop(usual);
            delivery.barrier = None;
            thread::sleep(WAKING_PAUSE);
        };
        if may_be_waking {
            is_waking.store(false, Ordering::SeqCst);
        }
        let redacted = |text: &str| self.client.service.secrets.redacted(text);
        // Responses that differ only by the key that they echo would be alike for two tenants with one key.
        let mut reply =
            Reply::new(got.status, got.body.replace(&call.key, KEY).as_bytes(), &self.ignored);
        reply.body = redacted(&got.body);
        Ok(got.headers.iter().fold(reply, |reply, (name, value)| {
            reply.with_header(name.as_str(), &redacted(&String::from_utf8_lossy(value.as_bytes())))
        }))
    }

    fn restart(&self) -> Result<(), Stop> {
        let mut processes = self.processes.iter().map(|it| it.lock().expect("no holder panics"));
        processes
            .try_for_each(|mut processes| processes.restart())
            .map_err(|error| self.stop(&error))?;
        self.is_waking[0].store(true, Ordering::SeqCst);
        Ok(())
    }

    fn counts(&self) -> Result<Counts, Stop> {
        let bookings =
            self.count.as_ref().map(|command| shell::count(command, self.client.timeout));
        let counts = || Ok(Counts { bookings: bookings.transpose()?, runs: self.client.runs()? });
        counts().map_err(|error| self.stop(&error))
    }

    fn instances(&self) -> usize {
        self.client.service.instances.len()
    }
}

impl Http {
    fn stop(&self, error: &anyhow::Error) -> Stop {
        let failed = || Stop::Failed(self.client.service.secrets.redacted(&format!("{error:#}")));
        error.downcast_ref().cloned().unwrap_or_else(failed)
    }
}

pub fn checker(
    stage: &Stage,
    settings: &Settings,
    sample: &Data,
    profile: Profile,
    cases: u32,
) -> Result<Checker> {
    let (client, service) = (&stage.client, &stage.client.service);
    let bodies = Bodies::of(sample, settings.variation(), cases, |body| service.write(body))
        .map_err(|problem| anyhow!(problem))?;
    let counter = match (settings.effects, &settings.count, &service.runs_url) {
        (Some(_), ..) => Counter::Provider,
        (_, Some(_), _) => Counter::Bookings,
        (.., Some(_)) => Counter::Runs,
        _ => Counter::Nothing,
    };
    let lease = Duration::from_secs_f64(settings.lease.unwrap_or_default());
    let endpoint = Http {
        client: client.clone(),
        processes: stage.processes.clone(),
        count: settings.count.clone(),
        lease,
        sample: bodies.sample.clone(),
        profile,
        ignored: settings.ignore.iter().map(|text| bodies::path(text)).collect(),
        is_waking: service.instances.iter().map(|_| stage.processes.is_some().into()).collect(),
        usual_errors: Mutex::default(),
    };
    let setup = Setup {
        tenants: service.tenants.len(),
        operations: service
            .operations
            .iter()
            .map(|it| format!("{} {}", it.method, it.url))
            .collect(),
        failures: if service.fail_header.is_some() { &[Failure::Handler] } else { &[] },
        counter,
        has_lease: settings.lease.is_some(),
        can_restart: stage.processes.is_some(),
        instances: service.instances.len(),
        ..Setup::new(bodies)
    };
    let timing = Timing { timeout: client.timeout, outage_grace: client.timeout + lease, ..TIMING };
    let terms = Terms { counter, profile, responses_differ: false };
    let mut runner = Runner::new(Arc::new(endpoint), stage.provider.clone(), terms, timing);
    runner.lease = setup.has_lease.then_some(lease);
    let mut checker = Checker::new(runner, setup, client.budget.clone());
    (checker.bench.shrink_time, checker.bench.watch_time) =
        (Some(SHRINK_TIME + lease * 4), WATCH_TIME);
    checker.bench.skipped.clone_from(&settings.skip);
    Ok(checker)
}
