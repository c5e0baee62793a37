//! A kill matrix on one page.

use maud::{Markup, html};

use super::{evidence, plain};
use crate::report::matrix::{Cell, KillMatrix, MutantRow, Verdict};

pub fn page(matrix: &KillMatrix) -> String {
    // A law that killed nothing here would only widen the picture; a test that did not is news.
    let is_wide = matrix.killers.len() > 40;
    let is_shown = |column: &usize| {
        !is_wide || matrix.rows.iter().any(|row| row.cells[*column] != Cell::Blank)
    };
    let columns: Vec<usize> = (0..matrix.killers.len()).filter(is_shown).collect();
    let body = html! {
        p.lead { (plain(&matrix.summary)) }
        @for remark in &matrix.remarks { p.note { (plain(remark)) } }
        @if !matrix.rows.is_empty() {
            div.scroll { table.matrix {
                tr { td colspan="2" {} @for column in &columns { th scope="col" title=(plain(&matrix.killers[*column])) { span { (short(&matrix.killers[*column])) } } } }
                @for (index, row) in matrix.rows.iter().enumerate() {
                    tr {
                        th scope="row" { a href=(format!("#m{index}")) { (plain(&row.id)) } }
                        td { (status(row)) }
                        @for column in &columns {
                            @match row.cells[*column] {
                                Cell::Blank => td.cell {},
                                Cell::Kill => td.cell.kill { "●" },
                                Cell::Doubt => td.cell.doubt { "?" },
                            }
                        }
                    }
                }
            } }
            p.dim {
                "● fails on the mutant. ? hangs, crashes or wavers, which is no kill."
                @if columns.len() < matrix.killers.len() { " " (matrix.killers.len() - columns.len()) " empty columns are left out." }
            }
            h2 { "Mutants" }
            @for (index, row) in matrix.rows.iter().enumerate() { (detail(index, row)) }
        }
    };
    super::page(&matrix.title, body)
}

fn short(name: &str) -> String {
    plain(name.rsplit("::").next().unwrap_or(name))
}

fn status(row: &MutantRow) -> Markup {
    html! { span.status.good[row.verdict == Verdict::Killed].bad[row.is_open()] { (row.status) } }
}

fn detail(index: usize, row: &MutantRow) -> Markup {
    html! {
        details open[row.is_open()] {
            summary { span.name { code { (plain(&row.id)) } } (status(row)) }
            p id=(format!("m{index}")) { (plain(&row.summary)) }
            @let [removed, added] = row.edit.changes();
            pre.good { @for line in removed { "- " (plain(line)) "\n" } }
            pre.bad { @for line in added { "+ " (plain(line)) "\n" } }
            @if let Some(found) = &row.evidence { (evidence(found, None)) }
            @if let Some(test) = &row.test { pre { (plain(test)) } }
        }
    }
}
