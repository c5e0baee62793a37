//! The layer lab's laws, on a service over HTTP.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::client::{Client, Delivery};
use super::process::Process;
use super::row::{Row, Shown, Status};
use super::sent::{Sent, as_curl};
use super::service::Service;
use super::settings::Settings;
use crate::engine::law::Law;
use crate::engine::witness::Witness;
use crate::labs::layer::bodies::{self, Path};
use crate::labs::layer::case::{Event, Failure, Key, Manner, Request, Script, USUAL_KEY_LENGTH};
use crate::labs::layer::check::Checker;
use crate::labs::layer::endpoint::{Call, Endpoint, Stop};
use crate::labs::layer::model::Fault;
use crate::labs::layer::observation::Reply;
use crate::labs::layer::outcome::{Finding, Outcome, Reason};
use crate::labs::layer::provider::Provider;
use crate::labs::layer::runner::{Counter, Runner, Timing};
use crate::labs::layer::setup::{Bodies, Need, Setup};
use crate::labs::layer::{advice, wording};
use crate::value::data::Data;

const TIMING: Timing = Timing {
    timeout: Duration::ZERO,
    patience: Duration::from_millis(400),
    stuck_after: Duration::from_secs(3),
    pause: Duration::from_millis(150),
    grace: Duration::from_secs(2),
    long_grace: Duration::from_secs(5),
    outage_grace: Duration::ZERO,
    settle: Duration::from_millis(15),
    retries: &[Duration::from_millis(50), Duration::from_millis(250), Duration::from_millis(900)],
};
const SHRINK_TIME: Duration = Duration::from_secs(12);
const WATCH_TIME: Duration = Duration::from_millis(300);
/// Clocks are coarse, and a sweep of old claims comes a little late.
const LEASE_MARGIN: Duration = Duration::from_millis(250);

/// What the probe has set up around the service.
pub struct Stage {
    pub client: Arc<Client>,
    pub provider: Arc<Provider>,
    pub process: Option<Arc<Mutex<Process>>>,
}

struct Http {
    client: Arc<Client>,
    process: Option<Arc<Mutex<Process>>>,
    lease: Duration,
    sample: String,
    ignored: Vec<Path>,
}

impl Endpoint for Http {
    fn send(&self, call: &Call) -> Result<Reply, Stop> {
        let delivery = Delivery {
            barrier: call.barrier.as_deref(),
            hang_up: call.hang_up.clone(),
            may_drop: true,
            // Longer than any of the runner's own limits, so that the runner gives up before the client.
            held_for: self.lease * 3 + self.client.timeout + TIMING.stuck_after * 4,
        };
        let sent = sent(&call.request, call.failure.is_some(), 1, &self.sample);
        let got = self.client.spend(1).and_then(|()| self.client.send(&sent, &call.key, &delivery));
        let got = got.map_err(|error| self.stop(&error))?;
        let redacted = |text: &str| self.client.service.redacted(text);
        let mut reply = Reply::new(got.status, got.body.as_bytes(), &self.ignored);
        reply.body = redacted(&reply.body);
        Ok(got.headers.iter().fold(reply, |reply, (name, value)| {
            reply.with_header(name.as_str(), &redacted(&String::from_utf8_lossy(value.as_bytes())))
        }))
    }

    fn restart(&self) -> Result<(), Stop> {
        let mut process =
            self.process.iter().map(|process| process.lock().expect("no holder panics"));
        process.try_for_each(|mut process| process.restart()).map_err(|error| self.stop(&error))
    }

    fn pass_lease(&self, halfway: &mut dyn FnMut()) {
        let half = (self.lease.mul_f64(1.05) + LEASE_MARGIN) / 2;
        thread::sleep(half);
        halfway();
        thread::sleep(half);
    }

    fn runs(&self) -> Result<Option<i64>, Stop> {
        self.client.runs().map_err(|error| self.stop(&error))
    }
}

impl Http {
    fn stop(&self, error: &anyhow::Error) -> Stop {
        let failed = || Stop::Failed(self.client.service.redacted(&format!("{error:#}")));
        error.downcast_ref().cloned().unwrap_or_else(failed)
    }
}

fn sent(request: &Request, fails: bool, copies: usize, sample: &str) -> Sent {
    let body = request.body.text(sample).to_owned();
    Sent { tenant: request.tenant, operation: request.operation, body, fails, copies }
}

pub fn checker(stage: &Stage, settings: &Settings, sample: &Data, cases: u32) -> Result<Checker> {
    let (client, service) = (&stage.client, &stage.client.service);
    let bodies = Bodies::of(sample, settings.variation(), cases, |body| service.write(body))
        .map_err(|problem| anyhow!(problem))?;
    let counter = match (settings.effects, &service.runs_url) {
        (Some(_), _) => Counter::Provider,
        (None, Some(_)) => Counter::Runs,
        (None, None) => Counter::Nothing,
    };
    let lease = Duration::from_secs_f64(settings.lease.unwrap_or_default());
    let endpoint = Http {
        client: client.clone(),
        process: stage.process.clone(),
        lease,
        sample: bodies.sample.clone(),
        ignored: settings.ignore.iter().map(|text| bodies::path(text)).collect(),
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
        can_restart: stage.process.is_some(),
        ..Setup::new(bodies)
    };
    let timing = Timing { timeout: client.timeout, outage_grace: client.timeout + lease, ..TIMING };
    let mut runner = Runner::new(Arc::new(endpoint), stage.provider.clone(), counter, timing);
    runner.lease = setup.has_lease.then_some(lease);
    let mut checker = Checker::new(runner, setup, client.budget.clone());
    (checker.bench.shrink_time, checker.bench.watch_time) = (SHRINK_TIME + lease * 4, WATCH_TIME);
    checker.bench.skipped.clone_from(&settings.skip);
    Ok(checker)
}

pub fn row(law: &'static Law<Script>, outcome: Outcome, setup: &Setup, service: &Service) -> Row {
    let row = |status, reason| Row::new(law.name, law.sentence, status, reason);
    let Finding { found, repeats } = match outcome {
        Outcome::Held(remark) => return row(Status::Held, remark),
        Outcome::Skipped => return row(Status::Skipped, None),
        Outcome::NotChecked(reason) => {
            let is_hidden = matches!(reason, Reason::HiddenBy(_));
            return Row { is_hidden, ..row(Status::NotChecked, Some(reason.words(option))) };
        }
        Outcome::Broken(finding) => *finding,
    };
    let request = |event: &Event| {
        let fails = matches!(event.manner(), Some(Manner::Fails(_)));
        Some(sent(event.request()?, fails, event.requests(), &setup.bodies.sample))
    };
    let requests: Vec<_> = found.case.0.iter().filter_map(request).collect();
    let curl_can_send = |event: &Event| match event {
        Event::Send(_, Manner::Held | Manner::Outage) => false,
        Event::Send(request, _) => {
            request.key == Key::Same && request.key_length == USUAL_KEY_LENGTH
        }
        _ => false,
    };
    let ([expected, observed], advice) = (found.contrast(), advice::of(law.name));
    let shown = Shown {
        curl: if found.case.0.iter().all(curl_can_send) {
            as_curl(&requests, service)
        } else {
            Vec::new()
        },
        expected,
        observed,
        earlier: None,
        timeline: wording::timeline(&found.case, &found.trace, setup),
        harm: advice.harm,
        fix: advice.fix,
    };
    let mut witness = json!(Witness::new(law.name, &found.case));
    witness["requests"] = json!(Vec::from_iter(requests.iter().map(|sent| sent.recorded(service))));
    let reason = match &found.deviation.kind {
        _ if !repeats => Some("This was seen once, and not confirmed by a second try."),
        Fault::NoEffect => {
            Some("If the service makes the effect later than --timeout, raise that.")
        }
        Fault::SecondEffect if requests.len() == 1 && requests[0].copies == 1 => Some(
            "One request called the provider twice. If the second call is no charge, send it to another stub.",
        ),
        Fault::NotReplayed { first, now: Some(now) }
            if now.status / 100 == 2 && first.body != now.body =>
        {
            Some("If a member may differ in a replay, name it with --ignore.")
        }
        _ => None,
    };
    Row {
        witness: Some(witness),
        shown: Some(shown),
        ..row(Status::Broken, reason.map(String::from))
    }
}

fn option(need: Need) -> &'static str {
    match need {
        Need::Provider => "--effects",
        Need::Counter => "--effects or --runs-url",
        Need::Restart => "--start",
        Need::Lease => "--lease",
        Need::Failure => "--fail-header",
        Need::Credentials => "--tenant",
        Need::SecondTenant => "--tenant twice",
        Need::SecondOperation => "another operation with --also",
    }
}
