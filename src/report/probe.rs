//! The result of a probe.

use anstyle::Style;
use serde::{Serialize, Serializer};

use super::terminal::{BAD, BOLD, CODE, DIM, GOOD, NOTE, block, field, paint, prose, uncoloured};
use super::{junit, markdown, plural};
use crate::jobs::probe::row::{Row, Status};
use crate::labs::layer::profile::Profile;

#[derive(Serialize)]
pub struct ProbeReport {
    pub seed: u64,
    pub profile: Profile,
    pub requests: usize,
    pub laws: Vec<Row>,
    /// What the probe has assumed.
    pub notes: Vec<String>,
    /// Why there is no verdict.
    #[serde(serialize_with = "as_first_line")]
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

fn variables_in(report: &str) -> Option<&'static str> {
    let line = "$TENANT_n and $HEADER_n stand for what follows the colon in your nth --tenant and --header.";
    ["$TENANT_", "$HEADER_"].iter().any(|variable| report.contains(variable)).then_some(line)
}

/// The rest of an error may be what a command printed, which can hold any secret.
fn first_line(error: &str) -> &str {
    error.lines().next().unwrap_or_default()
}

fn as_first_line<S: Serializer>(error: &Option<String>, out: S) -> Result<S::Ok, S::Error> {
    error.as_deref().map(first_line).serialize(out)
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
        out.extend(variables_in(&out).map(|line| format!("\n{line}\n")));
        out + "\n" + &self.summary()
    }

    /// What was not checked comes first, so that it cannot be taken for a pass.
    fn summary(&self) -> String {
        let lines: String = self.left_out().iter().map(|line| field(2, "- ", NOTE, line)).collect();
        let (heading, style) = match lines.is_empty() {
            true => (String::new(), GOOD),
            false => (paint(NOTE.bold(), "Not checked:") + "\n", NOTE),
        };
        let style = if self.that_are(Status::Broken).next().is_some() { BAD } else { style };
        let notes: String = self.notes.iter().map(|note| prose(0, DIM, note)).collect();
        format!("{notes}{heading}{lines}{}\n", paint(style.bold(), self.total()))
    }

    /// A line for each reason that laws were not checked, or only in part.
    fn left_out(&self) -> Vec<String> {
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
        lines.chain(in_part).collect()
    }

    fn total(&self) -> String {
        let counts = [
            (Status::NotChecked, "not checked"),
            (Status::Skipped, "skipped"),
            (Status::Broken, "broken"),
            (Status::Held, "held"),
        ];
        let counts = counts.into_iter().filter_map(|(status, word)| {
            let count = self.that_are(status).count();
            (count > 0 || matches!(status, Status::Broken | Status::Held))
                .then(|| format!("{count} {word}"))
        });
        format!("{}, in {}.", Vec::from_iter(counts).join(", "), plural(self.requests, "request"))
    }

    pub fn markdown(&self) -> String {
        let mut out = match &self.error {
            Some(error) => markdown_of_error(error),
            None if self.that_are(Status::Broken).next().is_some() => {
                format!("## {TITLE}: failed\n\n")
            }
            None => format!("## {TITLE}: passed\n\n"),
        };
        for line in [self.total()].iter().chain(&self.notes) {
            out += &format!("{}\n\n", markdown::text(line));
        }
        for row in self.that_are(Status::Broken) {
            let detail = markdown::fenced("text", uncoloured(&detail(row, 0)).trim_end());
            out += &format!("### Broken: `{}`\n\n{}\n\n{detail}\n", row.law, row.sentence);
        }
        out.extend(variables_in(&out).map(|line| format!("{}\n\n", markdown::text(line))));
        let left_out: String =
            self.left_out().iter().map(|line| format!("- {}\n", markdown::text(line))).collect();
        out.extend((!left_out.is_empty()).then(|| format!("### Not checked\n\n{left_out}\n")));
        for (status, heading) in [(Status::Skipped, "Skipped"), (Status::Held, "Held")] {
            let laws = Vec::from_iter(self.that_are(status).map(|row| format!("`{}`", row.law)));
            out.extend(
                (!laws.is_empty()).then(|| format!("### {heading}\n\n{}\n\n", laws.join(", "))),
            );
        }
        out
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

pub fn markdown_of_error(error: &str) -> String {
    format!("## {TITLE}: no verdict\n\n{}\n", markdown::fenced("text", first_line(error)))
}

/// For a probe that could not start.
pub fn junit_of_error(error: &str) -> String {
    junit::xml(TITLE, [no_verdict(error)])
}

fn no_verdict(error: &str) -> junit::Entry {
    junit::Entry {
        suite: "samekey.probe".to_owned(),
        name: "reaches a verdict".to_owned(),
        failure: Some(first_line(error).to_owned()),
        detail: String::new(),
    }
}
