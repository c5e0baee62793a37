//! Colour and layout for text reports.

use anstyle::{AnsiColor, Style};

use crate::engine::evidence::Evidence;
use crate::engine::timeline::{Entry, Timeline};

pub const WIDTH: usize = 100;

/// JSON and a saved witness have the whole of a longer one.
const MOST_LINES: usize = 30;
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NOTE: Style = AnsiColor::Yellow.on_default();
pub const CODE: Style = AnsiColor::Cyan.on_default();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub fn paint(style: Style, text: impl AsRef<str>) -> String {
    format!("{style}{}{style:#}", inert(text.as_ref()))
}

pub fn uncoloured(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// Text that cannot move the cursor, start a line or reverse the ones around it.
pub fn inert(text: &str) -> String {
    let is_active = |next: char| {
        next.is_control() || matches!(next, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars()
        .flat_map(|next| if is_active(next) { next.escape_default().collect() } else { vec![next] })
        .collect()
}

/// `text` after `label`, folded to the width with its later lines aligned under its first.
pub fn field(indent: usize, label: &str, style: Style, text: &str) -> String {
    let margin = indent + label.chars().count();
    let text = inert(text);
    let options =
        textwrap::Options::new(WIDTH - margin).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let lines = textwrap::wrap(&text, options)
        .into_iter()
        .map(|line| paint(style, line))
        .collect::<Vec<_>>();
    format!("{:indent$}{}{}\n", "", paint(DIM, label), lines.join(&format!("\n{:margin$}", "")))
}

/// A paragraph.
pub fn prose(indent: usize, style: Style, text: &str) -> String {
    field(indent, "", style, text)
}

/// Lines of code, which are never folded.
pub fn block(indent: usize, style: Style, code: &str) -> String {
    let line = |line: &str| {
        if line.is_empty() {
            "\n".to_owned()
        } else {
            format!("{:indent$}{}\n", "", paint(style, line))
        }
    };
    code.lines().map(line).collect()
}

pub fn evidence(indent: usize, evidence: &Evidence) -> String {
    script(indent, "input     ", &evidence.input)
        + &String::from_iter(evidence.timeline.iter().map(|story| timeline(indent, story)))
        + &field(indent, "expected  ", GOOD, &evidence.expected)
        + &field(indent, "observed  ", NOTE, &evidence.observed)
}

/// A column for each actor. What they share runs across, and a mark shows where it went wrong.
pub fn timeline(indent: usize, Timeline { columns, entries }: &Timeline) -> String {
    const MARK: usize = 2;
    let room = WIDTH - indent - MARK;
    let width = room / columns.len().max(1);
    let headings: String = columns.iter().map(|heading| format!("{heading:width$}")).collect();
    let entry = |Entry { column, text, is_wrong }: &Entry| {
        let (margin, width) = column.map_or((0, room), |column| (column * width, width - 2));
        let style = if *is_wrong {
            BAD
        } else if column.is_some() {
            CODE
        } else {
            DIM
        };
        let text = if column.is_some() { inert(text) } else { format!("· {}", inert(text)) };
        let lines = textwrap::wrap(&text, textwrap::Options::new(width).subsequent_indent("  "));
        let line = |(index, line)| {
            let mark = if *is_wrong && index == 0 { paint(BAD, "✗ ") } else { "  ".to_owned() };
            format!("{:indent$}{mark}{:margin$}{}\n", "", "", paint(style, line))
        };
        lines.iter().enumerate().map(line).collect::<String>()
    };
    format!(
        "\n{:indent$}  {}\n{}\n",
        "",
        paint(BOLD, headings.trim_end()),
        String::from_iter(entries.iter().map(entry))
    )
}

/// A witness in one line, folded between its calls where that is enough.
pub fn script(indent: usize, label: &str, calls: &str) -> String {
    let room = WIDTH - indent - label.len();
    let mut lines: Vec<String> = Vec::new();
    for call in calls.split_inclusive("; ") {
        match lines.last_mut() {
            Some(line) if line.chars().count() + call.chars().count() <= room => *line += call,
            _ => lines.push(call.to_owned()),
        }
    }
    let blank = " ".repeat(label.len());
    let labels = [label].into_iter().chain(std::iter::repeat(blank.as_str()));
    labels.zip(lines).map(|(label, line)| field(indent, label, CODE, line.trim_end())).collect()
}

pub fn clipped(text: String) -> String {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    match lines.len().checked_sub(MOST_LINES) {
        Some(hidden @ 2..) => {
            let (start, end) = (&lines[..MOST_LINES / 2], &lines[MOST_LINES / 2 + hidden..]);
            format!("{}        … {hidden} more lines …\n{}", start.concat(), end.concat())
        }
        _ => text,
    }
}
