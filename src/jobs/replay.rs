//! Runs saved witnesses again.

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;

use crate::engine::deadline::Deadline;
use crate::engine::evidence::Evidence;
use crate::engine::grading::Settings;
use crate::engine::lab::{AnyLab, MutantInfo, Replay, ReplayOn};
use crate::engine::runtimes::Runtimes;
use crate::engine::submission::Submission;
use crate::engine::witness::{self, WitnessError};
use crate::engine::worker::protocol::Unfit;
use crate::engine::worker::rust::BuildFailure;
use crate::engine::worker::{StartError, Worker};

pub struct Saved {
    file: String,
    pub lab: &'static dyn AnyLab,
    replay: Replay,
}

#[derive(Serialize)]
pub struct Replays {
    pub subject: String,
    pub witnesses: Vec<Replayed>,
    /// Witnesses of a lab that the subject is no answer to.
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize)]
pub struct Replayed {
    pub file: String,
    pub status: Status,
    /// Of the first call that went wrong or, if none did, of the last.
    #[serde(flatten)]
    pub evidence: Evidence,
}

#[derive(Serialize)]
pub struct Skipped {
    pub file: String,
    pub lab: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Held,
    Broken,
}

impl Saved {
    pub fn read(
        labs: &[&'static dyn AnyLab],
        file: &str,
        json: &str,
    ) -> Result<Saved, WitnessError> {
        let law = witness::law_of(json)?;
        let lab = labs.iter().find(|lab| lab.laws().contains(&law.as_str()));
        let lab = *lab.ok_or(WitnessError::UnknownLaw(law))?;
        Ok(Saved { file: file.to_owned(), lab, replay: lab.read_witness(json)? })
    }

    fn run(&self, on: ReplayOn) -> Replayed {
        let (status, evidence) = match (self.replay)(on) {
            Ok(evidence) => (Status::Held, evidence),
            Err(evidence) => (Status::Broken, *evidence),
        };
        Replayed { file: self.file.clone(), status, evidence }
    }

    fn is_of(&self, lab: &'static dyn AnyLab) -> bool {
        self.lab.name() == lab.name()
    }
}

impl Replays {
    /// `results` has `None` for each witness that was not run.
    fn new(subject: &str, saved: &[Saved], results: Vec<Option<Replayed>>) -> Replays {
        let unrun = saved.iter().zip(&results).filter(|(_, result)| result.is_none());
        let skipped = unrun
            .map(|(saved, _)| Skipped { file: saved.file.clone(), lab: saved.lab.name() })
            .collect();
        Replays {
            subject: subject.to_owned(),
            witnesses: results.into_iter().flatten().collect(),
            skipped,
        }
    }

    pub fn broken(&self) -> usize {
        self.witnesses.iter().filter(|replayed| replayed.status == Status::Broken).count()
    }
}

/// Each goes to the reference of its own lab.
pub fn on_reference(saved: &[Saved]) -> Replays {
    Replays::new(
        "the reference",
        saved,
        saved.iter().map(|saved| Some(saved.run(ReplayOn::Reference))).collect(),
    )
}

pub fn on_mutant(saved: &[Saved], MutantInfo { lab, id, .. }: MutantInfo) -> Result<Replays> {
    let run = |saved: &Saved| saved.is_of(lab).then(|| saved.run(ReplayOn::Mutant(id)));
    let replays = Replays::new(id, saved, saved.iter().map(run).collect());
    ensure!(
        !replays.witnesses.is_empty(),
        "{id} is a mutant of the {} lab, and no witness here is of that lab; \
         `samekey hunt --mutant {id} --save-witnesses DIR` saves one",
        lab.name()
    );
    Ok(replays)
}

/// On a submission or, with none, on the user's own command. There are `runtimes` for each lab that
/// a witness is of, and each witness gets a new process.
pub fn on_answer(
    saved: &[Saved],
    submission: Option<&Submission>,
    runtimes: &[Runtimes],
) -> Result<Replays> {
    let (mut results, mut names) = (Vec::from_iter(saved.iter().map(|_| None)), Vec::new());
    let mut why_none = submission.map_or_else(
        || "the command has none of the labs' functions".to_owned(),
        Submission::why_no_answer,
    );
    for own @ &Runtimes { lab, ref command, .. } in runtimes {
        let (answers, prepared);
        let (name, launch) = match (submission, command) {
            (Some(submission), _) => {
                answers = submission.answers(lab, command.is_some()).chosen;
                let files: Vec<_> = answers.iter().map(|answer| answer.file.as_str()).collect();
                ensure!(
                    files.len() < 2,
                    "more than one file could be the answer, so name one: {}",
                    files.join(", ")
                );
                let Some(answer) = answers.first() else { continue };
                prepared = own.prepare(submission, answer, &Deadline::default())?.map_err(
                    |BuildFailure(errors)| anyhow!("the answer does not build\n{errors}"),
                )?;
                (answer.file.clone(), prepared.launch.clone())
            }
            (None, Some(command)) => {
                ("the command".to_owned(), command.launch(lab.materials(), None)?)
            }
            (None, None) => continue,
        };
        let mut worker = match Worker::start(&launch, Settings::default().timeout) {
            Err(error @ StartError::Unfit(_, Unfit::Lab(_))) => {
                why_none = error.to_string();
                continue;
            }
            started => started.map_err(StartError::into_error)?,
        };
        let is_missing =
            |function: &&str| worker.handshake.missing.iter().any(|name| name == function);
        if runtimes.len() > 1 && lab.functions().iter().all(is_missing) {
            continue;
        }
        worker.handshake.can_reset = false;
        for (saved, result) in saved.iter().zip(&mut results).filter(|(saved, _)| saved.is_of(lab))
        {
            *result = Some(saved.run(ReplayOn::Worker(&mut worker)));
        }
        names.extend((!names.contains(&name)).then_some(name));
    }
    ensure!(!names.is_empty(), why_none);
    Ok(Replays::new(&names.join(" and "), saved, results))
}
