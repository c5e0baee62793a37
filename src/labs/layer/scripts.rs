//! Makes scripts from their parts: how an attempt ends, what comes next, when, and where.

use proptest::collection::vec;
use proptest::prelude::*;

use super::case::Event::{HangUp, Kill, OtherKeys, Release, Restart, Wait};
use super::case::{Body, Event, Failure, Key, Loss, Manner, Request, Script, USUAL_KEY_LENGTH};
use super::setup::{OTHER_KEYS, Setup};
use crate::engine::strategy::pick;

const COPIES: usize = 8;
const CHANGES_A_SCRIPT: usize = 32;

/// How an attempt ends.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    /// It is answered, held, refused, lost or failed.
    Sent(Manner),
    HungUp,
    Killed,
    /// It is answered, and then the layer is restarted.
    Restarted,
}

/// An attempt, and what comes next.
#[derive(Clone, Debug)]
struct Pairing {
    ending: Ending,
    next: Event,
    /// A lease passes first, with nothing sent in between.
    is_late: bool,
}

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
    setup.bodies.changed.iter().map(|change| with_body(Body::Changed(change.text.clone())))
}

fn tenant(number: usize, request: Request) -> Request {
    Request { tenant: Some(number), ..request }
}

fn pairings(setup: &Setup) -> Vec<Pairing> {
    let failures = if setup.failures.is_empty() { &[Failure::Handler] } else { setup.failures };
    let losses = [Loss::Dropped, Loss::Error].map(Manner::Lost);
    let manners = [Manner::Plain, Manner::Held, Manner::Outage].into_iter().chain(losses);
    let manners = manners.chain(failures.iter().copied().map(Manner::Fails));
    let endings =
        manners.map(Ending::Sent).chain([Ending::HungUp, Ending::Killed, Ending::Restarted]);

    let others = changed(setup).take(1).chain([tenant(1, Request::default())]);
    let requests: Vec<_> = [Request::default()].into_iter().chain(others).collect();
    let at = |instance| requests.iter().map(move |it| Request { instance, ..it.clone() });
    let plain = (0..setup.instances).flat_map(at).map(Event::plain);
    let nexts: Vec<_> = plain.chain([sample(Manner::Copies(COPIES))]).collect();

    let with_nexts = |ending| nexts.iter().map(move |next| (ending, next.clone()));
    let at_both_times = |(ending, next): (_, Event)| {
        [false, true].map(|is_late| Pairing { ending, next: next.clone(), is_late })
    };
    endings.flat_map(with_nexts).flat_map(at_both_times).collect()
}

impl Pairing {
    /// Nothing is held once they are over.
    fn events(&self) -> Vec<Event> {
        let held = sample(Manner::Held);
        let mut events = match self.ending {
            Ending::Sent(manner) => vec![sample(manner)],
            Ending::HungUp if self.is_late => vec![held, HangUp, Release],
            Ending::HungUp => vec![held, HangUp],
            Ending::Killed => vec![held, Kill],
            Ending::Restarted => vec![send(), Restart],
        };
        events.extend(self.is_late.then_some(Wait));
        events.push(self.next.clone());
        if Script(events.clone()).is_holding(events.len()) {
            // A busy answer must not free the key, so a second copy follows the first.
            events.extend((self.next == send() && !self.is_late).then(send));
            events.push(Release);
        }
        events
    }

    fn restarts(&self) -> bool {
        matches!(self.ending, Ending::Killed | Ending::Restarted)
    }
}

/// After the pairing each request is sent once more, to see what was kept of it.
fn followed_up(last: &Pairing, setup: &Setup) -> Script {
    let mut script = Script(last.events());
    // A layer need keep nothing for a caller that it does not know.
    let other = last
        .next
        .request()
        .filter(|next| next.tenant.is_some() && !next.is_same(&Request::default()));
    script.0.extend([send()].into_iter().chain(other.cloned().map(Event::plain)));
    if script.may_leave_a_claim() && setup.has_lease && !last.is_late {
        script.0.extend([Wait, send()]);
    }
    script
}

/// Every pairing, and every way in which a request can differ from an answered one.
pub fn listed(setup: &Setup) -> Vec<Script> {
    let answered = |next| Pairing {
        ending: Ending::Sent(Manner::Plain),
        next: Event::plain(next),
        is_late: false,
    };
    let reordered = setup.bodies.reordered.iter().cloned().map(Body::Reordered).map(with_body);
    let tenants = (2..setup.tenants).map(|number| tenant(number, Request::default()));
    let operations = (1..setup.operations.len().max(2)).filter(|it| !setup.rejecting.contains(it));
    let others = reordered
        .chain(tenants)
        .chain(changed(setup).take(1).map(|request| tenant(1, request)))
        .chain([Request { tenant: None, ..Request::default() }])
        .chain(operations.map(|operation| Request { operation, ..Request::default() }));
    let pairings = pairings(setup).into_iter().chain(others.map(answered));
    let mut scripts: Vec<_> = pairings.map(|pairing| followed_up(&pairing, setup)).collect();

    // One with no effect of its own would keep the effects of the others from being counted.
    for kin in setup.bodies.changed.chunk_by(|one, other| one.has_effect == other.has_effect) {
        let sends = Vec::from_iter(
            kin.iter().map(|it| Event::plain(with_body(Body::Changed(it.text.clone())))),
        );
        scripts
            .extend(sends.chunks(CHANGES_A_SCRIPT).map(|some| Script([&[send()], some].concat())));
    }
    scripts.extend(setup.bodies.changed.iter().find_map(|it| {
        let reordered = Body::ChangedAndReordered(it.text.clone(), it.reordered.clone()?);
        Some(Script(
            [Body::Changed(it.text.clone()), reordered].map(with_body).map(Event::plain).into(),
        ))
    }));
    scripts.extend(keys(setup));
    scripts.extend([
        Script(vec![sample(Manner::Copies(COPIES)), send()]),
        // A retry while the call is held may show another fault, and so hide what the hang-up does.
        Script(vec![sample(Manner::Held), HangUp, Release, send()]),
        // A copy that waits may give up on the lock, and run.
        Script(vec![sample(Manner::Held), send(), Wait, Release, send()]),
        Script(vec![send(), OtherKeys(OTHER_KEYS), send()]),
    ]);
    scripts
}

fn keys(setup: &Setup) -> impl Iterator<Item = Script> {
    let pair = |(key, key_length)| {
        let first = Request { key_length, ..Request::default() };
        Script([first.clone(), Request { key, ..first }].map(Event::plain).into())
    };
    let endings = [USUAL_KEY_LENGTH, setup.longest_key].map(|length| (Key::OtherEnding, length));
    let capitals = setup.accepts_capitals.then_some((Key::InCapitals, USUAL_KEY_LENGTH));
    endings.into_iter().chain(capitals).map(pair)
}

/// Two or three attempts under one key, each of which goes wrong.
pub fn longer(setup: &Setup) -> Option<BoxedStrategy<Script>> {
    let is_useful = |pairing: &Pairing| {
        let script = Script(pairing.events());
        script.may_leave_a_claim() && setup.lacks(&script, false).is_empty()
    };
    let useful: Vec<_> = pairings(setup).into_iter().filter(is_useful).collect();
    let setup = setup.clone();
    let script = move |mut drawn: Vec<(Pairing, bool)>| {
        // Only the first restart is kept, and only if no wait comes before it, so that scripts can share it.
        let mut has_paused = false;
        drawn.retain(|(pairing, _)| {
            let is_kept = !(has_paused && pairing.restarts());
            has_paused |= pairing.restarts() || pairing.is_late;
            is_kept
        });
        let (last, _) = drawn.pop().expect("the first is always kept");
        // A resend between two attempts would mostly finish the request, and leave the second nothing to do.
        let earlier = drawn.iter().flat_map(|(pairing, has_next)| {
            pairing.events().into_iter().filter(move |event| *has_next || *event != pairing.next)
        });
        Script(earlier.chain(followed_up(&last, &setup).0).collect())
    };
    let pairing = (!useful.is_empty()).then(|| pick(useful))?;
    Some(vec((pairing, prop::bool::weighted(0.3)), 2..=3).prop_map(script).boxed())
}
