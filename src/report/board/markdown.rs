//! A summary for a CI job.

use super::{Board, Card};
use crate::report::terminal::inert;

const MOST_KILLERS: usize = 3;

pub fn summary(board: &Board) -> String {
    let mut out = format!("## {}\n\n**{}**\n", text(&board.title), text(&board.summary));
    out.extend(board.remarks.first().map(|_| "\n"));
    out.extend(board.remarks.iter().map(|remark| format!("- {}\n", text(remark))));
    for card in board.cards.iter().filter(|card| card.is_open()) {
        out += &detail(card);
    }
    if !board.cards.is_empty() {
        out += "\n| | mutant | status | killed by |\n| --- | --- | --- | --- |\n";
    }
    for card in &board.cards {
        let killers: Vec<_> = board.killers_of(card).map(text).collect();
        let more = killers
            .get(MOST_KILLERS..)
            .filter(|rest| !rest.is_empty())
            .map_or_else(String::new, |rest| format!(" and {} more", rest.len()));
        let (mark, some) = (
            if card.is_open() { "✗" } else { "✓" },
            killers[..killers.len().min(MOST_KILLERS)].join(", "),
        );
        out += &format!("| {mark} | {} | {} | {some}{more} |\n", text(&card.id), card.status);
    }
    out
}

fn detail(card: &Card) -> String {
    let blocks = [
        Some(fenced("diff", &card.edit.diff())),
        card.evidence.as_ref().map(|evidence| fenced("text", &evidence.plain())),
        card.test.as_ref().map(|test| fenced("", test)),
    ];
    format!(
        "\n### {}: {}\n\n{}\n{}",
        text(&card.id),
        card.status,
        text(&card.summary),
        blocks.into_iter().flatten().collect::<String>()
    )
}

/// Words that stay words: no markup, link, mention or cell border.
fn text(text: &str) -> String {
    let escaped = |next: char| {
        if r"\`*_[]<>|&~#@$!".contains(next) { format!("\\{next}") } else { next.to_string() }
    };
    inert(text).chars().map(escaped).collect::<String>().replace("://", "\\://")
}

fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|next| next != '`').map(str::len).max().unwrap_or(0);
    let (fence, lines) =
        ("`".repeat(longest.max(2) + 1), code.lines().map(inert).collect::<Vec<_>>());
    format!("\n{fence}{language}\n{}\n{fence}\n", lines.join("\n"))
}
