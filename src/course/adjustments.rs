//! An instructor's own corrections: a table of `id,points,reason`.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::sheet::{self, Sheet};

/// In place of the points, it waives the penalty for lateness.
const EXCUSE_LATE: &str = "excuse-late";
/// How the word begins that, in place of the points, lets one held mark stand.
pub const SETTLE: &str = "settle-";
const MOST_POINTS: f64 = 10_000.0;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// They are added to the score, and may be negative.
    pub points: f64,
    pub excuses_lateness: bool,
    /// The word that names the held mark, if it settles one.
    #[serde(default)]
    pub settling_word: Option<String>,
    pub reason: String,
}

pub struct Line {
    pub number: u64,
    pub id: String,
    pub adjustment: Adjustment,
}

pub fn read(text: &str) -> Result<Vec<Line>> {
    let has_columns =
        |sheet: &Sheet| sheet.column(&["id"]).and(sheet.column(&["points"])).is_some();
    let sheet =
        Sheet::find(text, has_columns).context("it must begin with the header id,points,reason")?;
    let mut lines = Vec::new();
    for (number, cells) in &sheet.rows {
        let [id, points, reason] =
            ["id", "points", "reason"].map(|name| sheet::text(cells, sheet.column(&[name])));
        // As in `s1,2,5,appeal`, which would otherwise give 2 points.
        ensure!(
            cells[sheet.header.len()..].concat().trim().is_empty(),
            "line {number} has more cells than the header; put a cell that has a comma in quotes"
        );
        // A copy of the gradebook may have points for only some of the class.
        if points.is_empty() && reason.is_empty() {
            continue;
        }
        let word = points.to_lowercase();
        let (excuses_lateness, settles) = (word == EXCUSE_LATE, word.starts_with(SETTLE));
        let value = if excuses_lateness || settles { Some(0.0) } else { sheet::number(&points) };
        let points = value.filter(|points| points.abs() <= MOST_POINTS).with_context(|| {
            format!("line {number}: expected points such as 2.5 or -1, or {EXCUSE_LATE}, or the word in the remark on a held mark, and found {points:?}")
        })?;
        let adjustment =
            Adjustment { points, excuses_lateness, settling_word: settles.then_some(word), reason };
        lines.push(Line { number: *number, id, adjustment });
    }
    Ok(lines)
}
