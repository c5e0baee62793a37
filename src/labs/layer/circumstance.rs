//! Which law a script tries, and so which law a fault in it breaks: the one about the most unusual
//! thing that happens in it.

use super::case::{Event, Manner, Script};
use super::model::Fault;
use crate::engine::case::Deviation;

type Name = &'static str;

/// The law that a deviation belongs to, going by what had happened by then.
pub fn of_fault(script: &Script, deviation: &Deviation<Fault>) -> Name {
    let script = &Script(script.0[..=deviation.index].to_vec());
    match &deviation.kind {
        Fault::SecondEffect | Fault::SecondBooking | Fault::NoEffect => of_effects(script),
        Fault::NotRun { send }
        | Fault::OthersResponse { send }
        | Fault::TurnedAway { send }
        | Fault::RefusedButRun { send } => {
            // When two replies come together the fault may be put on either, so find the one that differs.
            let mut others = [script.request(*send)].into_iter().chain(script.sends().rev());
            let other = others.find(|other| !other.is_same(script.request(0)));
            let last =
                other.and_then(|other| script.0.iter().rposition(|it| it.request() == Some(other)));
            of_other_request(script, last.unwrap_or(0))
        }
        Fault::NotReplayed { .. } => of_replays(script),
        Fault::Stuck => of_claims(script).unwrap_or("failure-frees-key"),
        Fault::KeyReused => "provider-keys-apart",
        Fault::Panicked { .. } => "never-panics",
        Fault::Unexpected(unexpected) => unexpected.law,
    }
}

/// The laws that `script` tries, of any profile.
pub fn tried_by(script: &Script) -> Vec<Name> {
    let (first, effects) = (script.request(0), of_effects(script));
    let other = script.0.iter().position(|it| it.request().is_some_and(|it| !it.is_same(first)));
    let other = other.map(|other| of_other_request(script, other));
    let is_resent = script.sends().skip(1).any(|other| other.is_same(first));
    let is_answered = script.0[0].manner() == Some(Manner::Plain) && !script.has_other_keys();
    let kin: &[Name] = match (effects, other) {
        ("resend-runs-once", _) => &["never-panics"],
        ("reorder-runs-once", _) => &["order-ignored"],
        ("conflict-runs-once", Some("bodies-apart")) => &["changed-body-refused"],
        ("failure-runs-once", _) => &["failure-forgotten"],
        ("lost-answer-runs-once", _) => &["provider-keys-apart"],
        _ => &[],
    };
    let is_conflict = matches!(other, Some("bodies-apart" | "bodies-apart-in-flight"));
    let effects =
        Some(effects).filter(|law| is_resent && (*law != "conflict-runs-once" || is_conflict));
    let replays = (is_resent && is_answered).then(|| of_replays(script));
    [effects, other, replays, of_claims(script)]
        .into_iter()
        .flatten()
        .chain(kin.iter().copied())
        .collect()
}

/// A law of the first promise for each unusual thing in the script, the most unusual first.
pub fn all_of_effects(script: &Script) -> impl Iterator<Item = Name> {
    let (has, first) = (|event: Event| script.0.contains(&event), script.request(0));
    fitting([
        (has(Event::Kill), "kill-runs-once"),
        (has(Event::Restart), "restart-runs-once"),
        (has(Event::HangUp), "hang-up-runs-once"),
        (script.has(|manner| matches!(manner, Manner::Lost(_))), "lost-answer-runs-once"),
        (script.has(|manner| matches!(manner, Manner::Fails(_))), "failure-runs-once"),
        (script.has(|manner| manner == Manner::Outage), "outage-runs-once"),
        (script.has_other_keys(), "old-key-runs-once"),
        (script.outlasts_lease(), "slow-runs-once"),
        (has(Event::Wait), "late-runs-once"),
        (script.has(|manner| manner == Manner::Held), "overlap-runs-once"),
        (script.is_race(), "race-runs-once"),
        (script.sends().any(|other| !other.is_same(first)), "conflict-runs-once"),
        (
            script.sends().any(|it| it.is_same(first) && !it.is_resend_of(first)),
            "reorder-runs-once",
        ),
        (true, "resend-runs-once"),
    ])
}

pub fn of_effects(script: &Script) -> Name {
    all_of_effects(script).next().expect("the last always fits")
}

fn of_other_request(script: &Script, send: usize) -> Name {
    let (first, other) = (script.request(0), script.request(send));
    let is_changed = other.shares_tenant_and_key(first) && other.body != first.body;
    let mut laws = fitting([
        (other.tenant.is_none(), "strangers-apart"),
        (other.tenant != first.tenant, "tenants-apart"),
        (other.operation != first.operation, "operations-apart"),
        (is_changed && script.is_holding(send), "bodies-apart-in-flight"),
        (is_changed, "bodies-apart"),
    ]);
    laws.next().unwrap_or("keys-apart")
}

fn of_replays(script: &Script) -> Name {
    let is_resend = |event: &Event| matches!(event, Event::Send(request, Manner::Plain) if request.is_resend_of(script.request(0)));
    match script.restarts() {
        true => "restart-replays",
        false if script.0.iter().all(is_resend) => "resend-replays",
        false => "later-replays",
    }
}

fn of_claims(script: &Script) -> Option<Name> {
    let mut laws = fitting([
        (script.0.contains(&Event::Kill), "kill-frees-key"),
        (script.0.contains(&Event::HangUp), "hang-up-frees-key"),
        (script.has(|manner| matches!(manner, Manner::Lost(_))), "lost-answer-frees-key"),
        (script.has(|manner| manner == Manner::Outage), "outage-frees-key"),
        (script.has(|manner| matches!(manner, Manner::Fails(_))), "failure-frees-key"),
    ]);
    laws.next()
}

fn fitting<const N: usize>(laws: [(bool, Name); N]) -> impl Iterator<Item = Name> {
    laws.into_iter().filter_map(|(fits, law)| fits.then_some(law))
}
