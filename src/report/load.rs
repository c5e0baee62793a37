//! The summary of a load.

use super::terminal::{BOLD, NOTE, paint, prose};
use crate::load::Summary;

pub fn text(summary: &Summary, is_dry_run: bool) -> String {
    let Summary { read, inserted, updated, duplicates, rejected, total, differing, .. } = summary;
    let counts = [
        ("read", read),
        ("inserted", inserted),
        ("updated", updated),
        ("duplicates", duplicates),
        ("rejected", rejected),
    ];
    let mut out: String =
        counts.iter().map(|(name, count)| format!("{name:<10}{count:>11}\n")).collect();
    out += &format!("{}\n", paint(BOLD, format!("{:<10}{total:>11}", "total")));
    if *differing > 0 {
        let columns: Vec<_> = summary
            .differing_columns
            .iter()
            .map(|(name, count)| format!("{name} ({count})"))
            .collect();
        let copies = if *differing == 1 { "copy differs" } else { "copies differ" };
        out += &prose(
            0,
            NOTE,
            &format!(
                "{differing} {copies} from the first copy of the same fact, in {}.",
                columns.join(", ")
            ),
        );
    }
    out.extend(is_dry_run.then(|| prose(0, NOTE, "This was a dry run: nothing was written.")));
    out
}
