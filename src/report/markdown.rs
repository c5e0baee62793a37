//! Users' text in Markdown.

use super::terminal::inert;

/// Words that stay words: no markup, link, mention or cell border.
pub fn text(text: &str) -> String {
    let escaped = |next: char| {
        if r"\`*_[]<>|&~#@$!".contains(next) { format!("\\{next}") } else { next.to_string() }
    };
    inert(text).chars().map(escaped).collect::<String>().replace("://", "\\://")
}

pub fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|next| next != '`').map(str::len).max().unwrap_or(0);
    let (fence, lines) =
        ("`".repeat(longest.max(2) + 1), code.lines().map(inert).collect::<Vec<_>>());
    format!("\n{fence}{language}\n{}\n{fence}\n", lines.join("\n"))
}
