//! The result of a probe.

use serde::Serialize;
use serde_json::{Value, json};

use super::terminal::{BAD, BOLD, CODE, DIM, GOOD, NOTE, block, field, paint, prose};
use super::{junit, plural};
use crate::jobs::probe::client::Client;
use crate::jobs::probe::judge::{Observed, outcome};
use crate::jobs::probe::laws::Law;
use crate::jobs::probe::script::as_curl;
use crate::jobs::probe::settings::Profile;
use crate::jobs::probe::{Finding, LawOutcome};

#[derive(Serialize)]
pub struct ProbeReport {
    pub seed: u64,
    pub profile: Profile,
    pub requests: usize,
    pub laws: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    law: &'static str,
    sentence: &'static str,
    status: Status,
    reason: Option<String>,
    witness: Option<Value>,
    #[serde(flatten)]
    shown: Option<Shown>,
}

#[derive(Serialize)]
struct Shown {
    curl: Vec<String>,
    expected: String,
    observed: String,
    /// The earlier response that it is to be compared with.
    earlier: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Held,
    Broken,
    NotChecked,
}

impl Row {
    pub fn of(law: Law, result: LawOutcome, client: &Client) -> Row {
        let service = client.service;
        let row = |status, reason| Row {
            law: law.name(),
            sentence: law.sentence(service.profile),
            status,
            reason,
            witness: None,
            shown: None,
        };
        let Finding { script, trace, deviation, repeats } = match result {
            LawOutcome::Held(remark) => return row(Status::Held, remark),
            LawOutcome::NotChecked(reason) => return row(Status::NotChecked, Some(reason)),
            LawOutcome::Broken(finding) => finding,
        };
        let Observed { replies, runs } = &trace[deviation.index];
        let replies: Vec<_> = replies.iter().map(|reply| client.describe(reply)).collect();
        let runs = runs.map(|runs| format!(" ({})", plural(runs.unsigned_abs() as usize, "run")));
        let shown = Shown {
            curl: as_curl(&script, service),
            expected: deviation.expected,
            observed: replies.join("; ") + &runs.unwrap_or_default(),
            earlier: deviation.beside.map(|earlier| client.describe(outcome(&trace[earlier]))),
        };
        let now = outcome(&trace[deviation.index]);
        let did_not_run = trace[deviation.index].runs.unwrap_or(0) == 0
            && deviation
                .beside
                .is_some_and(|earlier| outcome(&trace[earlier]).status == now.status);
        let reason = match law {
            _ if !repeats => Some("This happened once, and was not seen again."),
            Law::ResendReplays if did_not_run => {
                Some("If a member may differ in a replay, name it with --ignore.")
            }
            _ => None,
        };
        let witness = json!({"version": 1, "requests": script.iter().map(|call| call.json(service)).collect::<Vec<_>>()});
        Row {
            witness: Some(witness),
            shown: Some(shown),
            ..row(Status::Broken, reason.map(String::from))
        }
    }

    fn detail(&self, indent: usize) -> String {
        let shown = self.shown.iter().map(|shown| {
            block(indent, CODE, &shown.curl.join("\n"))
                + &String::from_iter(
                    shown.earlier.iter().map(|earlier| field(indent, "earlier   ", DIM, earlier)),
                )
                + &field(indent, "expected  ", GOOD, &shown.expected)
                + &field(indent, "observed  ", NOTE, &shown.observed)
        });
        shown.chain(self.reason.iter().map(|reason| prose(indent, DIM, reason))).collect()
    }
}

impl ProbeReport {
    pub fn count(&self, status: Status) -> usize {
        self.laws.iter().filter(|row| row.status == status).count()
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        for row in &self.laws {
            let mark = [
                paint(GOOD, "✓ held       "),
                paint(BAD, "✗ broken     "),
                paint(NOTE, "- not checked"),
            ];
            out += &format!(
                "{} {}{}\n{}",
                mark[row.status as usize],
                paint(BOLD, format!("{:<22}", row.law)),
                row.sentence,
                row.detail(4)
            );
        }
        if ["$TENANT_", "$HEADER_"].iter().any(|variable| out.contains(variable)) {
            out += "\n$TENANT_n and $HEADER_n stand for what follows the colon in your nth --tenant and --header.\n";
        }
        let [held, broken, unchecked] =
            [Status::Held, Status::Broken, Status::NotChecked].map(|status| self.count(status));
        let summary = format!(
            "{held} held, {broken} broken, {unchecked} not checked, in {}.",
            plural(self.requests, "request")
        );
        format!(
            "{out}\n{}\n",
            paint(
                if broken > 0 {
                    BAD
                } else if unchecked > 0 {
                    NOTE
                } else {
                    GOOD
                }
                .bold(),
                summary
            )
        )
    }

    pub fn junit(&self) -> String {
        let entries = self.laws.iter().map(|row| junit::Entry {
            suite: "samekey.probe".to_owned(),
            name: row.law.to_owned(),
            failure: (row.status == Status::Broken).then(|| row.sentence.to_owned()),
            detail: super::terminal::uncoloured(&row.detail(0)),
        });
        junit::xml_skipping("samekey probe", entries, |entry| {
            self.laws.iter().any(|row| row.law == entry.name && row.status == Status::NotChecked)
        })
    }
}
