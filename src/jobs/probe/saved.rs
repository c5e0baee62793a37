//! Reads a saved witness.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::form;
use super::sent::Recorded;
use super::service::Service;
use crate::engine::witness;
use crate::labs::layer::bodies;
use crate::labs::layer::case::{Body, Event, Failure, Manner, Request, Script};
use crate::labs::layer::laws::{self, LayerLaw};
use crate::labs::layer::profile::Profile;
use crate::value::data::Data;

pub struct Saved {
    pub law: LayerLaw,
    pub script: Script,
    /// The one that it was found under.
    pub profile: Profile,
    /// The sample body, if it has one of its own.
    pub sample: Option<Data>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Members {
    #[serde(default)]
    needs_count: bool,
    ops: Option<IgnoredAny>,
    requests: Option<Vec<Recorded>>,
    profile: Option<Profile>,
}

pub fn is_witness(json: &str) -> bool {
    serde_json::from_str(json).is_ok_and(|members: Members| members.requests.is_some())
}

pub fn read(json: &str, service: &Service, has_count: bool) -> Result<Saved> {
    let name = witness::law_of(json)?;
    let law = laws::named(&name).with_context(|| format!("{name} is no law of the probe"))?;
    let Members { ops, requests, profile, needs_count } =
        serde_json::from_str(json).context("not a witness")?;
    ensure!(has_count || !needs_count, "its fault shows only with --count");
    if ops.is_some() {
        let script = witness::case_of(json, |case| case)?;
        return Ok(Saved { law, script, profile: profile.unwrap_or_default(), sample: None });
    }
    // Only a strict profile saves a witness with no `ops` and no profile's name, and `lab` was then the default.
    let (script, sample) = script_of(requests.unwrap_or_default(), service)?;
    Ok(Saved { law, script, profile: Profile::Lab, sample: Some(sample) })
}

/// The requests go to the operation with the same path, wherever the service is now. The first has the sample body.
fn script_of(requests: Vec<Recorded>, service: &Service) -> Result<(Script, Data)> {
    let value =
        |text: &str| if service.is_form { form::read(text) } else { bodies::meaning(text, &[]) };
    let first = requests.first().context("the witness has no requests")?.body.clone();
    let sample = value(&first);
    ensure!(!sample.any(&|part| matches!(part, Data::Other(_))), "a body is not JSON");
    let event = |Recorded { method, url, tenant, body, fails, copies }| {
        let url: ureq::http::Uri = url.parse()?;
        let mut operations = service.operations.iter();
        let operation = operations
            .position(|it| it.method == *method && it.url.path_and_query() == url.path_and_query())
            .with_context(|| format!("it sends to {method} {url}; give that with --also"))?;
        let body = match body {
            _ if body == first => Body::Sample,
            _ if bodies::is_same(&value(&body), &sample) => Body::Reordered(body),
            _ => Body::Changed(body),
        };
        let manner = match copies {
            1 if fails => Manner::Fails(Failure::Handler),
            1 => Manner::Plain,
            _ => Manner::Copies(copies),
        };
        let tenant = Some(tenant.unwrap_or(1).saturating_sub(1));
        Ok(Event::Send(Request { tenant, operation, body, ..Request::default() }, manner))
    };
    let script = Script(requests.into_iter().map(event).collect::<Result<_>>()?);
    ensure!(
        script.is_well_formed(),
        "the witness has too many requests, or too many copies of one"
    );
    Ok((script, sample))
}
