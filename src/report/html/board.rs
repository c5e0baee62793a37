//! A kill matrix on one page.

use maud::{Markup, html};

use super::{evidence, plain};
use crate::report::board::{Board, Card, Cell, Verdict};

pub fn page(board: &Board) -> String {
    // A law that killed nothing here would only widen the picture; a test that did not is news.
    let is_wide = board.killers.len() > 40;
    let is_shown = |column: &usize| {
        !is_wide || board.cards.iter().any(|card| card.cells[*column] != Cell::Blank)
    };
    let columns: Vec<usize> = (0..board.killers.len()).filter(is_shown).collect();
    let body = html! {
        p.lead { (plain(&board.summary)) }
        @for remark in &board.remarks { p.note { (plain(remark)) } }
        @if !board.cards.is_empty() {
            div.scroll { table.matrix {
                tr { td colspan="2" {} @for column in &columns { th scope="col" title=(plain(&board.killers[*column])) { span { (short(&board.killers[*column])) } } } }
                @for (index, card) in board.cards.iter().enumerate() {
                    tr {
                        th scope="row" { a href=(format!("#m{index}")) { (plain(&card.id)) } }
                        td { (status(card)) }
                        @for column in &columns {
                            @match card.cells[*column] {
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
                @if columns.len() < board.killers.len() { " " (board.killers.len() - columns.len()) " empty columns are left out." }
            }
            h2 { "Mutants" }
            @for (index, card) in board.cards.iter().enumerate() { (detail(index, card)) }
        }
    };
    super::page(&board.title, body)
}

fn short(name: &str) -> String {
    plain(name.rsplit("::").next().unwrap_or(name))
}

fn status(card: &Card) -> Markup {
    html! { span.status.good[card.verdict == Verdict::Killed].bad[card.is_open()] { (card.status) } }
}

fn detail(index: usize, card: &Card) -> Markup {
    html! {
        details open[card.is_open()] {
            summary { span.name { code { (plain(&card.id)) } } (status(card)) }
            p id=(format!("m{index}")) { (plain(&card.summary)) }
            @let [removed, added] = card.edit.changes();
            pre.good { @for line in removed { "- " (plain(line)) "\n" } }
            pre.bad { @for line in added { "+ " (plain(line)) "\n" } }
            @if let Some(found) = &card.evidence { (evidence(found, None)) }
            @if let Some(test) = &card.test { pre { (plain(test)) } }
        }
    }
}
