//! The result of a probe.

use anstyle::Style;
use serde::Serialize;

use super::terminal::{BAD, BOLD, CODE, DIM, GOOD, NOTE, block, field, paint, prose, uncoloured};
use super::{junit, plural};
use crate::jobs::probe::row::{Row, Status};
use crate::jobs::probe::settings::Profile;

#[derive(Serialize)]
pub struct ProbeReport {
    pub seed: u64,
    pub profile: Profile,
    pub requests: usize,
    pub laws: Vec<Row>,
    /// What was left out, beyond the laws that are listed.
    pub notes: Vec<String>,
    /// Why there is no verdict.
    pub error: Option<String>,
}

const TITLE: &str = "samekey probe";

fn detail(row: &Row, indent: usize) -> String {
    let shown = row.shown.iter().map(|shown| {
        let line = |(who, what)| field(indent + 2, &format!("{who:10}"), Style::new(), what);
        let timeline = shown.timeline.lines().map(line);
        prose(indent, BAD, shown.harm)
            + &String::from_iter(timeline)
            + &field(indent, "expected    ", GOOD, &shown.expected)
            + &field(indent, "observed    ", NOTE, &shown.observed)
            + &field(indent, "usual fix   ", Style::new(), shown.fix)
            + &block(indent, CODE, &shown.curl.join("\n"))
    });
    shown.chain(row.reason.iter().map(|reason| prose(indent, DIM, reason))).collect()
}

impl ProbeReport {
    pub fn that_are(&self, status: Status) -> impl Iterator<Item = &Row> {
        self.laws.iter().filter(move |row| row.status == status)
    }

    pub fn text(&self) -> String {
        let marks = [
            (Status::Held, GOOD, "✓ held"),
            (Status::Skipped, DIM, "- skipped"),
            (Status::Broken, BAD, "✗ broken"),
        ];
        let mut out = String::new();
        for (status, style, mark) in marks {
            for row in self.that_are(status) {
                let gap = if status == Status::Broken && !out.is_empty() { "\n" } else { "" };
                let (mark, law) =
                    (paint(style, format!("{mark:<10}")), paint(BOLD, format!("{:<23}", row.law)));
                out += &format!("{gap}{mark}{law}{}\n", row.sentence);
                out.extend(row.shown.is_some().then(|| detail(row, 4)));
            }
        }
        if ["$TENANT_", "$HEADER_"].iter().any(|variable| out.contains(variable)) {
            out += "\n$TENANT_n and $HEADER_n stand for what follows the colon in your nth --tenant and --header.\n";
        }
        out + "\n" + &self.summary()
    }

    /// What was not checked comes first, so that it cannot be taken for a pass.
    fn summary(&self) -> String {
        let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
        for row in self.that_are(Status::NotChecked) {
            let reason = row.reason.as_deref().unwrap_or_default();
            match groups.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, laws)) => laws.push(row.law),
                None => groups.push((reason, vec![row.law])),
            }
        }
        let lines = groups.iter().map(|(reason, laws)| format!("{}: {reason}.", laws.join(", ")));
        let in_part = self
            .that_are(Status::Held)
            .filter_map(|row| Some(format!("part of {}: {}", row.law, row.reason.as_ref()?)));
        let lines: String = lines
            .chain(in_part)
            .chain(self.notes.clone())
            .map(|line| field(2, "- ", NOTE, &line))
            .collect();
        let count = |status| self.that_are(status).count();
        let counts = [
            (Status::NotChecked, "not checked"),
            (Status::Skipped, "skipped"),
            (Status::Broken, "broken"),
            (Status::Held, "held"),
        ];
        let counts = counts.into_iter().filter(|(status, _)| {
            *status >= Status::Held && *status != Status::Skipped || count(*status) > 0
        });
        let counts: Vec<_> =
            counts.map(|(status, word)| format!("{} {word}", count(status))).collect();
        let (heading, style) = match lines.is_empty() {
            true => (String::new(), GOOD),
            false => (paint(NOTE.bold(), "Not checked:") + "\n", NOTE),
        };
        let style = if count(Status::Broken) > 0 { BAD } else { style };
        let total = format!("{}, in {}.", counts.join(", "), plural(self.requests, "request"));
        format!("{heading}{lines}{}\n", paint(style.bold(), total))
    }

    pub fn junit(&self) -> String {
        let entries = self.laws.iter().map(|row| junit::Entry {
            suite: "samekey.probe".to_owned(),
            name: row.law.to_owned(),
            failure: (row.status == Status::Broken).then(|| row.sentence.to_owned()),
            detail: uncoloured(&detail(row, 0)),
        });
        junit::xml_skipping(TITLE, entries.chain(self.error.as_deref().map(no_verdict)), |entry| {
            self.that_are(Status::NotChecked)
                .chain(self.that_are(Status::Skipped))
                .any(|row| row.law == entry.name)
        })
    }
}

/// For a probe that could not start.
pub fn junit_of_error(error: &str) -> String {
    junit::xml(TITLE, [no_verdict(error)])
}

fn no_verdict(error: &str) -> junit::Entry {
    junit::Entry {
        suite: "samekey.probe".to_owned(),
        name: "reaches a verdict".to_owned(),
        failure: Some(error.lines().take(1).collect()),
        detail: error.to_owned(),
    }
}
