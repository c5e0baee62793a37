//! The result of replaying witnesses.

use serde::Serialize;

use super::terminal::{self, BAD, BOLD, GOOD, field, paint};
use super::{Evidence, junit};
use crate::case::{Case, Observation};
use crate::hunt::Finding;
use crate::hunt::witness::Witness;
use crate::law::Law;
use crate::law::review::{Flaw, Review};
use crate::script;

#[derive(Serialize)]
pub struct Replay {
    pub subject: String,
    pub witnesses: Vec<Replayed>,
}

#[derive(Serialize)]
pub struct Replayed {
    file: String,
    status: Status,
    /// Of the first op that went wrong or, if none did, of the last.
    #[serde(flatten)]
    evidence: Evidence,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Held,
    Broken,
}

impl Replayed {
    pub fn of(file: String, law: &'static Law, case: &Case, trace: Vec<Observation>) -> Replayed {
        let review = Review::of(case, |_| trace).expect("a witness is checked as it is read");
        let counts = |flaw: &Flaw| flaw.leniency.is_none() || flaw.leniency == law.leniency;
        let mut deviations = review.deviations().filter(|deviation| counts(deviation.flaw));
        let own = review.deviations().find(|deviation| law.claims(*deviation));
        if let Some(deviation) = own.or_else(|| deviations.next()) {
            let claimant =
                [law].into_iter().chain(crate::law::all()).find(|law| law.claims(deviation));
            let law = claimant.unwrap_or(law);
            return Replayed {
                file,
                status: Status::Broken,
                evidence: Evidence::of(&Finding::at(law, case, deviation)),
            };
        }
        let last = case.ops.len() - 1;
        let evidence = Evidence {
            law: law.name,
            sentence: law.sentence,
            input: script::brief(case),
            expected: script::expectation(&review.moments[last], law.leniency.is_some()),
            observed: script::outcome(&review.trace[last]),
            witness: Witness::new(law, case),
        };
        Replayed { file, status: Status::Held, evidence }
    }
}

impl Replay {
    pub fn broken(&self) -> usize {
        self.witnesses.iter().filter(|replayed| replayed.status == Status::Broken).count()
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        for Replayed { file, status, evidence } in &self.witnesses {
            let mark = if *status == Status::Held {
                paint(GOOD, "✓ held  ")
            } else {
                paint(BAD, "✗ broken")
            };
            out += &format!("{mark}  {}\n", paint(BOLD, file));
            out += &field(
                4,
                "law       ",
                anstyle::Style::new(),
                &format!("{}: {}", evidence.law, evidence.sentence),
            );
            out += &terminal::evidence(4, evidence);
        }
        let total = self.witnesses.len();
        out + &format!(
            "\n{} of {total} held on {}.\n",
            total - self.broken(),
            terminal::inert(&self.subject)
        )
    }

    pub fn junit(&self) -> String {
        let entries = self.witnesses.iter().map(|replayed| junit::Entry {
            suite: "samekey.replay".to_owned(),
            name: replayed.file.clone(),
            failure: (replayed.status == Status::Broken)
                .then(|| replayed.evidence.sentence.to_owned()),
            detail: replayed.evidence.plain(),
        });
        junit::xml("samekey replay", entries)
    }
}
