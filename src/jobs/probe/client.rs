//! Sends requests, within a budget, a deadline and a cap on size. It follows no redirect and uses no proxy.

use std::io::{ErrorKind, Read};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use rustls::ClientConfig;
use ureq::http::{HeaderMap, Request, Response};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::{Agent, SendBody};

use super::connection::Dialer;
use super::sent::Sent;
use super::service::{Service, is_same_origin};
use super::settings::Settings;
use crate::engine::budget::Budget;
use crate::labs::layer::changes::KEY;
use crate::labs::layer::endpoint::{Barrier, HangUp, Stop};
use crate::tls::{self, Trust};

pub struct Client {
    pub service: Service,
    tls: Option<Arc<ClientConfig>>,
    /// Limits how many requests are sent.
    pub budget: Arc<Budget>,
    pub timeout: Duration,
    max_response: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    /// 0 for a dropped connection, which a failing handler, an early refusal or an odd body may cause.
    pub status: u16,
    pub headers: HeaderMap,
    /// Decompressed.
    pub body: String,
}

/// How one request is sent.
#[derive(Default)]
pub struct Delivery<'a> {
    /// The body's last byte is held back at this barrier until the other copies are ready too.
    pub barrier: Option<&'a Barrier>,
    pub hang_up: Arc<HangUp>,
    /// How long the provider may hold it, beyond the timeout.
    pub held_for: Duration,
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

impl Client {
    pub fn new(service: Service, settings: &Settings) -> Result<Client> {
        let mut urls = service
            .operations
            .iter()
            .map(|operation| &operation.url)
            .chain(&service.runs_url)
            .chain(&service.instances);
        let is_secured =
            settings.cacert.is_some() || urls.any(|url| url.scheme_str() == Some("https"));
        let tls = is_secured.then(|| tls::client(Some(Trust::read(settings.cacert.as_deref())?)));
        let timeout = settings.timeout.unwrap_or(10.0);
        ensure!(
            (0.001..=3_600.0).contains(&timeout),
            "--timeout must be from 0.001 to 3600 seconds"
        );
        Ok(Client {
            service,
            tls: tls.transpose()?.map(Arc::new),
            budget: Arc::new(Budget::of(settings.max_requests.unwrap_or(5_000))),
            timeout: Duration::from_secs_f64(timeout),
            max_response: settings.max_response.unwrap_or(1 << 20),
        })
    }

    fn spend(&self) -> Result<()> {
        ensure!(self.budget.reserve(1), Stop::OutOfBudget);
        Ok(())
    }

    /// Sends one copy of a request.
    pub fn send(&self, sent: &Sent, key: &str, delivery: &Delivery) -> Result<Reply> {
        self.spend()?;
        let service = &self.service;
        let (method, url) = (
            &service.operations[sent.operation].method,
            service.url(sent.operation, sent.instance),
        );
        let body = sent.body.replace(KEY, key);
        let mut request = Request::builder()
            .method(method)
            .uri(url.replace(KEY, key))
            .header("content-length", body.len())
            .header("connection", "close");
        if let Some(name) = &service.key_header {
            request = request
                .header(name, if sent.quotes_key { format!("\"{key}\"") } else { key.to_owned() });
        }
        if let Some(kind) = sent.added_content_type(service) {
            request = request.header("content-type", kind);
        }
        let request = sent.headers(service).fold(request, |request, header| {
            request.header(
                &header.name,
                String::from_utf8_lossy(header.value.as_bytes()).replace(KEY, key),
            )
        });
        let (start, last) = body.as_bytes().split_at(body.len().saturating_sub(1));
        let mut held_back = start.chain(AtBarrier(delivery.barrier)).chain(last);
        let agent = self.agent(delivery);
        let response = match delivery.barrier {
            None => agent.run(request.body(&body)?),
            Some(_) => agent.run(request.body(SendBody::from_reader(&mut held_back))?),
        };
        let is_dropped = |kind| {
            use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
            matches!(kind, BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
        };
        match response {
            Err(ureq::Error::Io(error)) if is_dropped(error.kind()) => Ok(Reply::default()),
            response => self
                .reply(response)
                .and_then(|reply| self.ensure_meaningful(reply, sent.tenant.is_none()))
                .with_context(|| format!("{method} {url}")),
        }
    }

    /// How often the handler has run, if the service can say.
    pub fn runs(&self) -> Result<Option<i64>> {
        let Some(url) = &self.service.runs_url else { return Ok(None) };
        self.spend()?;
        // The user's headers may hold credentials, so they go only to the service's own origin.
        let headers = self
            .service
            .headers
            .iter()
            .chain(self.service.tenants.first())
            .filter(|_| is_same_origin(url, &self.service.instances[0]));
        let request = headers
            .fold(Request::get(url).header("connection", "close"), |request, header| {
                request.header(&header.name, &header.value)
            });
        let response = self.agent(&Delivery::default()).run(request.body(())?);
        let reply = self.reply(response).and_then(|reply| self.ensure_meaningful(reply, false));
        let reply = reply.with_context(|| format!("GET {url}"))?;
        let runs = serde_json::from_str::<f64>(&reply.body)
            .ok()
            .filter(|runs| reply.is_success() && runs.fract() == 0.0);
        runs.map(|runs| Some(runs as i64)).ok_or_else(|| {
            anyhow!("--runs-url must give a bare JSON number, and gave {}", self.describe(&reply))
        })
    }

    fn describe(&self, reply: &Reply) -> String {
        const LONGEST: usize = 300;
        let body = self.service.secrets.redacted(reply.body.trim());
        let rest = if body.chars().count() > LONGEST { "…" } else { "" };
        match reply.status {
            0 => "a dropped connection".to_owned(),
            status => format!("{status} {body:.LONGEST$}{rest}").trim_end().to_owned(),
        }
    }

    fn agent(&self, delivery: &Delivery) -> Agent {
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .allow_non_standard_methods(true)
            .user_agent("samekey")
            .timeout_global(Some(self.timeout + delivery.held_for));
        let dialer = Dialer { tls: self.tls.clone(), hang_up: delivery.hang_up.clone() };
        Agent::with_parts(config.build(), dialer, DefaultResolver::default())
    }

    fn reply(&self, response: Result<Response<ureq::Body>, ureq::Error>) -> Result<Reply> {
        let explained = |error: ureq::Error| match error {
            ureq::Error::Timeout(_) => anyhow!("no response in time; raise --timeout"),
            error if error.to_string().contains("invalid peer certificate") => {
                anyhow!(
                    "{error}; --cacert must hold the certificate or its authority, and the certificate needs a subjectAltName for this host"
                )
            }
            error => anyhow!("{error}"),
        };
        let (head, body) = response.map_err(explained)?.into_parts();
        let whole = |reader: &mut dyn Read| {
            let mut bytes = Vec::new();
            let mut reader = reader.take(self.max_response.saturating_add(1));
            reader.read_to_end(&mut bytes).map_err(|error| explained(error.into()))?;
            let most = self.max_response;
            ensure!(
                bytes.len() as u64 <= most,
                "a response of more than {most} bytes; raise --max-response"
            );
            Ok(bytes)
        };
        let sent = whole(&mut body.into_reader())?;
        let encoding = head.headers.get("content-encoding").filter(|_| !sent.is_empty());
        let encoding = encoding.map(|name| String::from_utf8_lossy(name.as_bytes()).to_lowercase());
        let bytes = match encoding.as_deref().unwrap_or("identity") {
            "gzip" | "x-gzip" => whole(&mut MultiGzDecoder::new(&sent[..]))?,
            "deflate" => whole(&mut ZlibDecoder::new(&sent[..]))?,
            "br" => whole(&mut brotli_decompressor::Decompressor::new(&sent[..], 4_096))?,
            "zstd" | "compress" => bail!(
                "the response is compressed in a way that the probe cannot read; it reads gzip, deflate and br"
            ),
            _ => sent,
        };
        let body = String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().escape_ascii().to_string());
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }

    /// Turns refused credentials or a rate limit into an error, since later replies would prove nothing.
    fn ensure_meaningful(&self, reply: Reply, is_anonymous: bool) -> Result<Reply> {
        let is_busy = reply.headers.contains_key("retry-after");
        match reply.status {
            401 if !is_anonymous => {
                bail!("the service refused the credentials: {}", self.describe(&reply))
            }
            429 if !is_busy => bail!(
                "the service limits the rate of requests, so nothing that it says next can be trusted: {}",
                self.describe(&reply)
            ),
            _ => Ok(reply),
        }
    }
}

/// An empty reader that blocks until every copy of the request has reached the barrier.
struct AtBarrier<'a>(Option<&'a Barrier>);

impl Read for AtBarrier<'_> {
    fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
        self.0.take().into_iter().for_each(Barrier::wait);
        Ok(0)
    }
}
