//! Sends requests, within a budget, a deadline and a cap on size. It follows no redirect and uses no proxy.

use std::fmt;
use std::io::{ErrorKind, Read};

use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ureq::http::Request;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, SendBody};

use super::script::Call;
use super::service::Service;
use super::settings::{Profile, Settings};
use crate::engine::budget::Budget;

/// A server that takes one connection at a time would never let the others reach the barrier.
const BARRIER_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Client<'a> {
    pub service: &'a Service,
    agent: Agent,
    /// Counts requests.
    pub budget: Budget,
    max_response: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    /// 0 for a dropped connection, which a failing handler, an early refusal or an odd body may cause.
    pub status: u16,
    pub body: String,
}

#[derive(Debug)]
pub struct OutOfBudget;

impl fmt::Display for OutOfBudget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the budget of requests ran out; raise --max-requests")
    }
}

impl std::error::Error for OutOfBudget {}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

impl<'a> Client<'a> {
    pub fn new(service: &'a Service, settings: &Settings) -> Result<Client<'a>> {
        let roots = crate::tls::roots(settings.cacert.as_deref())?;
        let roots =
            RootCerts::from(roots.iter().map(|root| Certificate::from_der(root).to_owned()));
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(crate::tls::provider())
            .root_certs(roots)
            .build();
        let timeout = settings.timeout.unwrap_or(10.0);
        ensure!(
            (0.001..=3_600.0).contains(&timeout),
            "--timeout must be from 0.001 to 3600 seconds"
        );
        let config = Agent::config_builder()
            .tls_config(tls)
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false);
        // A connection that a failed handler closed would cost the next request.
        let config =
            config.max_idle_connections(0).allow_non_standard_methods(true).user_agent("samekey");
        let agent =
            config.timeout_global(Some(Duration::from_secs_f64(timeout))).build().new_agent();
        let (budget, max_response) = (
            Budget::of(settings.max_requests.unwrap_or(1_000)),
            settings.max_response.unwrap_or(1 << 20),
        );
        Ok(Client { service, agent, budget, max_response })
    }

    /// Sends `call.copies` requests. Each is written but for its last byte, and then all are
    /// finished at once, so that they overlap however quick the service is.
    pub fn send(&self, call: &Call, key: &str, may_drop: bool) -> Result<Vec<Reply>> {
        self.spend(call.copies)?;
        let barrier = Barrier { absent: Mutex::new(call.copies), all_here: Condvar::new() };
        thread::scope(|scope| {
            let racers: Vec<_> = (0..call.copies)
                .map(|_| scope.spawn(|| self.send_one(call, key, may_drop, &barrier)))
                .collect();
            racers.into_iter().map(|racer| racer.join().expect("sending does not panic")).collect()
        })
    }

    fn send_one(&self, call: &Call, key: &str, may_drop: bool, barrier: &Barrier) -> Result<Reply> {
        let (service, body) = (self.service, call.text());
        let operation = &service.operations[call.operation];
        let key =
            if service.profile == Profile::Ietf { format!("\"{key}\"") } else { key.to_owned() };
        let mut request = Request::builder()
            .method(&operation.method)
            .uri(&operation.url)
            .header(&service.key_header, key);
        let headers: Vec<_> = call.headers(service).collect();
        if headers.iter().all(|header| header.name != "content-type") {
            request = request.header("content-type", "application/json");
        }
        let request = headers
            .iter()
            .fold(request, |request, header| request.header(&header.name, &header.value));
        let (start, last) = body.as_bytes().split_at(body.len() - 1);
        let mut held_back = start.chain(AtBarrier(Some(barrier))).chain(last);
        let request = request.header("content-length", body.len()).header("connection", "close");
        let response = match call.copies {
            1 => self.agent.run(request.body(&body)?),
            _ => self.agent.run(request.body(SendBody::from_reader(&mut held_back))?),
        };
        match response {
            Err(ureq::Error::Io(error))
                if error.kind() != ErrorKind::ConnectionRefused
                    && (call.fails || call.copies > 1 || may_drop) =>
            {
                Ok(Reply { status: 0, body: String::new() })
            }
            response => self
                .reply(response)
                .with_context(|| format!("{} {}", operation.method, operation.url)),
        }
    }

    /// How often the handler has run, if the service can say.
    pub fn runs(&self) -> Result<Option<i64>> {
        let Some(url) = &self.service.runs_url else { return Ok(None) };
        self.spend(1)?;
        // Credentials go only where they were given for.
        let own = &self.service.operations[0].url;
        let is_same_origin = (url.scheme(), url.authority()) == (own.scheme(), own.authority());
        let headers = self
            .service
            .headers
            .iter()
            .chain(self.service.tenants.first())
            .filter(|_| is_same_origin);
        let request = headers
            .fold(Request::get(url).header("connection", "close"), |request, header| {
                request.header(&header.name, &header.value)
            });
        let reply =
            self.reply(self.agent.run(request.body(())?)).with_context(|| format!("GET {url}"))?;
        let runs = serde_json::from_str::<f64>(&reply.body)
            .ok()
            .filter(|runs| reply.is_success() && runs.fract() == 0.0);
        runs.map(|runs| Some(runs as i64)).ok_or_else(|| {
            anyhow!("--runs-url must give a bare JSON number, and gave {}", self.describe(&reply))
        })
    }

    pub fn describe(&self, reply: &Reply) -> String {
        const LONGEST: usize = 300;
        let body = self.service.redacted(reply.body.trim());
        match reply.status {
            0 => "a dropped connection".to_owned(),
            status => format!(
                "{status} {body:.LONGEST$}{}",
                if body.chars().count() > LONGEST { "…" } else { "" }
            )
            .trim_end()
            .to_owned(),
        }
    }

    fn spend(&self, requests: usize) -> Result<()> {
        ensure!(self.budget.reserve(requests), OutOfBudget);
        Ok(())
    }

    fn reply(
        &self,
        response: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
    ) -> Result<Reply> {
        let explained = |error: ureq::Error| match error {
            ureq::Error::Timeout(_) => anyhow!("no response in time; raise --timeout"),
            error if error.to_string().contains("certificate") => {
                anyhow!("{error}; name its authority with --cacert")
            }
            error => anyhow!("{error}"),
        };
        let (mut response, mut bytes) = (response.map_err(explained)?, Vec::new());
        response
            .body_mut()
            .as_reader()
            .take(self.max_response.saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(|error| explained(error.into()))?;
        ensure!(
            bytes.len() as u64 <= self.max_response,
            "a response of more than {} bytes; raise --max-response",
            self.max_response
        );
        let body = String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().escape_ascii().to_string());
        let reply = Reply { status: response.status().as_u16(), body };
        match reply.status {
            401 => bail!("the service refused the credentials: {}", self.describe(&reply)),
            429 => bail!(
                "the service limits the rate of requests, so nothing that it says next can be trusted: {}",
                self.describe(&reply)
            ),
            _ => Ok(reply),
        }
    }
}

struct Barrier {
    absent: Mutex<usize>,
    all_here: Condvar,
}

/// Reads as nothing, once every racer has come this far.
struct AtBarrier<'a>(Option<&'a Barrier>);

impl Read for AtBarrier<'_> {
    fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
        if let Some((barrier, Ok(mut absent))) =
            self.0.take().map(|barrier| (barrier, barrier.absent.lock()))
        {
            *absent -= 1;
            barrier.all_here.notify_all();
            drop(
                barrier.all_here.wait_timeout_while(absent, BARRIER_TIMEOUT, |absent| *absent > 0),
            );
        }
        Ok(0)
    }
}
