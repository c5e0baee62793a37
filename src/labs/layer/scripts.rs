//! The scripts that try each law. The first of each list is the one that the law cannot do without.

use proptest::collection::vec;
use proptest::prelude::*;

use super::case::Event::{HangUp, Kill, OtherKeys, Release, Restart, Wait};
use super::case::{Body, Event, Failure, Key, Manner, Request, Script, USUAL_KEY_LENGTH};
use super::setup::Setup;
use crate::engine::strategy::pick;

const COPIES: usize = 8;
const CHANGES_A_SCRIPT: usize = 32;

fn sample(manner: Manner) -> Event {
    Event::Send(Request::default(), manner)
}

fn send() -> Event {
    sample(Manner::Plain)
}

fn with_body(body: Body) -> Request {
    Request { body, ..Request::default() }
}

fn changed(setup: &Setup) -> impl Iterator<Item = Request> {
    setup.bodies.changed.iter().map(|(_, text)| with_body(Body::Changed(text.clone())))
}

fn one(events: impl Into<Vec<Event>>) -> Vec<Script> {
    vec![Script(events.into())]
}

/// After `events`, the client retries at once, and again once any lease has passed.
fn retried(setup: &Setup, events: &[Event]) -> Script {
    let later = if setup.has_lease { vec![Wait, send()] } else { vec![send()] };
    Script([events, &[send()], &later].concat())
}

/// The sample and `other` take turns under one key.
fn in_turn(other: Request) -> Script {
    let other = Event::plain(other);
    Script(vec![send(), other.clone(), send(), other])
}

fn in_flight(other: Request) -> Script {
    Script(vec![sample(Manner::Held), Event::plain(other), Release, send()])
}

pub fn resend(_: &Setup) -> Vec<Script> {
    one([send(), send(), send()])
}

pub fn reorder(setup: &Setup) -> Vec<Script> {
    let script = |text: &String| {
        Script(vec![send(), Event::plain(with_body(Body::Reordered(text.clone()))), send()])
    };
    setup.bodies.reordered.iter().map(script).collect()
}

pub fn conflict(setup: &Setup) -> Vec<Script> {
    changed(setup).take(1).map(in_turn).collect()
}

pub fn race(_: &Setup) -> Vec<Script> {
    one([sample(Manner::Copies(COPIES)), send()])
}

/// A busy answer must not free the key, so a second copy follows the first.
pub fn overlap(_: &Setup) -> Vec<Script> {
    one([sample(Manner::Held), send(), send(), Release, send()])
}

/// The effect outlasts a lease. In the second script a waiting copy may give up on the lock, and run.
pub fn slow(_: &Setup) -> Vec<Script> {
    [[Wait, send()], [send(), Wait]]
        .map(|between| Script([&[sample(Manner::Held)], &between[..], &[Release, send()]].concat()))
        .into()
}

pub fn late(_: &Setup) -> Vec<Script> {
    one([send(), Wait, send()])
}

pub fn hang_up(setup: &Setup) -> Vec<Script> {
    // If a layer lets every copy run, the first script blames that, and only the second shows the hang-up.
    vec![
        retried(setup, &[sample(Manner::Held), HangUp, send(), Release]),
        retried(setup, &[sample(Manner::Held), HangUp, Release]),
    ]
}

pub fn failure(setup: &Setup) -> Vec<Script> {
    let failures = if setup.failures.is_empty() { &[Failure::Handler] } else { setup.failures };
    failures.iter().map(|failure| retried(setup, &[sample(Manner::Fails(*failure))])).collect()
}

pub fn outage(setup: &Setup) -> Vec<Script> {
    vec![retried(setup, &[sample(Manner::Outage)])]
}

pub fn restart(_: &Setup) -> Vec<Script> {
    one([send(), Restart, send()])
}

pub fn kill(setup: &Setup) -> Vec<Script> {
    vec![retried(setup, &[sample(Manner::Held), Kill])]
}

pub fn old_key(setup: &Setup) -> Vec<Script> {
    one([send(), OtherKeys(setup.other_keys), send()])
}

pub fn tenants(setup: &Setup) -> Vec<Script> {
    let tenant = |tenant| Request { tenant: Some(tenant), ..Request::default() };
    let other_body = changed(setup).next().map(|other| Request { tenant: Some(1), ..other });
    let others = (1..setup.tenants.max(2)).map(tenant).chain(other_body);
    others.map(in_turn).chain([in_flight(tenant(1))]).collect()
}

pub fn stranger(_: &Setup) -> Vec<Script> {
    one([send(), Event::plain(Request { tenant: None, ..Request::default() }), send()])
}

pub fn operations(setup: &Setup) -> Vec<Script> {
    let others = (1..setup.operations.len().max(2)).filter(|it| !setup.rejecting.contains(it));
    others.map(|operation| in_turn(Request { operation, ..Request::default() })).collect()
}

pub fn bodies(setup: &Setup) -> Vec<Script> {
    let others: Vec<_> = changed(setup).map(Event::plain).collect();
    others.chunks(CHANGES_A_SCRIPT).map(|others| Script([&[send()], others].concat())).collect()
}

pub fn bodies_in_flight(setup: &Setup) -> Vec<Script> {
    changed(setup).take(1).map(in_flight).collect()
}

pub fn keys(setup: &Setup) -> Vec<Script> {
    let pair = |(key, key_length)| {
        let first = Request { key_length, ..Request::default() };
        Script([first.clone(), Request { key, ..first }].map(Event::plain).into())
    };
    let endings = [USUAL_KEY_LENGTH, setup.longest_key].map(|length| (Key::OtherEnding, length));
    let capitals = setup.accepts_capitals.then_some((Key::InCapitals, USUAL_KEY_LENGTH));
    endings.into_iter().chain(capitals).map(pair).collect()
}

/// One of `scripts`, with more resends and another tenant's requests after its first event.
pub fn varied(scripts: Vec<Script>, setup: &Setup) -> BoxedStrategy<Script> {
    let tenants = (0..setup.tenants.clamp(1, 2)).map(Some);
    let extra = pick(tenants.map(|tenant| Event::plain(Request { tenant, ..Request::default() })));
    let insert = |(mut script, extra): (Script, Vec<Event>)| {
        script.0.splice(1..1, extra);
        script
    };
    (pick(scripts), vec(extra, 0..=2)).prop_map(insert).boxed()
}
