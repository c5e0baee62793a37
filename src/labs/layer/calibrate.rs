//! Learns how a layer treats each request by itself, under a new key.
//!
//! A request that is rejected there proves nothing when it is refused under a used key.

use std::collections::{BTreeSet, HashSet};

use super::bodies::{self, Path};
use super::case::{Body, Event, Key, LONGEST_KEY, Manner, Request, Script, USUAL_KEY_LENGTH};
use super::endpoint::Stop;
use super::observation::{Counter, Reply, Seen};
use super::runner::Runner;
use super::setup::{Changed, Setup};
use super::single::{Tried, alone, must_succeed};
use super::{changes, charges};
use crate::engine::case::Subject;
use crate::value::data::Data;

/// How many changed bodies may show that effects are counted, if the sample does not.
const OTHER_SAMPLES: usize = 3;
const MORE_SAMPLES: usize = 2;

/// Sees that the sample succeeds and is counted once, and how quickly.
pub fn sample(runner: &mut Runner, setup: &Setup) -> Result<(), Stop> {
    let usual = runner.timing;
    (runner.timing.grace, runner.timing.booking_grace) = (usual.long_grace, usual.long_grace);
    let first =
        charges::watched(runner, setup, |runner| must_succeed(runner, &Request::default(), setup));
    runner.timing = usual;
    let (first, writes) = first?;
    if first.is_faulty {
        return Ok(());
    }
    charges::ensure_called(&runner.provider, false)?;
    charges::learn(runner, setup, &Request::default(), &writes)?;
    counted_once(runner, setup, &first)?;
    let second = must_succeed(runner, &Request::default(), setup)?;
    runner.latency = first.took.min(second.took);
    runner.warm_up = first.took - runner.latency;
    runner.timing.patience = usual.patience.max(runner.latency * 2);
    runner.timing.stuck_after = usual.stuck_after.max(runner.latency * 10);
    runner.terms.responses_differ = always_differ(runner, vec![first.reply, second.reply]);
    Ok(())
}

fn counted_once(runner: &mut Runner, setup: &Setup, first: &Tried) -> Result<(), Stop> {
    let (counter, mut seen) = (runner.terms.counter, first.seen.clone());
    // Changed bodies are tried too: a layer that ignores the key may replay the sample from an earlier run.
    for Changed { text, .. } in setup.bodies.changed.iter().take(OTHER_SAMPLES) {
        if counter != Counter::Nothing && seen.effects(counter) == 0 {
            seen = alone(runner, &with_body(text))?.seen;
        }
    }
    let counts = [
        (Counter::Provider, (counter == Counter::Provider).then(|| seen.effects(counter).min(1))),
        (Counter::Bookings, runner.counts.bookings.map(|_| seen.bookings())),
        (Counter::Runs, seen.runs()),
    ];
    let mut wrong = counts.into_iter().filter_map(|(counter, moved)| Some((counter, moved?)));
    wrong
        .find(|(_, moved)| *moved != 1)
        .map_or(Ok(()), |(counter, moved)| Err(Stop::Miscounted(counter, moved)))
}

/// Whether every run gives a different response. Requests overlap where they can, since responses that
/// hold only a coarse time would otherwise differ by luck.
fn always_differ(runner: &mut Runner, mut replies: Vec<Reply>) -> bool {
    let other = Event::plain(Request { key: Key::OtherEnding, ..Request::default() });
    let overlapping =
        Script(vec![Event::Send(Request::default(), Manner::Held), other, Event::Release]);
    let can_overlap = runner.terms.counter == Counter::Provider;
    let script = if can_overlap { overlapping } else { Script::of(Request::default()) };
    let has_twins = |replies: &[Reply]| {
        (1..replies.len()).any(|later| replies[later].repeats(&replies[later - 1]))
    };
    !has_twins(&replies)
        && (0..MORE_SAMPLES).all(|_| {
            let trace = runner.observe(&script);
            replies.extend(
                trace
                    .iter()
                    .flat_map(Seen::replies)
                    .map(|it| it.1.clone())
                    .filter(Reply::is_success),
            );
            !has_twins(&replies)
        })
}

/// Takes out of `setup` the bodies, operations and keys that the layer rejects.
pub fn variations(runner: &mut Runner, setup: &mut Setup) -> Result<(), Stop> {
    let sample = Request::default;
    let tenants = (1..setup.tenants).map(|tenant| Request { tenant: Some(tenant), ..sample() });
    let instances = (1..setup.instances).map(|instance| Request { instance, ..sample() });
    let operations = (1..setup.operations.len()).map(|operation| Request { operation, ..sample() });
    charges::of_each(runner, setup, tenants.chain(instances).chain(operations))?;
    if setup.tenants > 0 {
        tried(runner, Request { tenant: None, ..sample() })?;
    }
    for operation in 1..setup.operations.len() {
        let Tried { reply, is_faulty, .. } = tried(runner, Request { operation, ..sample() })?;
        setup.rejecting.extend((!reply.is_success() && !is_faulty).then_some(operation));
    }
    let mut runs = |request| Ok::<_, Stop>(tried(runner, request)?.has_run());
    setup.accepts_capitals = runs(Request { key: Key::InCapitals, ..sample() })?;
    let (mut longest, mut too_long, mut next) = (USUAL_KEY_LENGTH, LONGEST_KEY + 1, LONGEST_KEY);
    while longest + 1 < too_long {
        if runs(Request { key_length: next, ..sample() })? {
            longest = next
        } else {
            too_long = next
        }
        next = longest.midpoint(too_long);
    }
    setup.longest_key = longest;
    changed_bodies(runner, setup)
}

/// Also notes a request that succeeds with no effect.
fn tried(runner: &mut Runner, request: Request) -> Result<Tried, Stop> {
    let tried = alone(runner, &request)?;
    runner.uncounted.extend((tried.reply.is_success() && !tried.has_run()).then_some(request));
    Ok(tried)
}

fn with_body(text: &str) -> Request {
    Request { body: Body::Changed(text.to_owned()), ..Request::default() }
}

/// Every value in the charge and in the response, with the path to it.
type Shown = HashSet<(Path, Data)>;

/// Keeps the changed bodies that make another request.
///
/// A service may read `"5"` as 5, or drop a member that it does not know. Such a change is left out if
/// neither the charge nor the response shows it, although they do show other changes.
fn changed_bodies(runner: &mut Runner, setup: &mut Setup) -> Result<(), Stop> {
    let is_strict = runner.terms.profile.is_strict();
    let mut shown = |request: Request| {
        let mut tried = alone(runner, &request)?;
        // Another currency, say, may be charged by another call.
        if tried.reply.is_success() && !tried.has_run() {
            charges::of_each(runner, setup, [request.clone()])?;
            tried = self::tried(runner, request)?;
        }
        // With no effect of its own, only its response can tell it from the sample.
        let is_telling =
            tried.has_run() || (tried.reply.is_success() && runner.terms.responses_differ);
        let parameters = runner.provider.take_parameters().filter(|_| !setup.is_in_process);
        let whole = Data::List(vec![parameters.unwrap_or(Data::Null), tried.reply.meaning.clone()]);
        let values = bodies::sites(&whole).into_iter().filter(|(_, data)| !data.is_container());
        let values = values.map(|(path, data)| (path, data.clone()));
        Ok::<Option<Shown>, Stop>(is_telling.then(|| values.collect()))
    };
    let (before, mut valid) = (shown(Request::default())?.unwrap_or_default(), Vec::new());
    for change in &setup.bodies.changed {
        valid.extend(shown(with_body(&change.text))?.map(|shown| (change.clone(), shown)));
    }
    // What differs between two samples, such as an id or a time, shows nothing.
    let steady = &before & &shown(Request::default())?.unwrap_or_default();
    let is_shown = |own: &Shown| own.len() != before.len() || !own.is_superset(&steady);

    let members = BTreeSet::from_iter(setup.bodies.changed.iter().map(|it| it.member.clone()));
    let unchanged =
        changes::unchanged(&members, &Vec::from_iter(valid.iter().map(|it| &it.0.member)));
    setup.bodies.remark = changes::joined([unchanged, setup.bodies.remark.take()]);
    if !is_strict && valid.iter().any(|(_, own)| is_shown(own)) {
        valid.retain(|(change, own)| !change.kind.may_be_normalised() || is_shown(own));
    }
    // The first is the one that follows each kind of ending.
    valid
        .iter_mut()
        .for_each(|(it, _)| it.has_effect = !runner.uncounted.contains(&with_body(&it.text)));
    valid.sort_by_key(|(it, own)| (!it.has_effect, it.kind.may_be_normalised(), !is_shown(own)));
    setup.bodies.changed = valid.into_iter().map(|(change, _)| change).collect();
    Ok(())
}
