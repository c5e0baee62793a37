//! One lost mark, as the student reads it.

use anstyle::Style;

use super::terminal::{BOLD, CODE, DIM, GOOD, NOTE, block, clipped, field, prose, timeline};
use crate::course::rubric::Show;
use crate::engine::finding::Finding;
use crate::engine::points::Points;

const INDENT: usize = 4;

pub fn text(function: &str, finding: &Finding, show: Show) -> String {
    let Finding { evidence, cost, .. } = finding;
    let place = finding.at.as_ref().or(finding.defined_at.as_ref());
    let place = place.map_or_else(String::new, |place| format!(" ({place})"));
    let price = match *cost == Points::default() {
        true => "costs nothing more".to_owned(),
        false => format!("costs {}", points(*cost)),
    };
    let line = |label, text: &Option<String>| {
        text.iter().map(|text| field(INDENT, label, Style::new(), text)).collect()
    };
    let parts: [(Show, String); 5] = [
        (Show::Law, prose(0, BOLD, &format!("{function}{place}: {price}"))),
        (
            Show::Law,
            field(
                INDENT,
                "rule      ",
                Style::new(),
                &format!("{} [{}]", evidence.sentence, evidence.law),
            ),
        ),
        (Show::Law, line("or else   ", &finding.harm)),
        (Show::Witness, example(finding)),
        (Show::Hint, line("hint      ", &finding.hint)),
    ];
    parts.into_iter().filter(|(least, _)| show >= *least).map(|(_, text)| text).collect()
}

pub fn points(points: Points) -> String {
    format!("{points} point{}", if points == Points::from(1.0) { "" } else { "s" })
}

fn example(finding: &Finding) -> String {
    const LABEL: &str = "example   ";
    let code = finding.snippet.as_ref().unwrap_or(&finding.evidence.input);
    let code = clipped(block(INDENT + LABEL.len(), CODE, code));
    let labelled = field(INDENT, LABEL, CODE, "").replace('\n', "") + code.trim_start_matches(' ');
    let replaced = (!finding.replaced.is_empty()).then(|| {
        format!(
            "This ran with correct versions of: {}. Fix yours first, to see the same result.",
            finding.replaced.join(", ")
        )
    });
    let flaky =
        (!finding.repeats).then(|| "This happened once, and not when it was run again.".to_owned());
    let remarks =
        replaced.into_iter().chain(flaky).map(|text| field(INDENT, "note      ", DIM, &text));
    labelled
        + &String::from_iter(finding.evidence.timeline.iter().map(|story| timeline(INDENT, story)))
        + &field(INDENT, "expected  ", GOOD, &finding.evidence.expected)
        + &field(INDENT, "got       ", NOTE, &finding.evidence.observed)
        + &remarks.collect::<String>()
}
