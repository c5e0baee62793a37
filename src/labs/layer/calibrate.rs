//! Learns how a layer treats each request by itself, under a new key.
//!
//! A request that is rejected there proves nothing when it is refused under a used key.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::bodies;
use super::case::{Body, Event, Key, LONGEST_KEY, Manner, Request, Script, USUAL_KEY_LENGTH};
use super::endpoint::Stop;
use super::observation::{Happening, Reply};
use super::runner::{Counter, Runner};
use super::setup::Setup;
use super::wording::response;
use crate::engine::case::Subject;

/// How many changed bodies may show that effects are counted, if the sample does not.
const OTHER_SAMPLES: usize = 3;
const MORE_SAMPLES: usize = 2;

struct Tried {
    reply: Reply,
    has_effect: bool,
    took: Duration,
}

fn alone(runner: &mut Runner, request: &Request) -> Result<Tried, Stop> {
    let began = Instant::now();
    let happenings = runner.observe(&Script::of(request.clone())).remove(0).happenings;
    runner.stopped().cloned().map_or(Ok(()), Err)?;
    let (_, reply) =
        happenings.iter().find_map(Happening::reply).expect("the runner stops at none");
    let has_effect = happenings.iter().any(Happening::is_effect);
    Ok(Tried { reply: reply.clone(), has_effect, took: began.elapsed() })
}

fn must_succeed(runner: &mut Runner, request: &Request, setup: &Setup) -> Result<Tried, Stop> {
    let tried = alone(runner, request)?;
    let Reply { status, body, .. } = &tried.reply;
    let tenant = request.tenant.filter(|_| setup.tenants > 1);
    let whose = tenant.map_or(String::new(), |tenant| format!(" from tenant {}", tenant + 1));
    let problem = match status {
        200..300 => return Ok(tried),
        300..=399 => "redirects, and the probe follows no redirect".to_owned(),
        401 => format!("refused the credentials{whose}"),
        429 => "limits the rate of requests".to_owned(),
        _ => format!("rejects the sample body{whose} under a fresh key"),
    };
    Err(Stop::Failed(format!("{} {problem}: {}", setup.operations[0], response(*status, body))))
}

/// Stops the runner if the sample no longer succeeds, as when a test account runs out of money.
pub fn check_health(runner: &mut Runner, setup: &Setup) {
    must_succeed(runner, &Request::default(), setup).map_or_else(|cause| runner.stop(cause), drop);
}

/// Sees that the sample succeeds and is counted, and how quickly.
pub fn sample(runner: &mut Runner, setup: &Setup) -> Result<(), Stop> {
    let usual = runner.timing;
    runner.timing.grace = usual.long_grace;
    let first = must_succeed(runner, &Request::default(), setup)?;
    runner.timing = usual;
    // Changed bodies are tried too: a layer that ignores the key may replay the sample from an earlier run.
    let mut is_counted = first.has_effect || runner.counter == Counter::Nothing;
    for (_, text) in setup.bodies.changed.iter().take(OTHER_SAMPLES) {
        let request = Request { body: Body::Changed(text.clone()), ..Request::default() };
        is_counted = is_counted || alone(runner, &request)?.has_effect;
    }
    if !is_counted {
        return Err(Stop::NothingCounted);
    }
    let second = must_succeed(runner, &Request::default(), setup)?;
    runner.latency = first.took.min(second.took);
    runner.warm_up = first.took - runner.latency;
    runner.timing.patience = usual.patience.max(runner.latency * 2);
    runner.timing.stuck_after = usual.stuck_after.max(runner.latency * 10);
    runner.responses_differ = always_differ(runner, vec![first.reply, second.reply]);
    Ok(())
}

/// Whether every run gives a different response. Requests overlap where they can, since responses that
/// hold only a coarse time would otherwise differ by luck.
fn always_differ(runner: &mut Runner, mut replies: Vec<Reply>) -> bool {
    let other = Event::plain(Request { key: Key::OtherEnding, ..Request::default() });
    let overlapping =
        Script(vec![Event::Send(Request::default(), Manner::Held), other, Event::Release]);
    let script = if runner.counter == Counter::Provider {
        overlapping
    } else {
        Script::of(Request::default())
    };
    let has_twins = |replies: &[Reply]| {
        (1..replies.len()).any(|later| replies[later].repeats(&replies[later - 1]))
    };
    if has_twins(&replies) {
        return false;
    }
    (0..MORE_SAMPLES).all(|_| {
        let happenings = runner.observe(&script).into_iter().flat_map(|seen| seen.happenings);
        replies.extend(
            happenings.filter_map(|it| Some(it.reply()?.1.clone())).filter(Reply::is_success),
        );
        !has_twins(&replies)
    })
}

/// Takes out of `setup` the bodies, operations and keys that the layer rejects.
pub fn variations(runner: &mut Runner, setup: &mut Setup) -> Result<(), Stop> {
    let sample = Request::default;
    for tenant in 1..setup.tenants {
        must_succeed(runner, &Request { tenant: Some(tenant), ..sample() }, setup)?;
    }
    let mut accepts = |request: Request| {
        let Tried { reply, has_effect, .. } = alone(runner, &request)?;
        runner.uncounted.extend((reply.is_success() && !has_effect).then_some(request));
        Ok::<_, Stop>((reply.is_success(), has_effect || runner.counter == Counter::Nothing))
    };
    if setup.tenants > 0 {
        accepts(Request { tenant: None, ..sample() })?;
    }
    for operation in 1..setup.operations.len() {
        let (succeeds, _) = accepts(Request { operation, ..sample() })?;
        setup.rejecting.extend((!succeeds).then_some(operation));
    }
    let mut runs = |request| accepts(request).map(|(succeeds, has_effect)| succeeds && has_effect);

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

    let (mut valid, mut members) = (Vec::new(), BTreeSet::new());
    for (member, text) in std::mem::take(&mut setup.bodies.changed) {
        members.insert(member.clone());
        if runs(Request { body: Body::Changed(text.clone()), ..sample() })? {
            valid.push((member, text));
        }
    }
    let unchanged =
        bodies::unchanged(&members, &valid.iter().map(|(member, _)| member).collect::<Vec<_>>());
    setup.bodies.remark = bodies::joined([unchanged, setup.bodies.remark.take()]);
    setup.bodies.changed = valid;
    Ok(())
}
