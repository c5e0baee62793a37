//! Learns which of a payment's calls to the provider is the charge, by watching plain requests.

use super::case::Request;
use super::endpoint::Stop;
use super::observation::Counter;
use super::provider::{Provider, ProviderCall};
use super::route::Route;
use super::runner::Runner;
use super::setup::Setup;
use super::single::{Tried, alone, must_succeed};

fn has_routes(setup: &Setup) -> bool {
    !setup.is_in_process && setup.counter == Counter::Provider
}

/// Gives the writes that the provider got, those that came after the reply too.
pub fn watched(
    runner: &mut Runner,
    setup: &Setup,
    send: impl FnOnce(&mut Runner) -> Result<Tried, Stop>,
) -> Result<(Tried, Vec<ProviderCall>), Stop> {
    if !has_routes(setup) {
        return Ok((send(runner)?, Vec::new()));
    }
    let provider = runner.provider.clone();
    let (tried, writes) = provider.watch(|| (send(runner), runner.timing.pause + runner.lag * 2));
    Ok((tried?, writes))
}

/// Sees that each of `requests` works, unless it differs from the sample in more than its tenant or
/// instance, and learns its charge.
pub fn of_each(
    runner: &mut Runner,
    setup: &Setup,
    requests: impl IntoIterator<Item = Request>,
) -> Result<(), Stop> {
    for request in requests {
        let must_work = request.tenant.is_some()
            && Request { tenant: Some(0), instance: 0, ..request.clone() } == Request::default();
        let send = |runner: &mut Runner| {
            if must_work { must_succeed(runner, &request, setup) } else { alone(runner, &request) }
        };
        let (_, writes) = watched(runner, setup, send)?;
        learn(runner, setup, &request, &writes)?;
    }
    Ok(())
}

/// If none of the `writes` that `request` has made is a known charge, takes the last write of its next payments for one.
/// A customer's first payment may make calls that no later one does.
pub fn learn(
    runner: &mut Runner,
    setup: &Setup,
    request: &Request,
    writes: &[ProviderCall],
) -> Result<(), Stop> {
    let provider = runner.provider.clone();
    let (known, is_first) = (provider.charges(), provider.charges().is_empty());
    let is_on = |route: &Route, write: &ProviderCall| route.covers(&provider.route(write));
    if writes.is_empty() || known.iter().any(|route| writes.iter().any(|write| is_on(route, write)))
    {
        return Ok(());
    }
    let mut writes_of = |request: &Request| {
        Ok::<_, Stop>(watched(runner, setup, |runner| alone(runner, request))?.1)
    };
    let (earlier, later) = (writes_of(request)?, writes_of(request)?);
    let (Some(before), Some(last)) = (earlier.last(), later.last()) else { return Ok(()) };
    let route = provider.route(last).widened_to(&provider.route(before));
    if later.iter().any(|write| is_on(&route, write) && write.difference(last).is_some()) {
        return Err(Stop::Failed(format!(
            "could not tell which call is the charge, because one payment makes two different calls to \
             {route}; send the other one to another path"
        )));
    }
    // A call that the sample makes beside its charge is no charge.
    if is_first || !writes_of(&Request::default())?.iter().any(|write| is_on(&route, write)) {
        provider.add_charge(route, 0);
    }
    Ok(())
}

/// Sees that `all` the charges that the user has named have been called, or else that one has.
pub fn ensure_called(provider: &Provider, all: bool) -> Result<(), Stop> {
    let (charges, seen) = (provider.charges(), provider.writes_seen());
    let mut unseen = charges.iter().filter(|charge| !seen.iter().any(|route| charge.covers(route)));
    let is_wrong = !seen.is_empty() && (all || unseen.clone().count() == charges.len());
    let Some(charge) = unseen.next().filter(|_| is_wrong) else { return Ok(()) };
    let calls = Vec::from_iter(seen.iter().map(ToString::to_string)).join(", ");
    Err(Stop::Failed(format!(
        "--charge names {charge}, which is none of the calls that a payment makes: {calls}"
    )))
}
