//! Scripts and what came of them, in words.

use super::case::{Body, Event, Failure, Key, Loss, Manner, Request, Script, USUAL_KEY_LENGTH};
use super::model::{Fault, Shown};
use super::observation::{Happening, Seen};
use super::setup::Setup;
use crate::engine::timeline::Timeline;

const LONGEST_BODY: usize = 160;

pub fn in_one_line(script: &Script) -> String {
    let words = |event: &Event| match event {
        Event::Send(request, manner) => {
            let verb = match manner {
                Manner::Plain => "send".to_owned(),
                Manner::Copies(count) => format!("send {count} copies at once"),
                Manner::Held => "send, and hold its effect".to_owned(),
                Manner::Outage => "send during an outage".to_owned(),
                Manner::Lost(Loss::Error) => "send, and get 500 after its effect".to_owned(),
                Manner::Lost(Loss::Dropped) => "send, and drop the answer to its effect".to_owned(),
                Manner::Fails(Failure::Handler) => "send, and fail".to_owned(),
                Manner::Fails(Failure::BeforeEffect) => "send, and fail early".to_owned(),
            };
            let operation = format!("operation {}", request.operation + 1);
            [verb].into_iter().chain(differences(request, &operation)).collect::<Vec<_>>().join(" ")
        }
        Event::Release => "release".to_owned(),
        Event::HangUp => "hang up".to_owned(),
        Event::Wait => "wait a lease".to_owned(),
        Event::Restart => "restart".to_owned(),
        Event::Kill => "kill".to_owned(),
        Event::OtherKeys(count) => format!("send {count} other keys"),
    };
    script.0.iter().map(words).collect::<Vec<_>>().join("; ")
}

/// How `request` differs from the sample.
fn differences(request: &Request, operation: &str) -> impl Iterator<Item = String> {
    let tenant = match request.tenant {
        Some(0) => None,
        Some(tenant) => Some(format!("as tenant {}", tenant + 1)),
        None => Some("with no credentials".to_owned()),
    };
    let key = match request.key {
        Key::Same if request.key_length == USUAL_KEY_LENGTH => None,
        Key::Same => Some(format!("with a key of {} characters", request.key_length)),
        Key::InCapitals => Some("with the key in capitals".to_owned()),
        Key::OtherEnding => Some("with the key's last character changed".to_owned()),
    };
    let body = match &request.body {
        Body::Sample => None,
        Body::Reordered(text) | Body::ChangedAndReordered(_, text) => {
            Some(format!("with the body rewritten as {}", clipped(text)))
        }
        Body::Changed(text) => Some(format!("with the body changed to {}", clipped(text))),
    };
    let instance = (request.instance > 0).then(|| format!("to instance {}", request.instance + 1));
    [tenant, (request.operation > 0).then(|| format!("to {operation}")), instance, key, body]
        .into_iter()
        .flatten()
}

pub fn timeline(script: &Script, trace: &[Seen], setup: &Setup) -> Timeline {
    let number = |send: usize| script.0[..=send].iter().filter_map(Event::request).count();
    let mut timeline = Timeline::default();
    for (index, (event, seen)) in script.0.iter().zip(trace).enumerate() {
        let mut add = |who, what: &str| timeline.add(who, what);
        match event {
            Event::Send(..) => add("client", &sending(script, index, number(index), setup)),
            Event::Release => add("provider", "answers the calls that it held"),
            Event::HangUp => add("client", "hangs up"),
            Event::Wait => add("clock", "moves on by more than a lease"),
            Event::Restart if setup.instances > 1 => add("service", "has instance 1 restarted"),
            Event::Kill if setup.instances > 1 => {
                add("service", "has instance 1 killed, and started again")
            }
            Event::Restart => add("service", "is restarted"),
            Event::Kill => add("service", "is killed, and started again"),
            Event::OtherKeys(count) => {
                add("client", &format!("sends {count} requests under other keys"))
            }
        }
        let holding = if script.is_holding(index + 1) { ", and holds its answer" } else { "" };
        for happening in &seen.happenings {
            match happening {
                Happening::Reply { to, reply } => {
                    add(
                        "service",
                        &format!(
                            "answers #{}: {}",
                            number(*to),
                            response(reply.status, &reply.body)
                        ),
                    );
                }
                Happening::Waiting => add("service", &format!("keeps #{} waiting", number(index))),
                Happening::Effect { id, .. } => {
                    add("provider", &format!("makes effect {id}{holding}"))
                }
                Happening::Retry => add("client", &format!("keeps retrying #{}", number(index))),
                Happening::Lost(Loss::Error) => add("provider", "answers 500 all the same"),
                Happening::Lost(Loss::Dropped) => {
                    add("provider", "drops the connection before it answers")
                }
                Happening::KeyReused(how) => {
                    add("provider", &format!("is sent a known key with {how}, and answers 400"))
                }
                Happening::Booked(moved) => {
                    add("service", &format!("has moved its count of effects by {moved}"))
                }
                Happening::Ran(1) => add("service", "has run the handler"),
                Happening::Ran(runs @ 2..) => {
                    add("service", &format!("has run the handler {runs} times"))
                }
                Happening::Repeat(id) => {
                    add(
                        "provider",
                        &format!("is sent the key of effect {id} again, and makes no new one"),
                    );
                }
                Happening::Refusal => add("provider", "refuses a call, and makes no effect"),
                Happening::Ran(_) | Happening::Unplayed => {}
            }
        }
    }
    timeline.with_repeats_counted()
}

fn sending(script: &Script, index: usize, number: usize, setup: &Setup) -> String {
    let request = script.request(index);
    let start = match index {
        0 => format!("{} under a new key", setup.operations[0]),
        _ => "the same request".to_owned(),
    };
    let is_repeat = index > 0 && request == script.request(0);
    let differences =
        differences(request, &setup.operations[request.operation]).filter(|_| !is_repeat);
    let manner = match script.0[index].manner() {
        Some(Manner::Copies(count)) if setup.instances > 1 => {
            Some(format!("in {count} copies at once, spread over the instances"))
        }
        Some(Manner::Copies(count)) => Some(format!("in {count} copies at once")),
        Some(Manner::Fails(Failure::Handler)) => Some("and the handler is made to fail".to_owned()),
        Some(Manner::Fails(Failure::BeforeEffect)) => {
            Some("and the handler is made to fail before its effect".to_owned())
        }
        _ => None,
    };
    let parts: Vec<_> = [start].into_iter().chain(differences).chain(manner).collect();
    format!("sends #{number}: {}", parts.join(", "))
}

/// What was expected and what was observed.
pub fn contrast(fault: &Fault, trace: &[Seen]) -> [String; 2] {
    let reply = |send: usize| {
        let happenings = trace.iter().flat_map(|seen| &seen.happenings);
        let last = happenings.filter_map(Happening::reply).rfind(|(to, _)| *to == send);
        last.map_or("no reply".to_owned(), |(_, reply)| response(reply.status, &reply.body))
    };

    let (expected, observed) = match fault {
        Fault::SecondEffect => ("one effect", "a second effect".to_owned()),
        Fault::SecondBooking => {
            ("one effect in the service's own count", "a second one".to_owned())
        }
        Fault::KeyReused => (
            "the same call under a known key",
            "another call, which the provider rejects".to_owned(),
        ),
        Fault::Panicked { send } => ("an answer", reply(*send)),
        Fault::Unexpected(unexpected) => {
            (&*unexpected.expected, with_runs(&trace[unexpected.index]))
        }
        Fault::NoEffect => ("an error, or one effect", "a 2xx, and no effect".to_owned()),
        Fault::NotRun { send } => {
            ("an effect of its own", format!("no effect, and {}", reply(*send)))
        }
        Fault::OthersResponse { .. } => {
            ("a response of its own", "the other request's response".to_owned())
        }
        Fault::TurnedAway { send } => ("an effect and a 2xx", reply(*send)),
        Fault::RefusedButRun { send } => {
            ("a refusal with no effect, or a 2xx", format!("an effect, and {}", reply(*send)))
        }
        Fault::NotReplayed { first, now } => return replays(first, now.as_deref()),
        Fault::Stuck => ("a success or a final error", reply(trace.len() - 1)),
    };
    [expected.to_owned(), observed]
}

fn with_runs(seen: &Seen) -> String {
    let replies = Vec::from_iter(seen.replies().map(|(_, it)| response(it.status, &it.body)));
    let runs = seen.runs().map(|runs| format!(" ({runs} run{})", if runs == 1 { "" } else { "s" }));
    replies.join("; ") + &runs.unwrap_or_default()
}

/// Shows a header only if the bodies do not already differ.
fn replays(first: &Shown, now: Option<&Shown>) -> [String; 2] {
    let whole = |reply: &Shown| response(reply.status, &reply.body);
    let Some(now) = now else { return [whole(first), "no reply".to_owned()] };
    let header = |name: &str, value: &Option<String>| {
        value.as_ref().map_or(format!("no {name}"), |value| format!("{name}: {value}"))
    };
    [first, now].map(|reply| match () {
        () if first.body != now.body || now.status / 100 != 2 => whole(reply),
        () if first.location != now.location => header("Location", &reply.location),
        () => header("Content-Type", &reply.content_type),
    })
}

pub fn response(status: u16, body: &str) -> String {
    match status {
        0 if body.is_empty() => "a dropped connection".to_owned(),
        0 => clipped(body),
        _ => format!("{status} {}", clipped(body)).trim_end().to_owned(),
    }
}

fn clipped(text: &str) -> String {
    let text = text.trim();
    format!("{text:.LONGEST_BODY$}{}", if text.chars().count() > LONGEST_BODY { "…" } else { "" })
}
