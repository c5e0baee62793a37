//! Pages that stand alone: nothing is fetched, and only our own script may run. `maud` escapes all that is put in them.

pub mod class;
pub mod matrix;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::terminal::inert;
use crate::engine::evidence::Evidence;
use crate::engine::timeline::Timeline;

fn page(title: &str, body: Markup) -> String {
    page_with_script(title, body, None)
}

fn page_with_script(title: &str, body: Markup, script: Option<&str>) -> String {
    let hash = script.map(|script| BASE64_STANDARD.encode(Sha256::digest(script)));
    let allowed = String::from_iter(hash.map(|hash| format!("; script-src 'sha256-{hash}'")));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content={ "default-src 'none'; style-src 'unsafe-inline'" (allowed) };
                title { (plain(title)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                main { h1 { (plain(title)) } (body) }
                @if let Some(script) = script { script type="module" { (PreEscaped(script)) } }
            }
        }
    };
    page.into_string() + "\n"
}

/// Text that cannot reverse what follows it.
fn plain(text: &str) -> String {
    text.lines().map(inert).collect::<Vec<_>>().join("\n")
}

fn evidence(evidence: &Evidence, at: Option<&str>) -> Markup {
    html! {
        p { code.law { (evidence.law) } " " (evidence.sentence) }
        dl {
            dt { "input" } dd { pre { (plain(&evidence.input)) } }
            dt { "expected" } dd { pre.good { (plain(&evidence.expected)) } }
            dt { "observed" } dd { pre.bad { (plain(&evidence.observed)) } }
            @if let Some(at) = at { dt { "raised at" } dd { pre { (plain(at)) } } }
        }
        @if let Some(story) = &evidence.timeline { (timeline(story)) }
    }
}

fn timeline(Timeline { columns, entries }: &Timeline) -> Markup {
    html! {
        table.timeline {
            tr { @for heading in columns { th scope="col" { (plain(heading)) } } }
            @for entry in entries {
                @let text = html! { code.bad[entry.is_wrong] { @if entry.is_wrong { "✗ " } (plain(&entry.text)) } };
                tr {
                    @if let Some(own) = entry.column {
                        @for column in 0..columns.len() { td { @if column == own { (text) } } }
                    } @else {
                        td.shared colspan=(columns.len()) { (text) }
                    }
                }
            }
        }
    }
}
