//! The four promises, as a judge of what happened. It allows every design that keeps them.

use super::case::{Body, Event, Manner, Request, Script};
use super::observation::{Happening, Reply, Seen};
use crate::engine::case::{Deviation, Deviations};

/// `send` is the index of the event whose request suffered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    SecondEffect,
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
            Fault::SecondEffect | Fault::NoEffect => 1,
            Fault::NotReplayed { .. } => 3,
            Fault::Stuck => 4,
            _ => 2,
        }
    }

    /// Whether someone else's call to the provider would look the same as this fault.
    pub fn could_be_other_traffic(&self) -> bool {
        matches!(self, Fault::SecondEffect | Fault::RefusedButRun { .. })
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
    effects: usize,
    ids: Vec<&'a str>,
    has_succeeded: bool,
    /// The 2xx replies that a resend may repeat, each with the event in which it came.
    results: Vec<(usize, &'a Reply)>,
    /// A 2xx that came while the first attempt was still running.
    early: Option<&'a Reply>,
}

struct Judge<'a> {
    script: &'a Script,
    accounts: Vec<Account<'a>>,
    /// The account of the last request that was sent.
    latest: usize,
}

/// `trace` may stop before the script does. A wrong replay leaves the rest to be judged, and any
/// other fault ends the judging.
pub fn compare(script: &Script, trace: &[Seen]) -> Deviations<Fault> {
    let mut judge = Judge { script, accounts: Vec::new(), latest: 0 };
    let mut found = Vec::new();
    for (index, seen) in trace.iter().enumerate() {
        if seen.happenings.iter().any(|happening| matches!(happening, Happening::Unplayed)) {
            return Deviations { found, is_cut_short: true };
        }
        let mut faults = judge.event(index, seen, index + 1 == trace.len());
        faults.sort_by_key(|fault| fault.step() == 3);
        if let Some(kind) = faults.into_iter().next() {
            let step = kind.step();
            found.push(Deviation { index, step: Some(step), kind, leniency: None });
            if step != 3 {
                return Deviations { found, is_cut_short: true };
            }
        }
        if index == 0 && is_rejected(&script.0[0], seen) {
            return Deviations { found, is_cut_short: true };
        }
    }
    let is_cut_short = !judge.accounts[0].has_succeeded && ends_busy(trace);
    Deviations { found, is_cut_short }
}

/// Whether a request has had a 2xx, and its effect has not come yet.
pub fn awaits_effect(script: &Script, trace: &[Seen]) -> bool {
    let found = compare(script, trace).found;
    matches!(found.last().map(|last| &last.kind), Some(Fault::NoEffect | Fault::NotRun { .. }))
}

/// Whether a different request got the first one's body, and nothing can tell a leak from a coincidence:
/// effects are not counted, and separate runs may give equal responses.
pub fn could_hide_a_leak(script: &Script, trace: &[Seen]) -> bool {
    let replies = || trace.iter().flat_map(|seen| &seen.happenings).filter_map(Happening::reply);
    let is_alike = |(send, reply): (usize, &Reply)| {
        !script.request(send).is_same(script.request(0))
            && replies().any(|(to, first)| to == 0 && reply.repeats(first))
    };
    !trace[0].is_counted && !trace[0].responses_differ && replies().any(is_alike)
}

/// Whether the last request was still busy. Nothing is proved then, since a second effect may yet come.
pub fn ends_busy(trace: &[Seen]) -> bool {
    trace.last().is_some_and(|seen| is_busy(trace.len() - 1, seen))
}

fn is_busy(index: usize, seen: &Seen) -> bool {
    let mut replies = seen.happenings.iter().filter_map(Happening::reply);
    match replies.rfind(|(to, _)| *to == index) {
        Some((_, reply)) => reply.is_busy(),
        None => is_waiting(seen),
    }
}

fn is_waiting(seen: &Seen) -> bool {
    seen.happenings.iter().any(|happening| matches!(happening, Happening::Waiting))
}

/// Whether the first request did not go as the script says, which leaves the rest nothing to build on.
fn is_rejected(first: &Event, seen: &Seen) -> bool {
    let replies = || seen.happenings.iter().filter_map(Happening::reply);
    let has_succeeded = replies().any(|(_, reply)| reply.is_success());
    match first.manner() {
        Some(Manner::Plain) => !has_succeeded,
        Some(Manner::Fails(_)) => has_succeeded,
        Some(Manner::Held | Manner::Outage) => !seen.happenings.iter().any(Happening::is_call),
        _ => false,
    }
}

impl<'a> Judge<'a> {
    fn event(&mut self, index: usize, seen: &'a Seen, is_last: bool) -> Vec<Fault> {
        if let Some(request) = self.script.0[index].request() {
            self.latest = self.open_account(index, request);
            self.accounts[self.latest].unanswered += self.script.0[index].requests();
        }
        seen.happenings
            .iter()
            .filter(|happening| happening.is_effect())
            .for_each(|effect| self.credit(effect));
        if self.accounts.iter().any(|account| account.effects > 1) {
            return vec![Fault::SecondEffect];
        }
        let replies = seen.happenings.iter().filter_map(Happening::reply);
        let mut faults: Vec<_> =
            replies.filter_map(|(to, reply)| self.reply(to, index, reply, seen)).collect();
        let is_holding = self.script.is_holding(index + 1);
        if seen.is_counted && (is_last || !is_holding) {
            faults.extend(self.missing_effect());
        }
        if !is_holding && self.script.0[index].manner() == Some(Manner::Plain) {
            faults.extend(self.unanswered(index, seen));
        }
        faults
    }

    fn open_account(&mut self, first: usize, request: &'a Request) -> usize {
        let known = self.accounts.iter().position(|account| account.request.is_same(request));
        known.unwrap_or_else(|| {
            self.accounts.push(Account {
                request,
                first,
                unanswered: 0,
                effects: 0,
                ids: Vec::new(),
                has_succeeded: false,
                results: Vec::new(),
                early: None,
            });
            self.accounts.len() - 1
        })
    }

    /// The provider cannot tell whose effect it is. It goes to a request that is owed one, if any is.
    fn credit(&mut self, effect: &'a Happening) {
        let is_owed = |index: &usize| {
            let account = &self.accounts[*index];
            account.effects == 0 && (account.unanswered > 0 || account.has_succeeded)
        };
        let owed = [self.latest].into_iter().chain(0..self.accounts.len()).find(is_owed);
        let account = &mut self.accounts[owed.unwrap_or(self.latest)];
        account.effects += 1;
        if let Happening::Effect(id) = effect {
            account.ids.push(id);
        }
    }

    /// A reply to event `send` that came during event `index`.
    fn reply(&mut self, send: usize, index: usize, reply: &'a Reply, seen: &Seen) -> Option<Fault> {
        let request = self.script.request(send);
        let own = self.open_account(send, request);
        let others = || self.accounts.iter().filter(|other| !other.request.is_same(request));
        let is_leaked = |other: &Account| {
            let names_effect = other.ids.iter().any(|id| reply.body.contains(id));
            (seen.responses_differ && other.results.iter().any(|(_, first)| reply.repeats(first)))
                || (other.request.tenant != request.tenant && names_effect)
        };
        if others().any(is_leaked) {
            return Some(Fault::OthersResponse { send });
        }
        let must_run = request.tenant.is_some()
            && others().all(|other| !other.request.shares_tenant_and_key(request));
        let was_holding = self.script.is_holding(send);
        let is_early = was_holding && self.script.is_holding(index + 1);
        let account = &mut self.accounts[own];
        account.unanswered = account.unanswered.saturating_sub(1);

        let mut finished = account.results.iter().filter(|(came, _)| *came < send);
        if let Some((_, first)) = finished.clone().next_back() {
            let may_refuse = matches!(request.body, Body::Reordered(_)) && reply.status / 100 == 4;
            let is_fine = may_refuse || finished.any(|(_, first)| reply.is_replay_of(first));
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
            account.results.push((index, reply));
            let blank = account.early.take().filter(|early| early.is_blank() && !reply.is_blank());
            return blank.map(|early| Fault::not_replayed(reply, Some(early)));
        }
        let is_new = send > 0 && send == account.first;
        let is_overloaded = reply.status == 429 || (was_holding && reply.status == 503);
        match self.script.0[send].manner() {
            Some(Manner::Plain) if is_new && must_run && !is_overloaded => {
                Some(Fault::TurnedAway { send })
            }
            Some(Manner::Plain) if is_new && !was_holding && account.effects > 0 => {
                Some(Fault::RefusedButRun { send })
            }
            _ => None,
        }
    }

    fn missing_effect(&self) -> Option<Fault> {
        let account =
            self.accounts.iter().find(|account| account.has_succeeded && account.effects == 0)?;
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
            None if self.latest == 0 && index > 0 && self.script.0[index - 1] == Event::Wait => {
                is_busy(index, seen).then_some(Fault::Stuck)
            }
            _ => None,
        }
    }
}
