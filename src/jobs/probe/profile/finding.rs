//! A broken law of a profile: as a report shows it, and as a witness is read back.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::judge::{Deviation, Observed, outcome};
use super::laws::Law;
use super::script::Call;
use crate::engine::timeline::Timeline;
use crate::jobs::probe::client::Client;
use crate::jobs::probe::form;
use crate::jobs::probe::row::{Row, Shown};
use crate::jobs::probe::sent::{Recorded, as_curl};
use crate::jobs::probe::service::Service;
use crate::labs::layer::bodies::is_same;
use crate::value::data::data_of;

const MOST_COPIES: usize = 16;

#[derive(Clone)]
pub struct Finding {
    /// Ends with the request that went wrong.
    pub script: Vec<Call>,
    pub trace: Vec<Observed>,
    pub deviation: Deviation,
    pub repeats: bool,
}

impl Finding {
    pub fn new(script: &[Call], mut trace: Vec<Observed>, deviation: Deviation) -> Finding {
        trace.truncate(deviation.index + 1);
        Finding { script: script[..=deviation.index].to_vec(), trace, deviation, repeats: true }
    }

    pub fn shown_in(self, row: Row, client: &Client) -> Row {
        let (Finding { script, trace, deviation, repeats }, service) = (&self, &client.service);
        let (last, earlier) =
            (&trace[deviation.index], deviation.beside.map(|index| outcome(&trace[index])));
        let requests: Vec<_> = script.iter().map(|call| call.sent(service)).collect();
        let advice = deviation.law.advice(service.profile);
        let shown = Shown {
            curl: as_curl(&requests, service),
            expected: deviation.expected.clone(),
            observed: described(last, client),
            earlier: earlier.map(|reply| client.describe(reply)),
            timeline: self.timeline(client),
            harm: advice.harm,
            fix: advice.fix,
        };
        let did_not_run = last.runs.unwrap_or(0) == 0
            && earlier.is_some_and(|reply| reply.status == outcome(last).status);
        let reason = match deviation.law {
            _ if !repeats => Some("This happened once, and was not seen again."),
            Law::ResendReplays if did_not_run => {
                Some("If a member may differ in a replay, name it with --ignore.")
            }
            _ => None,
        };
        let requests: Vec<_> = requests.iter().map(|sent| sent.recorded(service)).collect();
        let witness = json!({"version": 1, "law": row.law, "requests": requests});
        Row { witness: Some(witness), shown: Some(shown), reason: reason.map(String::from), ..row }
    }

    fn timeline(&self, client: &Client) -> Timeline {
        let (first, service) = (&self.script[0], &client.service);
        let mut timeline = Timeline::default();
        for (number, (call, seen)) in (1..).zip(self.script.iter().zip(&self.trace)) {
            let operation = &service.operations[call.operation];
            let (operation, text) =
                (format!("{} {}", operation.method, operation.url), call.text(service));
            let parts = [
                Some(if number == 1 {
                    format!("{operation} under a new key")
                } else {
                    "the same request".to_owned()
                }),
                (call.tenant != first.tenant).then(|| format!("as tenant {}", call.tenant + 1)),
                (call.operation != first.operation).then(|| format!("to {operation}")),
                (text != first.text(service)).then(|| match is_same(&call.body, &first.body) {
                    true => "with the body reordered or respaced".to_owned(),
                    false => "with the body changed".to_owned(),
                }),
                call.fails.then(|| "and the handler is made to fail".to_owned()),
                (call.copies > 1).then(|| format!("in {} copies at once", call.copies)),
            ];
            let sending = Vec::from_iter(parts.into_iter().flatten()).join(", ");
            timeline.add("client", &format!("sends #{number}: {sending}"));
            timeline.add("service", &format!("answers #{number}: {}", described(seen, client)));
        }
        timeline
    }
}

fn described(Observed { replies, runs }: &Observed, client: &Client) -> String {
    let replies: Vec<_> = replies.iter().map(|reply| client.describe(reply)).collect();
    let runs = runs.map(|runs| format!(" ({runs} run{})", if runs == 1 { "" } else { "s" }));
    replies.join("; ") + &runs.unwrap_or_default()
}

/// A witness's requests go to the operation with the same path, wherever the service is now.
pub fn script_of(json: &str, service: &Service) -> Result<Vec<Call>> {
    #[derive(Deserialize)]
    struct Saved {
        requests: Vec<Recorded>,
    }
    let call = |Recorded { method, url, tenant, body: text, fails, copies }| {
        let url: ureq::http::Uri = url.parse()?;
        let mut operations = service.operations.iter();
        let operation = operations
            .position(|it| it.method == *method && it.url.path_and_query() == url.path_and_query());
        let operation = operation
            .with_context(|| format!("it sends to {method} {url}; give that with --also"))?;
        let tenant = tenant.unwrap_or(1).saturating_sub(1);
        ensure!(tenant < service.tenants.len().max(1), "it needs {} --tenant options", tenant + 1);
        ensure!(!fails || service.fail_header.is_some(), "it needs --fail-header");
        ensure!((1..=MOST_COPIES).contains(&copies), "a request has 1 to {MOST_COPIES} copies");
        let body = if service.is_form {
            form::read(&text)
        } else {
            data_of(&text.parse().context("a body is not JSON")?)
        };
        Ok(Call { tenant, operation, is_spaced: text != service.write(&body), body, fails, copies })
    };
    let Saved { requests } = serde_json::from_str(json).context("not a witness")?;
    ensure!(!requests.is_empty(), "the witness has no requests");
    requests.into_iter().map(call).collect()
}
