//! A class on one page.

use maud::{Markup, html};

use super::{evidence, plain};
use crate::engine::marks::StepGrade;
use crate::jobs::grade::{Grade, Status};
use crate::report::class::{Class, Row};
use crate::report::grade::{has_passed, leniency, untried, why_blocked};

pub fn page(class: &Class) -> String {
    let broken = class.most_broken();
    let body = html! {
        p.lead { (class.summary()) }
        @if let Some(guards) = class.guards() { p.note { (guards) } }
        h2 { "Scores" }
        (distribution(class))
        h2 { "The laws that the class broke most" }
        @if broken.is_empty() { p { "None was broken." } }
        table.laws {
            @for (finding, count) in broken.iter().take(12) {
                tr {
                    td.number { (count) }
                    td.track { div style=(format!("width:{}%", 100 * count / broken[0].1)) {} }
                    td { code.law { (finding.evidence.law) } }
                    td { (finding.evidence.sentence) }
                }
            }
        }
        h2 { "Students" }
        @for row in &class.submissions { (student(row)) }
    };
    super::page(&class.title, body)
}

fn distribution(class: &Class) -> Markup {
    let mut counts = [0; 11];
    class.marked().for_each(|grade| counts[(grade.percent() / 10.0) as usize] += 1);
    let most = counts.into_iter().max().unwrap_or(0).max(1);
    html! {
        div.histogram {
            @for (tenth, count) in counts.into_iter().enumerate() {
                div {
                    span { (count) }
                    div.bar style=(format!("height:{}px", 140 * count / most)) {}
                    small { @if tenth == 10 { "100%" } @else { (10 * tenth) "–" (10 * tenth + 9) } }
                }
            }
        }
    }
}

fn student(row: &Row) -> Markup {
    let grade = &row.grade;
    html! {
        details {
            summary {
                span.name { (plain(&row.name)) " " small { (plain(&row.platform_id)) } }
                @if grade.status != Status::Graded { span.note { (grade.status.name()) } }
                @else if !row.notes().is_empty() { span.note { "see note" } }
                span.cells {
                    @for step in &grade.steps {
                        span.good[has_passed(step)].bad[!has_passed(step)] title=(format!("{}: {} / {}", step.function, step.score, step.max_score)) { (row.mark(step.score)) }
                    }
                    @if let Some(tests) = &grade.tests {
                        span.good[tests.score == tests.max_score].bad[tests.score < tests.max_score] title="their tests" { (tests.score) }
                    }
                }
                b.number { (row.mark(grade.score)) " / " (grade.max_score) }
            }
            @if let Some(file) = &grade.file { p { code { (plain(file)) } } }
            @if let Some(cause) = &grade.cause { pre.bad { (plain(cause)) } }
            @for note in row.notes() { p.note { (plain(&note)) } }
            @for step in &grade.steps { (findings(grade, step)) }
            @if let Some(tests) = &grade.tests {
                h3 { "Their tests: " (tests.score) " / " (tests.max_score) }
                p { (plain(&tests.summary())) " " @for mutant in tests.survivors() { code.law { (plain(&mutant.id)) } " " } }
                @for aside in &tests.set_aside { p.dim { (plain(&aside.test)) ": " (plain(&aside.reason)) } }
            }
            @for written in &grade.written_answers {
                h3 { (plain(&written.question)) " " small { "not marked" } }
                @if written.answer.is_empty() { p.dim { "No answer." } } @else { blockquote { (plain(&written.answer)) } }
            }
        }
    }
}

fn findings(grade: &Grade, step: &StepGrade) -> Markup {
    html! {
        @if step.blocked_by.is_some() || !step.findings.is_empty() || !step.notes.is_empty() {
            h3 { "Step " (step.step) ", " (step.function) ": " (step.score) " / " (step.max_score) }
            @if let Some(why_blocked) = why_blocked(grade, step) { p.note { (why_blocked) } }
            @for finding in &step.findings { (evidence(&finding.evidence, finding.at.as_deref())) }
            @for line in untried(step).into_iter().chain(step.notes.iter().map(leniency)) { p.dim { (line) } }
        }
    }
}
