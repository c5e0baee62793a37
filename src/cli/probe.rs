//! `samekey probe`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::options::SamplingOptions;
use super::output::Output;
use super::{Verdict, input};
use crate::engine::strategy::Sampling;
use crate::jobs::probe::client::{Client, OutOfBudget};
use crate::jobs::probe::service::Service;
use crate::jobs::probe::settings::Settings;
use crate::jobs::probe::{CASES, Probe};
use crate::report;
use crate::report::probe::{ProbeReport, Row, Status};
use crate::value::data::Data;
use crate::value::data::{DEEPEST_OBSERVED, data_of};

const LARGEST_BODY_KIB: usize = 256;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    settings: Settings,
    /// A TOML file with any of the options above, by their long names
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Send real writes to a host that is not loopback
    #[arg(long)]
    allow_remote: bool,
    #[command(flatten)]
    sampling: SamplingOptions,
    #[command(flatten)]
    output: Output<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let read = |path: &PathBuf| {
        let settings =
            Settings::read(&input::read_text(path)?).with_context(|| input::name(path))?;
        anyhow::Ok(settings.lying_in(path.parent().unwrap_or(path)))
    };
    let file = arguments.config.as_ref().map(read).transpose();
    let settings =
        arguments.settings.clone().or(file.iter().flatten().next().cloned().unwrap_or_default());
    let inputs = [arguments.config.as_deref(), settings.body_file(), settings.cacert.as_deref()];
    arguments.output.prepare(inputs.into_iter().flatten())?;
    file?;
    let service = Service::new(&settings, arguments.allow_remote)?;
    let (client, sampling) = (
        Client::new(&service, &settings)?,
        arguments.sampling.or(Sampling { cases: CASES, ..Sampling::default() }),
    );
    let mut probe = Probe::new(&client, &settings);
    let outcomes = probe.run(sample(&settings)?, &settings.vary, sampling)?;
    let laws = outcomes.into_iter().map(|(law, result)| Row::of(law, result, &client)).collect();
    let probed = ProbeReport {
        seed: sampling.seed,
        profile: service.profile,
        requests: client.budget.spent(),
        laws,
    };
    arguments.output.emit(|format| match format {
        Format::Text => probed.text(),
        Format::Json => report::json(&probed),
        Format::Junit => probed.junit(),
    })?;
    let has_findings = probed.count(Status::Broken) > 0;
    match probe.stop {
        Some(error) if !(has_findings && error.is::<OutOfBudget>()) => return Err(error),
        _ if has_findings => return Ok(Verdict::Findings),
        _ => {}
    }
    ensure!(probed.count(Status::Held) > 0, "no law could be checked");
    Ok(Verdict::AllHeld)
}

fn sample(settings: &Settings) -> Result<Data> {
    let body =
        settings.body.as_deref().context("give --body, with JSON that the service accepts")?;
    let text = body
        .strip_prefix('@')
        .map_or_else(|| Ok(body.to_owned()), |file| input::read_text(Path::new(file)))?;
    ensure!(text.len() <= LARGEST_BODY_KIB << 10, "the body is larger than {LARGEST_BODY_KIB} KiB");
    let sample = data_of(&text.parse().context("the body is not JSON")?);
    ensure!(
        !sample.any(&|part| matches!(part, Data::Other(_))),
        "the body is nested more than {DEEPEST_OBSERVED} levels deep"
    );
    Ok(sample)
}
