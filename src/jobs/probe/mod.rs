//! Checks a live HTTP service by the layer lab's laws.

pub mod client;
mod connection;
mod effects;
pub mod form;
mod http;
mod process;
pub mod row;
pub mod saved;
mod secrets;
mod sent;
pub mod service;
pub mod settings;
mod shell;

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::engine::strategy::Sampling;
use crate::engine::suggestion;
use crate::labs::layer::endpoint::Stop;
use crate::labs::layer::observation::Counter;
use crate::labs::layer::outcome::{Outcome, Reason};
use crate::labs::layer::provider::Provider;
use crate::labs::layer::route::Route;
use crate::labs::layer::{charges, laws};
use crate::value::data::Data;
use client::Client;
use http::Stage;
use process::Processes;
use row::{Row, Status};
use saved::Saved;
use settings::Settings;

pub const CASES: u32 = 8;
const MOST_LISTED: usize = 8;
const LONGEST_LEASE: f64 = 3_600.0;

pub struct Probe<'a> {
    settings: &'a Settings,
    sample: Data,
    stage: Stage,
}

pub struct Probed {
    pub rows: Vec<Row>,
    /// Why the lack of a finding proves nothing.
    doubt: Option<anyhow::Error>,
}

impl<'a> Probe<'a> {
    /// Starts the provider and the service, if the settings ask for them.
    pub fn start(client: Arc<Client>, settings: &'a Settings, sample: Data) -> Result<Probe<'a>> {
        check_laws(settings)?;
        check_options(settings)?;
        // Digits suit an id of any type, and a new prefix keeps them apart from an earlier probe's.
        let provider =
            Arc::new(Provider::new(&(1_000 + uuid::Uuid::new_v4().as_u128() % 9_000).to_string()));
        for (number, text) in settings.charge.iter().enumerate() {
            let route = Route::parse(text).filter(Route::is_write);
            provider.add_charge(
                route.context(
                    "--charge takes a write's method and path, as in 'POST /v1/charges'",
                )?,
                number,
            );
        }
        let (service, Settings { start, kill, .. }) = (&client.service, settings);
        if let Some(port) = settings.effects {
            ensure!(
                service.instances.iter().all(|url| url.port_u16() != Some(port)),
                "--effects needs a port of its own, and {port} is the service's"
            );
            let body = settings.effect_body.clone().unwrap_or(effects::USUAL_BODY.to_owned());
            effects::Server {
                provider: provider.clone(),
                secrets: service.secrets.clone(),
                body,
                key: settings.provider_key.clone(),
            }
            .serve(port)?;
        }
        let processes = (!start.is_empty() || kill.is_some())
            .then(|| Processes::start(&service.instances, start, kill.clone(), client.timeout));
        let processes = processes
            .transpose()
            .map_err(|error| anyhow!(service.secrets.redacted(&format!("{error:#}"))))?;
        let processes = processes.map(|processes| Arc::new(Mutex::new(processes)));
        Ok(Probe { settings, sample, stage: Stage { processes, client, provider } })
    }

    pub fn check(&self, sampling: Sampling) -> Result<Probed> {
        let (profile, service) =
            (self.settings.profile.unwrap_or_default(), &self.stage.client.service);
        let mut checker =
            http::checker(&self.stage, self.settings, &self.sample, profile, sampling.cases)?;
        let outcomes = checker.check(sampling).map_err(|cause| self.explained(cause))?;
        let unrepeated =
            outcomes.iter().find(|(_, it)| matches!(it, Outcome::NotChecked(Reason::Unrepeated)));
        let doubt = checker.stopped().cloned().map(anyhow::Error::from).or(unrepeated.map(|(law, _)| {
            anyhow!(
                "could not tell whether {} holds: it was broken once, and not again; see that nothing else calls the service or the provider",
                law.name
            )
        }));
        let uncalled = charges::ensure_called(&self.stage.provider, true).err();
        let doubt = doubt.or(uncalled.map(|cause| self.explained(cause))).or(self.fallback());
        let row = |(law, outcome)| Row::new(law, outcome, profile, &checker.bench.setup, service);
        Ok(Probed { rows: outcomes.into_iter().map(row).collect(), doubt })
    }

    /// Plays saved witnesses, each given as its name and its text.
    pub fn replay(&self, witnesses: &[(String, String)]) -> Result<Probed> {
        let service = &self.stage.client.service;
        let replay = |json: &str| {
            let Saved { law, script, profile, sample } =
                saved::read(json, service, self.settings.count.is_some())?;
            let profile = self.settings.profile.unwrap_or(profile);
            ensure!(
                profile.has(law) && (sample.is_none() || profile.is_strict()),
                "this witness was found under another --profile; give the same one"
            );
            let (sample, settings) = (sample.as_ref().unwrap_or(&self.sample), self.settings);
            let mut checker = http::checker(&self.stage, settings, sample, profile, CASES)?;
            checker.bench.skipped.retain(|name| name != law.name);
            let (law, outcome) =
                checker.replay(law, &script).map_err(|cause| self.explained(cause))?;
            Ok(Row::new(law, outcome, profile, &checker.bench.setup, service))
        };
        let rows = witnesses.iter().map(|(name, json)| replay(json).with_context(|| name.clone()));
        let rows: Vec<_> = rows.collect::<Result<_>>()?;
        let unplayed = rows.iter().find(|row| row.status == Status::NotChecked);
        let doubt = unplayed.map(|row| anyhow!("the witness of {} could not be played", row.law));
        Ok(Probed { rows, doubt: doubt.or(self.fallback()) })
    }

    /// A write that only a failure brings out may be a charge somewhere else. A user who names the charges has settled that.
    fn fallback(&self) -> Option<anyhow::Error> {
        let (provider, is_settled) = (&self.stage.provider, !self.settings.charge.is_empty());
        let route =
            provider.fallbacks().into_iter().find(|it| it.may_be_charge && !is_settled)?.route;
        let named = provider
            .charges()
            .into_iter()
            .map(|it| format!("--charge {}", shell::shell_word(&it.to_string())));
        Some(anyhow!(self.stage.client.service.secrets.redacted(&format!(
            "could not tell whether {route} is a charge: the service calls it only after the provider has failed.\n\
             If it is none, give {}. If it is one, name it with --charge too",
            Vec::from_iter(named).join(" ")
        ))))
    }

    /// What the probe has assumed about the provider.
    pub fn notes(&self) -> Vec<String> {
        let provider = &self.stage.provider;
        let (charges, mut others) = (provider.charges(), provider.writes_seen());
        others.retain(|other| !charges.iter().any(|charge| charge.covers(other)));
        let listed = |(heading, routes): (&str, Vec<Route>)| {
            let routes =
                Vec::from_iter(routes.iter().take(MOST_LISTED).map(Route::to_string)).join(", ");
            (!routes.is_empty()).then(|| {
                self.stage.client.service.secrets.redacted(&format!("{heading}: {routes}"))
            })
        };
        let keyless = self.settings.provider_key.as_ref().filter(|_| !provider.has_seen_a_key());
        let keyless = keyless
            .map(|name| format!("No call to the provider had a header or a member named {name}."));
        let lists = [
            ("Taken for the charge", charges),
            ("Other writes, which may be made twice unless --charge names them", others),
        ];
        lists.into_iter().filter_map(listed).chain(keyless).collect()
    }

    fn explained(&self, cause: Stop) -> anyhow::Error {
        let Stop::Miscounted(counter, moved) = cause else {
            return anyhow!(self.stage.client.service.secrets.redacted(&cause.to_string()));
        };
        match (counter, self.settings.effects) {
            (Counter::Provider, Some(port)) => anyhow!(
                "the sample request succeeds, but nothing called the provider; set the service's provider URL to http://127.0.0.1:{port}"
            ),
            (Counter::Bookings, _) => {
                anyhow!("one request moved --count by {moved}; it must count each payment once")
            }
            _ => anyhow!("one request moved --runs-url by {moved}; it must count each run once"),
        }
    }
}

/// Stops the service explicitly, since a stuck request may still hold a reference to its processes.
impl Drop for Probe<'_> {
    fn drop(&mut self) {
        self.stage
            .processes
            .iter()
            .flat_map(|it| it.lock())
            .for_each(|mut processes| processes.stop());
    }
}

impl Probed {
    /// Why the probe must exit with 2, if it must. A broken law is a verdict, whatever else is unknown.
    pub fn problem(&mut self, Settings { require, skip, .. }: &Settings) -> Option<anyhow::Error> {
        let has = |status| self.rows.iter().any(|row| row.status == status);
        let is_required =
            |law: &&str| require.is_empty() || require.iter().any(|it| it == "all" || it == law);
        let unchecked = self.rows.iter().filter(|row| row.status == Status::NotChecked);
        let unmet: Vec<_> = unchecked.map(|row| row.law).filter(is_required).collect();
        let waived = Vec::from_iter(skip.iter().map(String::as_str).chain(unmet.iter().copied()));
        let problem = match self.doubt.take() {
            Some(doubt) => doubt,
            None if !has(Status::Held) => anyhow!("no law could be checked"),
            None if unmet.is_empty() => return None,
            None => anyhow!(
                "not every law was checked. The report says what each one needs.\nTo pass without them, give\n  \
                 --skip {}\nor put this line in the config file:\n  skip = {waived:?}",
                waived.join(",")
            ),
        };
        (!has(Status::Broken)).then_some(problem)
    }
}

fn check_laws(Settings { skip, require, profile, .. }: &Settings) -> Result<()> {
    let known = || laws::all().map(|law| law.name).filter(|name| *name != "never-panics");
    let required = || require.iter().filter(|name| *name != "all");
    if let Some(name) = skip.iter().chain(required()).find(|name| !known().any(|law| law == *name))
    {
        let nearest =
            suggestion::nearest(name, known()).map(|law| format!("; the nearest is {law}"));
        bail!("the probe has no law named {name:?}{}", nearest.unwrap_or_default());
    }
    for name in required() {
        ensure!(!skip.contains(name), "{name} is both skipped and required");
        let is_tried = laws::named(name).is_some_and(|law| profile.unwrap_or_default().has(law));
        ensure!(is_tried, "{name} is required, but is no law of this --profile");
    }
    Ok(())
}

/// An option that would be ignored is an error.
fn check_options(settings: &Settings) -> Result<()> {
    let Settings { effects, count, lease, .. } = settings;
    ensure!(*effects != Some(0), "--effects needs the port that the service calls, and not 0");
    for (option, is_given) in [
        ("--effect-body", settings.effect_body.is_some()),
        ("--charge", !settings.charge.is_empty()),
        ("--provider-key", settings.provider_key.is_some()),
    ] {
        ensure!(!is_given || effects.is_some(), "{option} needs --effects");
    }
    let counts_effects = effects.is_some() || count.is_some();
    ensure!(
        settings.runs_url.is_none()
            || !counts_effects
            || settings.profile.unwrap_or_default().is_strict(),
        "leave out --runs-url: beside --effects or --count, only the profiles lab, ietf and stripe use it"
    );
    ensure!(
        settings.start.len() <= 1 + settings.instance.len(),
        "--start is given more often than there are instances; name each further one with --instance"
    );
    ensure!(
        lease.is_none_or(|lease| (0.0..=LONGEST_LEASE).contains(&lease)),
        "--lease must be from 0 to {LONGEST_LEASE} seconds"
    );
    Ok(())
}
