//! Learns how a layer treats each request by itself, under a new key.
//!
//! A request that is rejected there proves nothing when it is refused under a used key.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use super::bodies::{self, Path};
use super::case::{Body, Event, Key, LONGEST_KEY, Manner, Request, Script, USUAL_KEY_LENGTH};
use super::changes;
use super::endpoint::Stop;
use super::observation::{Counter, Happening, Reply, Seen};
use super::provider::ProviderCall;
use super::runner::Runner;
use super::setup::{Changed, Setup};
use super::wording::response;
use crate::engine::case::Subject;
use crate::value::data::Data;

/// How many changed bodies may show that effects are counted, if the sample does not.
const OTHER_SAMPLES: usize = 3;
const MORE_SAMPLES: usize = 2;

struct Tried {
    reply: Reply,
    seen: Seen,
    has_effect: bool,
    /// It breaks a law by itself. It is kept, so that the laws come to report that.
    is_faulty: bool,
    took: Duration,
}

fn alone(runner: &mut Runner, request: &Request) -> Result<Tried, Stop> {
    let began = Instant::now();
    let seen = runner.observe(&Script::of(request.clone())).remove(0);
    runner.stopped().cloned().map_or(Ok(()), Err)?;
    let reply = seen.replies().next().expect("the runner stops at none").1.clone();
    let has_effect = seen.effects(runner.terms.counter) > 0;
    let is_faulty = reply.is_panic || seen.has(|it| matches!(it, Happening::KeyReused(_)));
    Ok(Tried { reply, seen, has_effect, is_faulty, took: began.elapsed() })
}

fn must_succeed(runner: &mut Runner, request: &Request, setup: &Setup) -> Result<Tried, Stop> {
    let tried = alone(runner, request)?;
    let Reply { status, body, .. } = &tried.reply;
    let tenant = request.tenant.filter(|_| setup.tenants > 1);
    let mut whose = tenant.map_or(String::new(), |tenant| format!(" from tenant {}", tenant + 1));
    whose.extend((request.instance > 0).then(|| format!(" at instance {}", request.instance + 1)));
    let problem = match status {
        _ if tried.is_faulty => return Ok(tried),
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

/// Sees that the sample succeeds and is counted once, and how quickly.
pub fn sample(runner: &mut Runner, setup: &Setup) -> Result<(), Stop> {
    let usual = runner.timing;
    (runner.timing.grace, runner.timing.booking_grace) = (usual.long_grace, usual.long_grace);
    let first = watched(runner, setup, |runner| must_succeed(runner, &Request::default(), setup));
    runner.timing = usual;
    let (first, writes) = first?;
    if first.is_faulty {
        return Ok(());
    }
    let named = runner.provider.charges();
    let routes = Vec::from_iter(writes.iter().map(|write| runner.provider.route(write)));
    if named.is_empty() {
        learn_charge(runner, setup, &Request::default(), &[])?;
    } else if !routes.is_empty()
        && !named.iter().any(|it| routes.iter().any(|call| it.covers(call)))
    {
        let calls = Vec::from_iter(routes.iter().map(ToString::to_string)).join(", ");
        return Err(Stop::Failed(format!(
            "--charge names none of the calls that a payment makes: {calls}"
        )));
    }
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

/// Gives the writes that the provider got, those that came after the reply too.
fn watched(
    runner: &mut Runner,
    setup: &Setup,
    send: impl FnOnce(&mut Runner) -> Result<Tried, Stop>,
) -> Result<(Tried, Vec<ProviderCall>), Stop> {
    if setup.is_in_process || setup.counter != Counter::Provider {
        return Ok((send(runner)?, Vec::new()));
    }
    let provider = runner.provider.clone();
    let (tried, writes) = provider.watch(|| (send(runner), runner.timing.pause + runner.lag * 2));
    Ok((tried?, writes))
}

/// Takes the last write of `request` for a charge, unless it is one of the `others`. A customer's first
/// payment may make calls that no later one does, so the request must have been sent before.
fn learn_charge(
    runner: &mut Runner,
    setup: &Setup,
    request: &Request,
    others: &[ProviderCall],
) -> Result<(), Stop> {
    let provider = runner.provider.clone();
    let mut writes = || Ok::<_, Stop>(watched(runner, setup, |runner| alone(runner, request))?.1);
    if setup.is_in_process || setup.counter != Counter::Provider {
        return Ok(());
    }
    let (earlier, later) = (writes()?, writes()?);
    let (Some(before), Some(last)) = (earlier.last(), later.last()) else { return Ok(()) };
    let route = provider.route(last).widened_to(&provider.route(before));
    let is_on_route = |write: &ProviderCall| route.covers(&provider.route(write));
    if later.iter().any(|write| is_on_route(write) && write.difference(last).is_some()) {
        return Err(Stop::Failed(format!(
            "could not tell which call is the charge, because one payment makes two different calls to \
             {route}; send the other one to another path"
        )));
    }
    if !others.iter().any(is_on_route) {
        provider.add_charge(route, 0);
    }
    Ok(())
}

/// Sees that each tenant and instance works, and learns the charge of any request that makes none that is known.
pub fn other_charges(runner: &mut Runner, setup: &Setup) -> Result<(), Stop> {
    let (sample, provider) = (Request::default, runner.provider.clone());
    let is_charge = |write: &ProviderCall| {
        provider.charges().iter().any(|it| it.covers(&provider.route(write)))
    };
    let (_, mut others) = watched(runner, setup, |runner| alone(runner, &sample()))?;
    others.retain(|write| !is_charge(write));
    let tenants = (1..setup.tenants).map(|tenant| Request { tenant: Some(tenant), ..sample() });
    let instances = (1..setup.instances).map(|instance| Request { instance, ..sample() });
    let operations = (1..setup.operations.len()).map(|operation| Request { operation, ..sample() });
    for request in tenants.chain(instances).chain(operations) {
        let (_, writes) = watched(runner, setup, |runner| match request.operation {
            0 => must_succeed(runner, &request, setup),
            _ => alone(runner, &request),
        })?;
        if !writes.is_empty() && !writes.iter().any(is_charge) {
            learn_charge(runner, setup, &request, &others)?;
        }
    }
    Ok(())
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

impl Tried {
    fn has_run(&self) -> bool {
        let is_counted = self.seen.terms.counter != Counter::Nothing;
        self.is_faulty || (self.reply.is_success() && (self.has_effect || !is_counted))
    }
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
    let mut shown = |request| {
        let tried = tried(runner, request)?;
        let parameters = runner.provider.take_parameters().filter(|_| !setup.is_in_process);
        let whole = Data::List(vec![parameters.unwrap_or(Data::Null), tried.reply.meaning.clone()]);
        let values = bodies::sites(&whole).into_iter().filter(|(_, data)| !data.is_container());
        let values = values.map(|(path, data)| (path, data.clone()));
        Ok::<Option<Shown>, Stop>(tried.has_run().then(|| values.collect()))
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
    valid.sort_by_key(|(change, own)| (change.kind.may_be_normalised(), !is_shown(own)));
    setup.bodies.changed = valid.into_iter().map(|(change, _)| change).collect();
    Ok(())
}
