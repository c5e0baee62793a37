//! Runs the same cases on a crate's answer and on a changed copy, until they part.

use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::case::{Case, Lack, Observation, Op, Outcome, RaisedKind};
use crate::hunt::Finding;
use crate::law::model::{Expected, Moment, Reason};
use crate::law::review::{Facet, Flaw, Review};
use crate::law::{self, Law};
use crate::subject::Subject;
use crate::worker::{Launch, NoWorker, Worker};

pub const LACKS: [Lack; 1] = [Lack::BigIntegers];
const PATIENCE: Duration = Duration::from_secs(2);
const SHRINK_DEATHS: usize = 12;

/// A case, and what the unchanged answer made of it.
pub struct Baseline {
    pub law: &'static Law,
    pub case: Case,
    pub trace: Vec<Observation>,
}

/// Where a mutant parts from the original.
pub struct Parting {
    pub finding: Finding,
    /// What the original gives, if that is not what the contract asks.
    pub pinned: Option<(Expected, u32)>,
}

pub fn start(launch: &Launch) -> Result<Worker<'_>> {
    Worker::start(launch, PATIENCE).map_err(|failure| match failure {
        NoWorker::Broken(error) => error,
        NoWorker::Load(raised) => anyhow!("it does not start: {}", raised.message),
        NoWorker::Silent(cause) => anyhow!("it does not start: {cause}"),
    })
}

/// Runs cases back to back. An answer that keeps state would show as a difference that no new
/// process repeats, and a gap is reported only once its test has been run.
pub struct Warm<'a>(pub Worker<'a>);

impl Subject for Warm<'_> {
    fn observe(&mut self, case: &Case) -> Vec<Observation> {
        self.0.run(case)
    }
}

/// The first op whose outcome a caller could tell apart. Messages are not judged.
pub fn first_difference(left: &[Observation], right: &[Observation]) -> Option<usize> {
    left.iter().zip(right).position(|(left, right)| {
        left.runs != right.runs
            || match (&left.outcome, &right.outcome) {
                (Outcome::Returned(left), Outcome::Returned(right)) => !left.means_the_same(right),
                (Outcome::Raised(left), Outcome::Raised(right)) => left.kind != right.kind,
                (Outcome::Died(_), Outcome::Died(_)) => false,
                _ => true,
            }
    })
}

impl Parting {
    /// `None` if they do not part, or only where the original panics and so no test could pass.
    pub fn of(
        drawn_for: &'static Law,
        case: &Case,
        original: &[Observation],
        mutant: &[Observation],
    ) -> Option<Parting> {
        let index = first_difference(original, mutant)?;
        let case = Case { ops: case.ops[..=index].to_vec() };
        let [before, after] =
            [original, mutant].map(|trace| Review::of(&case, |_| trace[..=index].to_vec()));
        let (before, after) = before.zip(after)?;
        if before.flaws.iter().any(|flaw| flaw.index < index && flaw.leniency.is_none()) {
            return None;
        }
        let is_original_right = before.flaws.iter().all(|flaw| flaw.index < index);
        if let Some(seen) =
            after.deviations().find(|seen| seen.flaw.index == index).filter(|_| is_original_right)
        {
            let law = [drawn_for]
                .into_iter()
                .chain(law::all())
                .find(|law| law.claims(seen))
                .unwrap_or(drawn_for);
            return Some(Parting { finding: Finding::at(law, &case, seen), pinned: None });
        }
        let Moment { op, .. } = &before.moments[index];
        op.step().filter(|_| !matches!(**op, Op::Crowd { .. }))?;
        let expected = match &original[index].outcome {
            Outcome::Returned(_) if op.step() == Some(6) => Expected::Anything,
            Outcome::Returned(data) => Expected::Returns(data.clone()),
            Outcome::Raised(raised) if raised.kind == RaisedKind::Refusal => {
                Expected::Refusal(Reason::Key)
            }
            Outcome::Raised(raised) if raised.kind == RaisedKind::Action => Expected::ActionError,
            _ => return None,
        };
        let flaw = Flaw { index, facet: Facet::Outcome, leniency: None };
        let finding = Finding { law: drawn_for, flaw, trace: after.trace, case: case.clone() };
        Some(Parting { finding, pinned: Some((expected, original[index].runs)) })
    }

    pub fn shrunk(self, original: &mut Warm, mutant: &mut Warm) -> Parting {
        let (law, is_pinned, deaths) = (self.finding.law, self.pinned.is_some(), mutant.0.deaths);
        let mut pinned = self.pinned;
        let finding = self.finding.shrunk(|case| {
            law::model::expect(case).filter(|_| {
                !case.ops.is_empty()
                    && !case.is_barred(&LACKS)
                    && mutant.0.deaths < deaths + SHRINK_DEATHS
            })?;
            let parting = Parting::of(law, case, &original.observe(case), &mutant.observe(case));
            let parting = parting.filter(|parting| parting.pinned.is_some() == is_pinned)?;
            pinned = parting.pinned;
            Some(parting.finding)
        });
        Parting { finding, pinned }
    }
}
