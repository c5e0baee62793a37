//! The four promises, as a judge of what happened. It allows every design that keeps them.

use std::collections::BTreeMap;

use super::case::{Event, Manner, Request, Script};
use super::expectation::{self, Unexpected};
use super::observation::{Counter, Happening, Reply, Seen, Terms};
use super::profile::Profile;
use crate::engine::case::{Deviation, Deviations};

/// A count that moves by more than this has shown all that it can.
const MOST_COUNTED: i64 = 99;

/// `send` is the index of the event whose request suffered.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    SecondEffect,
    /// The service counted an effect of its own twice.
    SecondBooking,
    /// The provider was sent a known key with another call.
    KeyReused,
    /// A 2xx, and no effect, after something had gone wrong.
    NoEffect,
    /// A 2xx, and no effect, for a request that is new.
    NotRun {
        send: usize,
    },
    OthersResponse {
        send: usize,
    },
    /// Another tenant, or another key, was refused.
    TurnedAway {
        send: usize,
    },
    RefusedButRun {
        send: usize,
    },
    NotReplayed {
        first: Box<Shown>,
        now: Option<Box<Shown>>,
    },
    Stuck,
    Panicked {
        send: usize,
    },
    /// It may keep the promises, but it is not what the profile asks for.
    Unexpected(Box<Unexpected>),
}

/// As much of a reply as a message needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shown {
    pub status: u16,
    pub body: String,
    pub content_type: Option<String>,
    pub location: Option<String>,
}

impl Fault {
    /// The promise that it breaks.
    pub fn step(&self) -> u8 {
        match self {
            Fault::SecondEffect | Fault::SecondBooking | Fault::NoEffect => 1,
            Fault::NotReplayed { .. } => 3,
            Fault::Stuck | Fault::Panicked { .. } => 4,
            Fault::Unexpected(unexpected) => unexpected.step,
            _ => 2,
        }
    }

    /// Whether someone else's call to the provider would look the same as this fault.
    pub fn could_be_other_traffic(&self) -> bool {
        match self {
            Fault::Unexpected(unexpected) => unexpected.rests_on_runs,
            other => matches!(
                other,
                Fault::SecondEffect | Fault::SecondBooking | Fault::RefusedButRun { .. }
            ),
        }
    }

    /// Whether it leaves the state in doubt, so that what follows cannot be judged.
    pub fn ends_judging(&self) -> bool {
        !matches!(self, Fault::NotReplayed { .. } | Fault::Unexpected(_))
    }

    pub fn is_missing_effect(&self) -> bool {
        matches!(self, Fault::NoEffect | Fault::NotRun { .. })
    }

    fn not_replayed(first: &Reply, now: Option<&Reply>) -> Fault {
        let shown = |reply: &Reply| {
            let Reply { status, body, content_type, location, .. } = reply.clone();
            Box::new(Shown { status, body, content_type, location })
        };
        Fault::NotReplayed { first: shown(first), now: now.map(shown) }
    }
}

/// What has come of one request, over all the times that it was sent.
struct Account<'a> {
    request: &'a Request,
    /// The event that first sent it.
    first: usize,
    unanswered: usize,
    effects: BTreeMap<Meter, i64>,
    ids: Vec<&'a str>,
    has_succeeded: bool,
    was_refused: bool,
    /// How often it was sent and not turned away with a 4xx.
    attempts: usize,
    /// The 2xx replies that a resend may repeat, each with the event in which it came.
    results: Vec<(usize, &'a Reply)>,
    /// The 2xx that its first sending got. A later one may be in words that every resend gets.
    first_result: Option<&'a Reply>,
    /// A 2xx that came while the first attempt was still running.
    early: Option<&'a Reply>,
}

/// A counter, and which of its charges. One request may add to each once.
type Meter = (Counter, usize);

struct Judge<'a> {
    script: &'a Script,
    terms: Terms,
    accounts: Vec<Account<'a>>,
    /// The account of the last request that was sent.
    latest: usize,
}

/// `trace` may stop before the script does.
pub fn compare(script: &Script, trace: &[Seen]) -> Deviations<Fault> {
    let mut judge = Judge { script, terms: trace[0].terms, accounts: Vec::new(), latest: 0 };
    let (mut found, mut unexpected) = (Vec::new(), expectation::first_unexpected(script, trace));
    for (index, seen) in trace.iter().enumerate() {
        if seen.has(|happening| matches!(happening, Happening::Unplayed)) {
            return Deviations { found, is_cut_short: true };
        }
        let faults = judge.event(index, seen, index + 1 == trace.len());
        let fault = faults.into_iter().min_by_key(|fault| !fault.ends_judging());
        let is_over = fault.as_ref().is_some_and(Fault::ends_judging);
        let unexpected = unexpected.take_if(|it| it.index == index).map(Box::new);
        for kind in fault.into_iter().chain(unexpected.map(Fault::Unexpected)) {
            found.push(Deviation { index, step: Some(kind.step()), kind, leniency: None });
        }
        if is_over || (index == 0 && is_rejected(&script.0[0], seen)) {
            return Deviations { found, is_cut_short: true };
        }
    }
    let is_cut_short =
        !judge.accounts[0].has_succeeded && !judge.has_lost_key(0) && ends_busy(trace);
    Deviations { found, is_cut_short }
}

/// The fault that has ended the judging so far, if one has.
pub fn final_fault(script: &Script, trace: &[Seen]) -> Option<Fault> {
    compare(script, trace).found.into_iter().map(|it| it.kind).find(Fault::ends_judging)
}

/// Whether a different request got the first one's body, and nothing can tell a leak from a coincidence:
/// effects are not counted, and separate runs may give equal responses.
pub fn could_hide_a_leak(script: &Script, trace: &[Seen]) -> bool {
    let replies = || trace.iter().flat_map(Seen::replies);
    let is_alike = |(send, reply): (usize, &Reply)| {
        !script.request(send).is_same(script.request(0))
            && replies().any(|(to, first)| to == 0 && reply.repeats(first))
    };
    let Terms { counter, responses_differ, .. } = trace[0].terms;
    counter == Counter::Nothing && !responses_differ && replies().any(is_alike)
}

/// Whether the last request was still busy. Nothing is proved then, since a second effect may yet come.
pub fn ends_busy(trace: &[Seen]) -> bool {
    trace.last().is_some_and(|seen| is_busy(trace.len() - 1, seen))
}

fn is_busy(index: usize, seen: &Seen) -> bool {
    match seen.replies().rfind(|(to, _)| *to == index) {
        Some((_, reply)) => reply.is_busy(),
        None => is_waiting(seen),
    }
}

fn is_waiting(seen: &Seen) -> bool {
    seen.has(|happening| matches!(happening, Happening::Waiting))
}

/// Whether the first request did not go as the script says, which leaves the rest nothing to build on.
fn is_rejected(first: &Event, seen: &Seen) -> bool {
    let has_succeeded = seen.replies().any(|(_, reply)| reply.is_success());
    match first.manner() {
        Some(Manner::Plain) => !has_succeeded,
        Some(Manner::Fails(_)) => has_succeeded,
        Some(Manner::Held | Manner::Outage | Manner::Lost(_)) => !seen.has(Happening::is_call),
        _ => false,
    }
}

impl<'a> Judge<'a> {
    fn event(&mut self, index: usize, seen: &'a Seen, is_last: bool) -> Vec<Fault> {
        if let Some(request) = self.script.0[index].request() {
            self.latest = self.open_account(index, request);
            let (account, copies) =
                (&mut self.accounts[self.latest], self.script.0[index].requests());
            account.unanswered += copies;
            account.attempts += copies;
            account.was_refused |= self.script.0[index].manner() == Some(Manner::Outage);
        }
        if let Some((send, _)) = seen.replies().find(|(_, reply)| reply.is_panic) {
            return vec![Fault::Panicked { send }];
        }
        if seen.has(|happening| matches!(happening, Happening::KeyReused(_))) {
            return vec![Fault::KeyReused];
        }
        self.credit_all(seen);
        let meters = self.accounts.iter().flat_map(|account| &account.effects);
        match meters.filter(|(_, count)| **count > 1).map(|(meter, _)| meter.0).max() {
            Some(Counter::Bookings) => return vec![Fault::SecondBooking],
            Some(_) => return vec![Fault::SecondEffect],
            None => {}
        }
        let mut faults: Vec<_> =
            seen.replies().filter_map(|(to, reply)| self.reply(to, index, reply)).collect();
        let is_holding = self.script.is_holding(index + 1);
        if self.terms.counter != Counter::Nothing && (is_last || !is_holding) {
            faults.extend(self.missing_effect());
        }
        if !is_holding && self.script.0[index].manner() == Some(Manner::Plain) {
            faults.extend(self.unanswered(index, seen));
        }
        faults.retain(|fault| self.terms.profile != Profile::Webhook || fault.step() != 3);
        faults
    }

    fn open_account(&mut self, first: usize, request: &'a Request) -> usize {
        let known = self.accounts.iter().position(|account| account.request.is_same(request));
        known.unwrap_or_else(|| {
            self.accounts.push(Account {
                request,
                first,
                unanswered: 0,
                effects: BTreeMap::new(),
                ids: Vec::new(),
                has_succeeded: false,
                was_refused: false,
                attempts: 0,
                results: Vec::new(),
                first_result: None,
                early: None,
            });
            self.accounts.len() - 1
        })
    }

    fn credit_all(&mut self, seen: &'a Seen) {
        for happening in &seen.happenings {
            if let Happening::Effect { id, charge, was_refused } = happening {
                // A layer may take a refused call up again in the background, while another request is under way.
                let successes = seen.replies().filter(|(_, reply)| reply.is_success()).count();
                let is_spare = *was_refused && seen.effects(Counter::Provider) > successes as i64;
                let refused =
                    self.accounts.iter().position(|it| it.was_refused && !self.has_effect(it));
                self.credit((Counter::Provider, *charge), refused.filter(|_| is_spare))
                    .ids
                    .push(id);
            }
        }
        let bookings = (Counter::Bookings, 0);
        for _ in 0..seen.bookings().min(MOST_COUNTED) {
            self.credit(bookings, None);
        }
        // A service may take back the row of an attempt that did not finish.
        for _ in seen.bookings().max(-MOST_COUNTED)..0 {
            let booked = self.accounts.iter_mut().filter(|it| it.effects.contains_key(&bookings));
            booked.min_by_key(|it| it.has_succeeded).map(|it| it.effects.remove(&bookings));
        }
        if self.terms.counter == Counter::Runs {
            // A run that ended in an error is not known to have had an effect.
            let successes = seen.replies().filter(|(_, reply)| reply.is_success());
            for _ in successes.take(seen.runs().unwrap_or(0).max(0) as usize) {
                self.credit((Counter::Runs, 0), None);
            }
        }
    }

    /// A counter cannot tell whose effect it is. Unless that is `known`, it goes to a request that is owed one, if any is.
    fn credit(&mut self, meter: Meter, known: Option<usize>) -> &mut Account<'a> {
        let is_owed = |index: &usize| {
            let account = &self.accounts[*index];
            // A service may book a charge long after it was made.
            let is_under_way = account.unanswered > 0 || !account.effects.is_empty();
            !account.effects.contains_key(&meter)
                && (is_under_way || (account.has_succeeded && !self.is_acknowledged(account)))
        };
        let owed = [self.latest].into_iter().chain(0..self.accounts.len()).find(is_owed);
        let account = &mut self.accounts[known.or(owed).unwrap_or(self.latest)];
        *account.effects.entry(meter).or_default() += 1;
        account
    }

    fn has_effect(&self, account: &Account) -> bool {
        account.effects.keys().any(|(counter, _)| *counter == self.terms.counter)
    }

    /// A consumer of events knows an event by its id alone.
    fn is_one_event(&self, one: &Request, other: &Request) -> bool {
        self.terms.profile == Profile::Webhook
            && one.shares_tenant_and_key(other)
            && one.operation == other.operation
    }

    /// Whether another body under the same id has had the event's effect.
    fn is_acknowledged(&self, account: &Account) -> bool {
        let mut others = self.accounts.iter().filter(|other| self.has_effect(other));
        others.any(|other| self.is_one_event(account.request, other.request))
    }

    /// Whether another request may have taken the key, once it was free. Its refusal can look like "busy".
    fn has_lost_key(&self, own: usize) -> bool {
        let request = self.accounts[own].request;
        let mut others = self.accounts.iter().filter(|other| !other.request.is_same(request));
        others.any(|other| other.request.shares_tenant_and_key(request) && other.attempts > 0)
    }

    /// A reply to event `send` that came during event `index`.
    fn reply(&mut self, send: usize, index: usize, reply: &'a Reply) -> Option<Fault> {
        let (request, manner) = (self.script.request(send), self.script.0[send].manner());
        let own = self.open_account(send, request);
        let others = || self.accounts.iter().filter(|other| !other.request.is_same(request));
        let is_leaked = |other: &Account| {
            let names_effect = other.ids.iter().any(|id| reply.body.contains(id));
            let is_repeat = other.first_result.is_some_and(|first| reply.repeats(first));
            (self.terms.responses_differ && is_repeat && !self.is_one_event(request, other.request))
                || (other.request.tenant != request.tenant && names_effect)
        };
        if others().any(is_leaked) {
            return Some(Fault::OthersResponse { send });
        }
        let must_run = request.tenant.is_some()
            && others().all(|other| !other.request.shares_tenant_and_key(request));
        let was_holding = self.script.is_holding(send);
        let is_early = was_holding && self.script.is_holding(index + 1);
        let has_effect = self.has_effect(&self.accounts[own]);
        let account = &mut self.accounts[own];
        account.unanswered = account.unanswered.saturating_sub(1);
        account.attempts = account.attempts.saturating_sub((reply.status / 100 == 4).into());

        let mut finished = account.results.iter().filter(|(came, _)| *came < send);
        if let Some((_, first)) = finished.clone().next_back() {
            let may_fail = match manner {
                // A layer may keep no record, and learn the first result from the provider.
                Some(Manner::Outage | Manner::Fails(_)) => !reply.is_success(),
                // It may also lock the key before it reads the record.
                Some(Manner::Copies(_)) => reply.is_busy(),
                _ => request.body.is_reordered() && reply.status / 100 == 4,
            };
            let is_fine = may_fail || finished.any(|(_, first)| reply.is_replay_of(first));
            return (!is_fine).then(|| Fault::not_replayed(first, Some(reply)));
        }
        if reply.is_success() {
            account.has_succeeded = true;
            // A 2xx during the first attempt is judged later: unless it is a 202, it must not be blank
            // where the real response is not.
            if is_early {
                account.early = Some(reply).filter(|reply| reply.status != 202);
                return None;
            }
            // A 202 may say only that an earlier attempt is still under way.
            if reply.status == 202 && send != account.first {
                return None;
            }
            account.results.push((index, reply));
            account.first_result =
                account.first_result.or(Some(reply).filter(|_| send == account.first));
            let blank = account.early.take().filter(|early| early.is_blank() && !reply.is_blank());
            return blank.map(|early| Fault::not_replayed(reply, Some(early)));
        }
        let is_new = send > 0 && send == account.first && manner == Some(Manner::Plain);
        let is_overloaded = reply.status == 429 || (was_holding && reply.status == 503);
        if is_new && must_run && !is_overloaded {
            return Some(Fault::TurnedAway { send });
        }
        (is_new && !was_holding && has_effect).then_some(Fault::RefusedButRun { send })
    }

    fn missing_effect(&self) -> Option<Fault> {
        let is_missing =
            |it: &&Account| it.has_succeeded && !self.has_effect(it) && !self.is_acknowledged(it);
        let account = self.accounts.iter().find(is_missing)?;
        Some(match self.script.0[account.first].manner() {
            Some(Manner::Outage | Manner::Fails(_) | Manner::Copies(_)) => Fault::NoEffect,
            _ => Fault::NotRun { send: account.first },
        })
    }

    /// The fault, if any, in a request that was left waiting or busy although the provider held nothing.
    fn unanswered(&self, index: usize, seen: &Seen) -> Option<Fault> {
        let account = &self.accounts[self.latest];
        match account.results.first() {
            Some((came, first)) if *came < index && is_waiting(seen) => {
                Some(Fault::not_replayed(first, None))
            }
            // A consumer's 2xx is compared with nothing, so only this shows that it has stopped acknowledging.
            Some(_) if self.terms.profile != Profile::Webhook => None,
            _ if self.latest == 0
                && self.script.follows_a_lease(index)
                && !self.has_lost_key(0) =>
            {
                is_busy(index, seen).then_some(Fault::Stuck)
            }
            _ => None,
        }
    }
}
