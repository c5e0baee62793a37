//! `samekey probe`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::Verdict;
use super::options::SamplingOptions;
use super::output::Output;
use crate::engine::strategy::Sampling;
use crate::files::{self, write_file};
use crate::jobs::probe::client::Client;
use crate::jobs::probe::row::Status;
use crate::jobs::probe::service::Service;
use crate::jobs::probe::settings::Settings;
use crate::jobs::probe::{CASES, Probe, form};
use crate::report;
use crate::report::probe::{ProbeReport, junit_of_error, markdown_of_error};
use crate::value::data::{DEEPEST_OBSERVED, Data, data_of};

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
    /// Save each finding's witness there as LAW.json
    #[arg(long, value_name = "DIR")]
    save_witnesses: Option<PathBuf>,
    /// Play only this saved witness, or those in this folder
    #[arg(long, value_name = "PATH")]
    replay: Option<PathBuf>,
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
    Markdown,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let read = |path: &PathBuf| {
        let settings =
            Settings::read(&files::read_text(path)?).with_context(|| files::name(path))?;
        anyhow::Ok(settings.relative_to(path.parent().unwrap_or(path)))
    };
    let file = arguments.config.as_ref().map(read).transpose();
    let settings =
        arguments.settings.clone().or(file.iter().flatten().next().cloned().unwrap_or_default());
    let inputs = [
        arguments.config.as_deref(),
        settings.body_file(),
        settings.cacert.as_deref(),
        arguments.replay.as_deref(),
    ];
    arguments.output.prepare(inputs.into_iter().flatten())?;
    let probed = file.and_then(|_| probe(arguments, &settings));
    arguments.output.emit(|format| match (format, &probed) {
        (Format::Text, Ok(probed)) => probed.text(),
        (Format::Json, Ok(probed)) => report::json(probed),
        (Format::Junit, Ok(probed)) => probed.junit(),
        (Format::Junit, Err(error)) => junit_of_error(&format!("{error:#}")),
        (Format::Markdown, Ok(probed)) => probed.markdown(),
        (Format::Markdown, Err(error)) => markdown_of_error(&format!("{error:#}")),
        (_, Err(_)) => String::new(),
    })?;
    let probed = probed?;
    for row in &probed.laws {
        if let (Some(folder), Some(witness)) = (&arguments.save_witnesses, &row.witness) {
            write_file(&folder.join(format!("{}.json", row.law)), format!("{witness:#}\n"))?;
        }
    }
    let verdict = Verdict::held_if(probed.that_are(Status::Broken).next().is_none());
    probed.error.map_or(Ok(verdict), |error| Err(anyhow::anyhow!(error)))
}

fn probe(arguments: &Arguments, settings: &Settings) -> Result<ProbeReport> {
    let sample = sample(settings)?;
    let service = Service::new(settings, &sample, arguments.allow_remote)?;
    let client = Arc::new(Client::new(service, settings)?);
    let sampling = arguments.sampling.or(Sampling { cases: CASES, ..Sampling::default() });
    let read = |file: PathBuf| Ok((files::name(&file), files::read_text(&file)?));
    let read_all =
        |path| files::json_files(path)?.into_iter().map(read).collect::<Result<Vec<_>>>();
    let witnesses = arguments.replay.as_deref().map(read_all).transpose()?;
    let probe = Probe::start(client.clone(), settings, sample)?;
    let mut probed =
        witnesses.map_or_else(|| probe.check(sampling), |saved| probe.replay(&saved))?;
    Ok(ProbeReport {
        seed: sampling.seed,
        profile: settings.profile.unwrap_or_default(),
        requests: client.budget.spent(),
        error: probed.problem(settings).map(|error| format!("{error:#}")),
        notes: probe.notes(),
        laws: probed.rows,
    })
}

fn sample(settings: &Settings) -> Result<Data> {
    let text = match (&settings.body, &settings.form, settings.body_file()) {
        (Some(_), Some(_), _) => anyhow::bail!("give a body or a form, not both"),
        (.., Some(file)) => files::read_text(file)?,
        (body, form, None) => body
            .clone()
            .or(form.clone())
            .context("give --body, with JSON that the service accepts, or --form")?,
    };
    ensure!(text.len() <= LARGEST_BODY_KIB << 10, "the body is larger than {LARGEST_BODY_KIB} KiB");
    if settings.form.is_some() {
        ensure!(text.contains('='), "--form takes fields, as in 'amount=5&currency=eur'");
        return Ok(form::read(text.trim()));
    }
    let sample = data_of(&text.parse().context("the body is not JSON")?);
    ensure!(
        !sample.any(&|part| matches!(part, Data::Other(_))),
        "the body is nested more than {DEEPEST_OBSERVED} levels deep"
    );
    Ok(sample)
}
