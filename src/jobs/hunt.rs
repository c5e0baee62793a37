//! Checks each lab's reference, and finds the smallest case that kills each mutant.

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::edit::Edit;
use crate::engine::evidence::Evidence;
use crate::engine::lab::{AnyLab, MutantInfo, Review};
use crate::engine::strategy::Sampling;
use crate::engine::witness::Witness;

#[derive(Serialize)]
pub struct Hunt {
    pub seed: u64,
    pub cases_per_law: u32,
    pub reference: Checked,
    /// Whether `killed_by` lists every law that a mutant breaks, or only the first.
    pub matrix: bool,
    pub mutants: Vec<Row>,
    #[serde(flatten)]
    pub review: Review,
    /// The laws of every lab, hunted or not.
    #[serde(skip)]
    pub laws: Vec<&'static str>,
}

/// What the reference passed.
#[derive(Serialize)]
pub struct Checked {
    pub laws: usize,
    pub cases: usize,
}

#[derive(Serialize)]
pub struct Row {
    pub id: &'static str,
    pub set: &'static str,
    pub step: u8,
    pub summary: &'static str,
    pub status: Status,
    pub killed_by: Vec<&'static str>,
    pub cases_to_kill: Option<usize>,
    #[serde(flatten, serialize_with = "or_null_witness")]
    pub evidence: Option<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(skip)]
    pub edit: Edit,
    #[serde(skip)]
    pub is_automatic: bool,
    #[serde(skip)]
    pub lab: &'static dyn AnyLab,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Killed,
    Survived,
    /// An automatic mutant that survived. It may be no fault.
    NoDifference,
}

fn or_null_witness<S: serde::Serializer>(
    evidence: &Option<Evidence>,
    out: S,
) -> Result<S::Ok, S::Error> {
    match evidence {
        Some(evidence) => evidence.serialize(out),
        None => out.collect_map([("witness", None::<Witness>)]),
    }
}

impl Hunt {
    pub fn count(&self, status: Status) -> usize {
        self.mutants.iter().filter(|row| row.status == status).count()
    }

    /// How many are killed. Those with no difference are left out, unless `counts_all`.
    pub fn percent(&self, counts_all: bool) -> f64 {
        let all =
            self.mutants.len() - if counts_all { 0 } else { self.count(Status::NoDifference) };
        if all == 0 { 100.0 } else { (100 * self.count(Status::Killed)) as f64 / all as f64 }
    }
}

/// With `matrix`, every law is run on every mutant.
pub fn hunt(
    labs: &[&'static dyn AnyLab],
    mutants: &[MutantInfo],
    sampling: Sampling,
    matrix: bool,
) -> Result<Hunt> {
    let is_one_folder = matches!(labs, [lab] if lab.materials().folder.is_some());
    ensure!(
        !mutants.is_empty() || is_one_folder,
        "nothing was hunted, because this build has no mutants; build with `--features mutants-worksheet`"
    );
    let hunted = labs.iter().filter(|lab| {
        is_one_folder || mutants.iter().any(|mutant| mutant.lab.name() == lab.name())
    });
    let (reference, mutants) = rayon::join(
        || check(hunted.copied(), sampling),
        || mutants.par_iter().with_max_len(1).map(|mutant| row(mutant, sampling, matrix)).collect(),
    );
    let laws = labs.iter().flat_map(|lab| lab.laws()).collect();
    Ok(Hunt {
        seed: sampling.seed,
        cases_per_law: sampling.cases,
        reference: reference?,
        matrix,
        mutants,
        review: labs[0].review(),
        laws,
    })
}

fn check(labs: impl Iterator<Item = &'static dyn AnyLab>, sampling: Sampling) -> Result<Checked> {
    let mut checked = Checked { laws: 0, cases: 0 };
    for lab in labs {
        checked.laws += lab.laws().len();
        checked.cases += lab.check_reference(sampling).map_err(|broken| {
            anyhow!("no kill can be trusted, because the reference breaks {}", broken.plain())
        })?;
    }
    Ok(checked)
}

fn row(mutant: &MutantInfo, sampling: Sampling, matrix: bool) -> Row {
    let MutantInfo { lab, set, id, step, summary, .. } = *mutant;
    let (kill, (file, reference)) = (lab.kill(id, sampling), lab.materials().reference());
    let killer = kill.as_ref().map(|kill| kill.evidence.law);
    let kills = |law: &&str| Some(*law) == killer || (matrix && lab.breaks(id, law, sampling));
    let alive = if mutant.is_automatic { Status::NoDifference } else { Status::Survived };
    let status = if kill.is_some() { Status::Killed } else { alive };
    let edit = Edit::between(&file, reference, &mutant.python_source());
    Row {
        id,
        set,
        step,
        summary,
        status,
        diff: (status == Status::NoDifference).then(|| edit.diff()),
        killed_by: lab.laws().into_iter().filter(kills).collect(),
        cases_to_kill: kill.as_ref().map(|kill| kill.cases),
        evidence: kill.map(|kill| kill.evidence),
        edit,
        is_automatic: mutant.is_automatic,
        lab,
    }
}
