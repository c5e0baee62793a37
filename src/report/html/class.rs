//! A class on one page.

use maud::{Markup, html};

use super::{evidence, plain, timeline};
use crate::course::class::{Class, Row};
use crate::course::rubric::Show;
use crate::engine::marks::StepGrade;
use crate::engine::points::Points;
use crate::jobs::grade::{Grade, Status};
use crate::report::class::Broken;
use crate::report::finding::points;
use crate::report::grade::{leniency, untried, why_blocked};
use crate::report::plural;
use crate::report::terminal::uncoloured;

const MISUNDERSTANDINGS: usize = 3;

pub fn page(class: &Class) -> String {
    let (broken, parts) = (class.most_broken(), class.part_names());
    let mut costly = Vec::from_iter(broken.iter().filter(|law| law.cost > Points::default()));
    costly.sort_by_key(|law| std::cmp::Reverse(law.cost));
    let body = html! {
        @for line in class.held_notice() { p.bad { (plain(&line)) } }
        p.lead { (class.summary()) }
        @if let Some(guards) = class.guards() { p.note { (guards) } }
        h2 { "What cost the class most" }
        @if costly.is_empty() { p { "No law was broken." } }
        div.cards { @for law in costly.iter().take(MISUNDERSTANDINGS) { (misunderstanding(law)) } }
        h2 { "Submissions to look at" }
        (concerns(class))
        h2 { "Scores" }
        (distribution(class))
        @if !broken.is_empty() { h2 { "The laws that the class broke most" } }
        table.laws {
            @for Broken { finding, students, .. } in broken.iter().take(12) {
                tr {
                    td.number { (students) }
                    td.track { div style=(format!("width:{}%", 100 * students / broken[0].students)) {} }
                    td { code.law { (finding.evidence.law) } }
                    td { (finding.evidence.sentence) }
                }
            }
        }
        h2 { "Students" }
        p {
            input #filter type="search" aria-label="Filter the students" placeholder="Filter by name, id, status or law";
            " " small #shown aria-live="polite" {}
        }
        div.scroll { table #students {
            thead { tr {
                @for name in ["Student", "Status"] { th scope="col" { button { (name) } } }
                th.number scope="col" { button { "Late" } }
                @for name in &parts { th.number.part scope="col" { button { (plain(name)) } } }
                th.number scope="col" { button { "Score" } }
            } }
            @for (index, row) in class.submissions.iter().enumerate() { (student(index, row, &parts)) }
        } }
    };
    super::page_with_script(&class.title, body, Some(include_str!("class.js")))
}

fn misunderstanding(Broken { finding, students, cost }: &Broken) -> Markup {
    let evidence = &finding.evidence;
    html! {
        section {
            p.dim { b { (points(*cost)) } " lost by " (plural(*students, "student")) " · " code.law { (evidence.law) } }
            h3 { (evidence.sentence) }
            @if let Some(harm) = &finding.harm { p { (plain(harm)) } }
            dl {
                dt { "example" } dd { pre { (plain(finding.snippet.as_ref().unwrap_or(&evidence.input))) } }
                dt { "expected" } dd { pre.good { (plain(&evidence.expected)) } }
                dt { "got" } dd { pre.bad { (plain(&evidence.observed)) } }
            }
            @if let Some(story) = &evidence.timeline { (timeline(story)) }
        }
    }
}

fn concerns(class: &Class) -> Markup {
    let rows =
        class.submissions.iter().enumerate().map(|(index, row)| (index, row, row.concerns()));
    let rows = Vec::from_iter(rows.filter(|(.., concerns)| !concerns.is_empty()));
    html! {
        @if rows.is_empty() { p { "None needs a person's eye." } }
        ul.concerns {
            @for (index, row, concerns) in rows {
                li { a href=(format!("#s{index}")) { (plain(&row.name)) } ": " (plain(&concerns.join(" "))) }
            }
        }
    }
}

fn distribution(class: &Class) -> Markup {
    let mut counts = [0; 11];
    class.marked().for_each(|grade| counts[(grade.percent().min(100.0) / 10.0) as usize] += 1);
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

fn student(index: usize, row: &Row, names: &[&str]) -> Markup {
    let (Row { grade, standing, .. }, parts) = (row, row.grade.parts());
    let laws = grade.findings().map(|finding| finding.evidence.law);
    let find =
        Vec::from_iter([&*row.id, &standing.student_id, &standing.email].into_iter().chain(laws));
    html! {
        tbody id=(format!("s{index}")) data-find=(plain(&find.join(" "))) {
            tr {
                th scope="row" { details { summary { (plain(&row.name)) " " small { (plain(&row.platform_id)) } } } }
                td.note {
                    @if grade.status != Status::Graded { (grade.status.name()) }
                    @else if !row.notes().is_empty() { "see note" }
                }
                td.number data-value=[standing.late.map(|late| late.seconds.unwrap_or(0))] {
                    @if let Some(late) = standing.late { (late) }
                }
                @for name in names {
                    @match parts.iter().find(|part| part.name == *name).filter(|_| grade.status.is_a_mark()) {
                        Some(part) => td.number.part.good[part.has_passed].bad[!part.has_passed] { (part.score) },
                        None => td {},
                    }
                }
                td.number data-value=(row.mark()) {
                    @if row.has_mark() { b { (grade.score) } " / " (grade.max_score) } @else { span.dim { "no mark" } }
                }
            }
            tr.detail { td colspan=(names.len() + 4) { (detail(row)) } }
        }
    }
}

fn detail(row: &Row) -> Markup {
    let grade = &row.grade;
    html! {
        @if let Some(file) = &grade.file { p { code { (plain(file)) } } }
        @if let Some(cause) = &grade.cause { pre.bad { (plain(cause)) } }
        @for note in row.notes() { p.note { (plain(&note)) } }
        @for step in &grade.steps { (findings(grade, step)) }
        @if let Some(tests) = &grade.tests {
            h3 { "Their tests: " (tests.score) " / " (tests.max_score) }
            p { (plain(&tests.summary())) " " @for mutant in tests.survivors() { code.law { (plain(&mutant.id)) } " " } }
            @for own in &tests.fail_on_own_answer { p.dim { (plain(&own.test)) " fails on their own answer: " (plain(&own.reason)) } }
            @for aside in &tests.set_aside { p.dim { (plain(&aside.test)) ": " (plain(&aside.reason)) } }
        }
        @for check in grade.checks.iter().filter(|check| !check.has_passed()) {
            pre { (plain(&uncoloured(&check.detail(Show::Witness)))) }
        }
        @for written in &grade.written_answers {
            h3 { (plain(&written.question)) " " small { "not marked" } }
            @if written.answer.is_empty() { p.dim { "No answer." } } @else { blockquote { (plain(&written.answer)) } }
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
