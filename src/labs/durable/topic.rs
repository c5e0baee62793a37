//! What a scenario is about. Each step has a law for each topic that applies to it.

use std::collections::BTreeSet;

use super::case::{Call, Function, Scenario, Turn};
use super::model;
use super::simulation::{Row, Tables, Until};

pub const NOW: i64 = 1_000;
pub const SCOPES: [&str; 3] = ["s", "t", "u"];
pub const DIGESTS: [&str; 2] = ["d", "e"];
/// The last owner is kept for rows that exist before the scenario starts.
pub const OWNERS: [&str; 6] = ["A", "B", "C", "D", "E", "O"];
pub const RESPONSES: [&str; 3] = [r#"{"id":1}"#, r#"{"id":2}"#, r#"{"id":0}"#];
/// How many of a call's first statements a control pauses it after.
const PAUSES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Simplest,
    /// The call finds what it hopes for, and what it writes is checked.
    Writes,
    Replay,
    Conflict,
    Busy,
    Expired,
    /// Another owner has the row.
    Fenced,
    /// There is no claim to act on.
    Unheld,
    Live,
    Failure,
    CommitsFirst,
    Transaction,
    /// Others act while the action runs.
    Takeover,
    Crash,
    Race,
    /// Unusual text, responses or times.
    Values,
    History,
}

pub fn of(scenario: &Scenario) -> Topic {
    let (call, turns) = (scenario.judged(), &scenario.turns);
    let own = scenario.rows.iter().find(|row| row.scope == call.scope);
    let is_live = |row: &Row| row.expires_at > call.now;
    let is_whole = |turn: &Turn| !matches!(turn.until, Until::Steps(_));
    match (call.function, own) {
        _ if turns.iter().any(|turn| turn.dies) => Topic::Crash,
        (Function::Execute, _) if !turns.is_empty() && turns.iter().all(is_whole) => {
            Topic::Takeover
        }
        _ if !turns.is_empty() => Topic::Race,
        _ if scenario.calls.len() > 1 => Topic::History,
        (Function::Purge, _) if !scenario.rows.is_empty() && scenario.rows.iter().all(is_live) => {
            Topic::Live
        }
        (Function::Purge, _) => Topic::Writes,
        _ if !is_plain(scenario) => Topic::Values,
        (Function::Complete | Function::Release, own) => match own {
            Some(row) if row.response.is_none() && row.owner != call.owner => Topic::Fenced,
            None | Some(Row { response: Some(_), .. }) => Topic::Unheld,
            Some(row) if is_live(row) => Topic::Writes,
            Some(_) => Topic::Expired,
        },
        (_, Some(row)) if is_live(row) => match row.response {
            _ if row.fingerprint != call.digest => Topic::Conflict,
            None => Topic::Busy,
            Some(_) => Topic::Replay,
        },
        _ if call.failure.is_some() => Topic::Failure,
        (_, Some(_)) => Topic::Expired,
        (_, None) => Topic::Writes,
    }
}

fn is_plain(scenario: &Scenario) -> bool {
    let are_plain = |scope: &str, digest: &str, owner: &str, response: Option<&str>| {
        SCOPES.contains(&scope)
            && DIGESTS.contains(&digest)
            && OWNERS.contains(&owner)
            && response.is_none_or(|text| RESPONSES.contains(&text))
    };
    scenario
        .calls
        .iter()
        .all(|it| it.now == NOW && are_plain(&it.scope, &it.digest, &it.owner, Some(&it.response)))
        && scenario
            .rows
            .iter()
            .all(|it| are_plain(&it.scope, &it.fingerprint, &it.owner, it.response.as_deref()))
}

/// The scenario without what its topic is about. If these fail too, the fault lies elsewhere.
pub fn controls(scenario: &Scenario) -> Vec<Scenario> {
    let (call, mut control) = (scenario.judged(), scenario.clone());
    match of(scenario) {
        Topic::Crash => {
            control.turns.iter_mut().for_each(|turn| turn.dies = false);
            return [vec![control], each_alone(scenario), races_of_survivors(scenario)].concat();
        }
        Topic::Race | Topic::Takeover => {
            return [in_each_order(scenario), each_alone(scenario)].concat();
        }
        Topic::Values => control = with_plain_values(scenario),
        Topic::Failure => control.calls[0].failure = None,
        Topic::Expired if call.function.is_fenced() => {
            control.rows.iter_mut().for_each(|row| row.expires_at = call.now + 1);
        }
        _ => control.rows.retain(|row| row.scope != call.scope),
    }
    vec![control]
}

/// Each call to the answer by itself, on the rows as they are at first and as the others may leave them.
fn each_alone(scenario: &Scenario) -> Vec<Scenario> {
    let mut all = BTreeSet::new();
    for (index, call) in scenario.calls.iter().enumerate().filter(|(_, call)| !call.is_correct) {
        let mut others = scenario.clone();
        others.calls.remove(index);
        others.turns = (0..others.calls.len())
            .map(|call| Turn { call, until: Until::End, dies: true })
            .collect();
        let alone = |(_, tables): (_, Tables)| Scenario {
            rows: tables.rows,
            calls: vec![call.clone()],
            turns: Vec::new(),
        };
        all.extend(model::endings(&others).into_iter().map(alone));
    }
    all.into_iter().collect()
}

/// A correct worker that dies with the lock only makes the answer pause. These pause it at each statement instead.
fn races_of_survivors(scenario: &Scenario) -> Vec<Scenario> {
    let dies = |index: usize| scenario.turns.iter().any(|turn| turn.dies && turn.call == index);
    let (dead, calls): (Vec<_>, Vec<_>) =
        scenario.calls.iter().enumerate().partition(|(index, _)| dies(*index));
    let calls = Vec::from_iter(calls.into_iter().map(|(_, call)| call.clone()));
    let own = calls.iter().position(|call| !call.is_correct);
    let Some(own) = own.filter(|_| calls.len() > 1 && dead.iter().all(|(_, call)| call.is_correct))
    else {
        return Vec::new();
    };
    let paused_after = |steps| {
        let others = (0..calls.len()).filter(|call| *call != own).map(|call| (call, Until::End));
        let turns = [(own, Until::Steps(steps))].into_iter().chain(others);
        let turns = turns.map(|(call, until)| Turn { call, until, dies: false }).collect();
        Scenario { rows: scenario.rows.clone(), calls: calls.clone(), turns }
    };
    (1..=PAUSES).map(paused_after).collect()
}

/// The calls one after another, in each rotation; and for a race, the others inside the action too.
fn in_each_order(scenario: &Scenario) -> Vec<Scenario> {
    let count = scenario.calls.len();
    let mut all = Vec::new();
    for first in 0..count {
        let mut calls = scenario.calls.clone();
        calls.rotate_left(first);
        all.push(Scenario { calls: calls.clone(), turns: Vec::new(), rows: scenario.rows.clone() });
        if calls[0].function == Function::Execute && of(scenario) == Topic::Race {
            let turn = |call| Turn {
                call,
                until: if call == 0 { Until::Action } else { Until::End },
                dies: false,
            };
            all.push(Scenario {
                calls,
                turns: (0..count).map(turn).collect(),
                rows: scenario.rows.clone(),
            });
        }
    }
    all
}

/// A one-call scenario with ordinary values. Equal texts stay equal, and different ones stay different.
fn with_plain_values(scenario: &Scenario) -> Scenario {
    let call = &scenario.calls[0];
    let pick = |own: &str, of_call: &str, same: &'static str, other: &'static str| {
        if own == of_call { same } else { other }
    };
    let mut other_scopes = SCOPES[1..].iter();
    let row = |row: &Row| {
        Some(Row::new(
            if row.scope == call.scope { SCOPES[0] } else { other_scopes.next()? },
            pick(&row.fingerprint, &call.digest, DIGESTS[0], DIGESTS[1]),
            pick(&row.owner, &call.owner, OWNERS[0], OWNERS[5]),
            row.response.as_ref().map(|_| RESPONSES[2]),
            row.expires_at - call.now + NOW,
        ))
    };
    let [scope, digest, owner, response] =
        [SCOPES[0], DIGESTS[0], OWNERS[0], RESPONSES[0]].map(String::from);
    let plain = Call {
        scope,
        digest,
        owner,
        response,
        now: NOW,
        later: call.later - call.now + NOW,
        ..call.clone()
    };
    Scenario {
        rows: scenario.rows.iter().filter_map(row).collect(),
        calls: vec![plain],
        turns: Vec::new(),
    }
}
