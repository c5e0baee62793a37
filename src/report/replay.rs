//! The result of replaying witnesses.

use std::collections::BTreeSet;

use super::terminal::{self, BAD, BOLD, GOOD, NOTE, field, paint, prose};
use super::{junit, plural};
use crate::jobs::replay::{Replayed, Replays, Status};

impl Replays {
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
        ) + &String::from_iter(self.why_skipped().map(|why| prose(0, NOTE, &why)))
    }

    fn why_skipped(&self) -> Option<String> {
        let labs = BTreeSet::from_iter(self.skipped.iter().map(|skipped| skipped.lab));
        let (labs, count) = (Vec::from_iter(labs).join(" or "), plural(self.skipped.len(), "file"));
        (!labs.is_empty()).then(|| {
            format!(
                "Skipped {count} of the {labs} lab, because {} is not for that lab.",
                self.subject
            )
        })
    }

    pub fn junit(&self) -> String {
        let entries = self.witnesses.iter().map(|replayed| junit::Entry {
            suite: "samekey.replay".to_owned(),
            name: replayed.file.clone(),
            failure: (replayed.status == Status::Broken)
                .then(|| replayed.evidence.sentence.to_owned()),
            detail: replayed.evidence.plain(),
        });
        let skipped = self.skipped.iter().map(|skipped| junit::Entry {
            suite: "samekey.replay".to_owned(),
            name: skipped.file.clone(),
            failure: None,
            detail: format!("a witness of the {} lab", skipped.lab),
        });
        let is_skipped =
            |entry: &junit::Entry| self.skipped.iter().any(|skipped| skipped.file == entry.name);
        junit::xml_skipping("samekey replay", entries.chain(skipped), is_skipped)
    }
}
