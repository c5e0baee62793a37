//! A summary for a CI job.

use super::{KillMatrix, MutantRow};
use crate::report::markdown::{fenced, text};

const MOST_KILLERS: usize = 3;

pub fn summary(matrix: &KillMatrix) -> String {
    let mut out = format!("## {}\n\n**{}**\n", text(&matrix.title), text(&matrix.summary));
    out.extend(matrix.remarks.first().map(|_| "\n"));
    out.extend(matrix.remarks.iter().map(|remark| format!("- {}\n", text(remark))));
    // What a reader can act on comes first, and a test that serves several mutants is shown once.
    let mut rows =
        Vec::from_iter(matrix.rows.iter().filter(|row| row.is_open() || row.test.is_some()));
    rows.sort_by_key(|row| (row.test.is_none(), !row.is_open()));
    for (index, row) in rows.iter().enumerate() {
        out += &detail(
            row,
            rows[..index].iter().find(|first| row.test.is_some() && first.test == row.test),
        );
    }
    if !matrix.rows.is_empty() {
        out += "\n| | mutant | status | killed by |\n| --- | --- | --- | --- |\n";
    }
    for row in &matrix.rows {
        let killers: Vec<_> = matrix.killers_of(row).map(text).collect();
        let more = killers
            .get(MOST_KILLERS..)
            .filter(|rest| !rest.is_empty())
            .map_or_else(String::new, |rest| format!(" and {} more", rest.len()));
        let (mark, some) = (
            if row.is_open() { "✗" } else { "✓" },
            killers[..killers.len().min(MOST_KILLERS)].join(", "),
        );
        out += &format!("| {mark} | {} | {} | {some}{more} |\n", text(&row.id), row.status);
    }
    out
}

/// `first` is an earlier row that has the same test.
fn detail(row: &MutantRow, first: Option<&&MutantRow>) -> String {
    let blocks = [
        Some(fenced("diff", &row.edit.diff())),
        row.evidence.as_ref().map(|evidence| fenced("text", &evidence.plain())),
        first
            .map(|first| format!("\nThe test for {} catches it too.\n", text(&first.id)))
            .or(row.test.as_ref().map(|test| fenced("", test))),
    ];
    format!(
        "\n### {}: {}\n\n{}\n{}",
        text(&row.id),
        row.status,
        text(&row.summary),
        blocks.into_iter().flatten().collect::<String>()
    )
}
