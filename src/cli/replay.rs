//! `samekey replay`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, ValueEnum};

use super::grading::Running;
use super::output::Output;
use super::{Verdict, input};
use crate::case::{Case, Observation, Op};
use crate::contract::Reference;
use crate::grade::rubric::Limits;
use crate::grade::{self, workshop::Workshop};
use crate::hunt::witness::Witness;
use crate::law::{Law, Lesson};
use crate::mutations;
use crate::mutations::loader::lesson;
use crate::report;
use crate::report::replay::{Replay, Replayed};
use crate::subject::loader::Loading;
use crate::subject::{InProcess, Subject};
use crate::submission::{Submission, Unpacked};
use crate::worker::rust::BuildFailure;
use crate::worker::{Launch, NoWorker, Worker};

#[derive(Args)]
pub struct Arguments {
    /// A witness, or a folder of them
    path: PathBuf,
    /// Run it on this mutant [default: on the reference]
    #[arg(long, value_name = "ID")]
    mutant: Option<String>,
    /// Run it on this answer to the lab
    #[arg(long, value_name = "PATH", conflicts_with = "mutant")]
    submission: Option<PathBuf>,
    #[command(flatten)]
    output: Output<Format>,
    #[command(flatten)]
    running: Running,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    arguments.output.prepare(
        [&arguments.path].into_iter().chain(&arguments.submission).map(PathBuf::as_path),
    )?;
    let witnesses = files(&arguments.path)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let workshop = arguments.running.workshop(Limits::default())?;
    let answer =
        answer(arguments.submission.as_deref(), Lesson::of(witnesses[0].1.step), &workshop)?;
    let (name, mut subject): (&str, Box<dyn Subject>) = match (&arguments.mutant, &answer) {
        (Some(_), Some(_)) => bail!("give --mutant or --command, not both"),
        (Some(id), None) => {
            let mutant = mutations::find(id)?;
            ensure!(
                witnesses
                    .iter()
                    .all(|(_, law, _)| Lesson::of(law.step) == Lesson::of(mutant.step())),
                "{id} is a mutant of another lesson than a witness is"
            );
            (id, mutant.subject())
        }
        (None, Some(Answer { name, launch, .. })) => (name, Box::new(worker(launch)?)),
        (None, None) => ("the reference", Box::new(References)),
    };
    let replayed = |(file, law, case): (String, _, Case)| {
        Replayed::of(file, law, &case, subject.observe(&case))
    };
    let replay = Replay {
        subject: name.to_owned(),
        witnesses: witnesses.into_iter().map(replayed).collect(),
    };
    arguments.output.emit(|format| match format {
        Format::Text => replay.text(),
        Format::Json => report::json(&replay),
        Format::Junit => replay.junit(),
    })?;
    Ok(Verdict::held_if(replay.broken() == 0))
}

/// Each case goes to the reference of its own lesson.
struct References;

impl Subject for References {
    fn observe(&mut self, case: &Case) -> Vec<Observation> {
        match case.ops.iter().find_map(Op::step).map(Lesson::of) {
            Some(Lesson::Loader) => Loading(lesson::Lesson::default).observe(case),
            _ => InProcess(|| Reference).observe(case),
        }
    }
}

struct Answer {
    name: String,
    launch: Launch,
    _files: Option<Unpacked>,
}

fn answer(path: Option<&Path>, lesson: Lesson, workshop: &Workshop) -> Result<Option<Answer>> {
    let Some(path) = path else {
        let launch = workshop.command.as_ref().map(|command| command.launch(None)).transpose()?;
        return Ok(launch.map(|launch| Answer {
            name: "the command".to_owned(),
            launch,
            _files: None,
        }));
    };
    let submission = Submission::open(path)?;
    let answers = submission.answers(lesson, workshop.command.is_some());
    let names: Vec<_> = answers.iter().map(|answer| answer.file.as_str()).collect();
    ensure!(!names.is_empty(), "{}: {}", path.display(), submission.why_no_answer());
    ensure!(
        names.len() == 1,
        "more than one file could be the answer, so name one: {}",
        names.join(", ")
    );
    let unpacked = submission.unpack()?;
    let launch = workshop.launch(&unpacked, &answers[0])?;
    let launch =
        launch.map_err(|BuildFailure(errors)| anyhow!("the answer does not build\n{errors}"))?;
    Ok(Some(Answer { name: names[0].to_owned(), launch, _files: Some(unpacked) }))
}

/// Each witness gets a new process.
fn worker(launch: &Launch) -> Result<Worker<'_>> {
    match Worker::start(launch, Duration::from_secs_f64(Limits::default().seconds)) {
        Ok(mut worker) => {
            worker.distrust_resets();
            Ok(worker)
        }
        Err(NoWorker::Load(raised)) => {
            bail!("the answer does not load: {}", grade::load_failure(&raised))
        }
        Err(NoWorker::Silent(cause)) => bail!("the answer does not load: {cause}"),
        Err(NoWorker::Broken(error)) => Err(error),
    }
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries =
        fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read {}", path.display()))?;
    files.retain(|file| {
        file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    });
    files.sort();
    ensure!(!files.is_empty(), "{} holds no .json file", path.display());
    Ok(files)
}

fn read(file: PathBuf) -> Result<(String, &'static Law, Case)> {
    let name = input::name(&file);
    let (law, case) = Witness::read(&input::read_text(&file)?).context(name.clone())?;
    Ok((name, law, case))
}
