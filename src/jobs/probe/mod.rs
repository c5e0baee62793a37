//! Checks a live HTTP service, by the four [`promises`] that every sound design keeps, and by the
//! stricter laws of a [`profile`].

pub mod client;
mod connection;
mod effects;
pub mod form;
mod process;
mod profile;
mod promises;
pub mod row;
mod sent;
pub mod service;
pub mod settings;

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::engine::strategy::Sampling;
use crate::engine::{suggestion, witness};
use crate::labs::layer::endpoint::Stop;
use crate::labs::layer::laws;
use crate::labs::layer::outcome::{Outcome, Reason};
use crate::labs::layer::provider::Provider;
use crate::value::data::Data;
use client::Client;
use process::Process;
use profile::Prober;
use promises::Stage;
use row::{Row, Status};
use settings::{Profile, Settings};

pub const CASES: u32 = 8;
const LONGEST_LEASE: f64 = 3_600.0;

pub struct Probe<'a> {
    settings: &'a Settings,
    sample: Data,
    stage: Stage,
}

#[derive(Default)]
pub struct Probed {
    pub rows: Vec<Row>,
    /// Whether the promises were tried.
    pub has_promises: bool,
    /// Why there is no verdict, even if there are findings.
    failure: Option<anyhow::Error>,
    /// Why the lack of a finding proves nothing.
    doubt: Option<anyhow::Error>,
}

/// Enough of a saved witness to tell which laws it belongs to.
#[derive(Deserialize)]
struct Members {
    ops: Option<IgnoredAny>,
    requests: Option<IgnoredAny>,
}

pub fn is_witness(json: &str) -> bool {
    serde_json::from_str(json).is_ok_and(|members: Members| members.requests.is_some())
}

impl<'a> Probe<'a> {
    /// Starts the provider and the service, if the settings ask for them.
    pub fn start(client: Arc<Client>, settings: &'a Settings, sample: Data) -> Result<Probe<'a>> {
        check_options(settings)?;
        // Digits suit an id of any type, and a new prefix keeps them apart from an earlier probe's.
        let provider =
            Arc::new(Provider::new(&(1_000 + uuid::Uuid::new_v4().as_u128() % 9_000).to_string()));
        if let Some(port) = settings.effects {
            let own = &client.service.operations[0].url;
            ensure!(
                own.port_u16() != Some(port),
                "--effects needs a port of its own, and {port} is the service's"
            );
            let body = settings.effect_body.as_deref().unwrap_or(effects::USUAL_BODY);
            effects::serve(port, body, provider.clone())?;
        }
        let start = |command| {
            Process::start(command, &settings.start_in, &client.service.operations[0].url)
        };
        let process = settings.start.as_deref().map(start).transpose();
        let process =
            process.map_err(|error| anyhow!(client.service.redacted(&format!("{error:#}"))))?;
        let stage = Stage {
            process: process.map(|process| Arc::new(Mutex::new(process))),
            client,
            provider,
        };
        Ok(Probe { settings, sample, stage })
    }

    pub fn check(&self, sampling: Sampling) -> Result<Probed> {
        let Settings { effects, start, lease, require, .. } = self.settings;
        let client = &self.stage.client;
        let is_promise =
            |law: &String| laws::named(law).is_some() && !profile::names().any(|name| name == law);
        let mut probed = Probed {
            has_promises: client.service.profile == Profile::Any
                || effects.is_some()
                || start.is_some()
                || lease.is_some()
                || require.iter().any(is_promise),
            ..Probed::default()
        };
        if client.service.profile != Profile::Any {
            let mut prober = Prober::new(client, self.settings);
            match prober.check(self.sample.clone(), sampling) {
                // Either the counter is wrong or the key is ignored, and the promises tell which.
                Err(error) if error.downcast_ref() == Some(&Stop::NothingCounted) => {
                    probed.has_promises = true
                }
                rows => probed.rows = rows?,
            }
            probed.note(prober.stop);
        }
        if probed.has_promises && probed.failure.is_none() {
            let mut checker =
                promises::checker(&self.stage, self.settings, &self.sample, sampling.cases)?;
            for (law, outcome) in checker.check(sampling).map_err(|cause| self.explained(cause))? {
                if matches!(outcome, Outcome::NotChecked(Reason::Unrepeated)) {
                    probed.doubt.get_or_insert(anyhow!(
                        "could not tell whether {} holds: it was broken once, and not again; see that nothing else calls the service or the provider",
                        law.name
                    ));
                }
                probed.add(promises::row(law, outcome, &checker.bench.setup, &client.service));
            }
            probed.doubt = checker.stopped().cloned().map(anyhow::Error::from).or(probed.doubt);
        }
        Ok(probed)
    }

    /// Plays saved witnesses, each given as its name and its text.
    pub fn replay(&self, witnesses: &[(String, String)]) -> Result<Probed> {
        let client = &self.stage.client;
        let mut checker = promises::checker(&self.stage, self.settings, &self.sample, CASES)?;
        let mut replay = |json: &str| {
            let name = witness::law_of(json)?;
            if serde_json::from_str::<Members>(json)?.ops.is_none() {
                return Prober::new(client, self.settings).replay(&name, json);
            }
            let law =
                laws::named(&name).with_context(|| format!("{name} is no law of the probe"))?;
            let (law, outcome) = checker
                .replay(law, &witness::case_of(json, |case| case)?)
                .map_err(|cause| self.explained(cause))?;
            Ok(promises::row(law, outcome, &checker.bench.setup, &client.service))
        };
        let rows = witnesses.iter().map(|(name, json)| replay(json).with_context(|| name.clone()));
        let rows: Vec<_> = rows.collect::<Result<_>>()?;
        let unplayed = rows.iter().find(|row| row.status == Status::NotChecked);
        let doubt = unplayed.map(|row| anyhow!("the witness of {} could not be played", row.law));
        Ok(Probed { rows, has_promises: true, failure: None, doubt })
    }

    fn explained(&self, cause: Stop) -> anyhow::Error {
        match (cause, self.settings.effects) {
            (Stop::NothingCounted, Some(port)) => anyhow!(
                "the sample request succeeds, but nothing called the provider; set the service's provider URL to http://127.0.0.1:{port}"
            ),
            (Stop::NothingCounted, None) => {
                anyhow!("one request moved --runs-url by 0; it must count each run once")
            }
            (cause, _) => cause.into(),
        }
    }
}

/// Stops the service explicitly, since a stuck request may still hold a reference to its process.
impl Drop for Probe<'_> {
    fn drop(&mut self) {
        self.stage
            .process
            .iter()
            .flat_map(|process| process.lock())
            .for_each(|mut process| process.stop());
    }
}

impl Probed {
    /// Why the probe must exit with 2, if it must.
    pub fn problem(&mut self, required: &[String]) -> Option<anyhow::Error> {
        let has = |status| self.rows.iter().any(|row| row.status == status);
        let is_required = |row: &&Row| required.iter().any(|law| law == "all" || law == row.law);
        let unmet = self.rows.iter().filter(|row| {
            row.status == Status::NotChecked && !(row.is_hidden && has(Status::Broken))
        });
        let unmet: Vec<_> = unmet.filter(is_required).map(|row| row.law).collect();
        self.failure
            .take()
            .or(self.doubt.take().filter(|_| !has(Status::Broken)))
            .or((!unmet.is_empty())
                .then(|| anyhow!("required, and not checked: {}", unmet.join(", "))))
            .or((!has(Status::Held) && !has(Status::Broken))
                .then(|| anyhow!("no law could be checked")))
    }

    fn note(&mut self, stop: Option<anyhow::Error>) {
        match stop {
            Some(error) if error.is::<Stop>() => self.doubt = Some(error),
            stop => self.failure = stop,
        }
    }

    /// Adds a row. A few laws are tried both as a promise and in a profile, and get only one row.
    fn add(&mut self, row: Row) {
        match self.rows.iter_mut().find(|known| known.law == row.law) {
            Some(known) if known.status <= row.status => *known = row,
            Some(_) => {}
            None => self.rows.push(row),
        }
    }
}

fn check_options(settings: &Settings) -> Result<()> {
    let Settings { skip, require, effects, effect_body, lease, .. } = settings;
    let known = || laws::all().map(|law| law.name).chain(profile::names());
    for name in skip.iter().chain(require.iter().filter(|name| *name != "all")) {
        if !known().any(|law| law == name) {
            let nearest =
                suggestion::nearest(name, known()).map(|law| format!("; the nearest is {law}"));
            bail!("the probe has no law named {name:?}{}", nearest.unwrap_or_default());
        }
    }
    for name in require.iter().filter(|name| *name != "all") {
        ensure!(!skip.contains(name), "{name} is both skipped and required");
        let is_tried = settings.profile != Some(Profile::Any) || laws::named(name).is_some();
        ensure!(is_tried, "{name} is required, but is no law of --profile any");
    }
    ensure!(*effects != Some(0), "--effects needs the port that the service calls, and not 0");
    ensure!(effect_body.is_none() || effects.is_some(), "--effect-body needs --effects");
    ensure!(
        lease.is_none_or(|lease| (0.0..=LONGEST_LEASE).contains(&lease)),
        "--lease must be from 0 to {LONGEST_LEASE} seconds"
    );
    Ok(())
}
