//! The contract as a machine that does one whole moment at a time. It never calls the reference.
//!
//! A history is right if the moments of its calls can be put in some order, each within its own call,
//! that gives every result and the last state of the tables.

use std::collections::BTreeSet;

use serde_json::json;

use super::case::{Call, Function, History, Scenario};
use super::simulation::{Event, Row, Tables};
use super::types::Value;

/// The contract's own numbers.
const LEASE: i64 = 30;
const KEEP: i64 = 86_400;

/// What a call gives: JSON text, or `None` for its action's error.
pub type Answer = Option<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Wrong(Fault),
    LeftOpen(Fault),
    /// `execute` ran its action before the claim was committed, or inside a transaction.
    Uncommitted(Fault),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// The index of the event that no order explains. For the last state, it is the log's length.
    pub at: usize,
    pub expected: Expected,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    /// One of these, for the call whose event it is.
    Answers(BTreeSet<Answer>),
    Tables(BTreeSet<Tables>),
    /// How many times that call's action should have run.
    Runs(usize),
    NoTransaction,
    Claim,
    End,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Unbegun,
    Begun,
    /// The next three are `execute`'s, between its two moments.
    Claimed,
    Acting,
    Acted,
    Answered(Answer),
    Dead,
}

/// One way that things can stand.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct World {
    tables: Tables,
    stages: Vec<Stage>,
}

impl Kind {
    pub fn fault(&self) -> &Fault {
        let (Kind::Wrong(fault) | Kind::LeftOpen(fault) | Kind::Uncommitted(fault)) = self;
        fault
    }
}

pub fn starting_tables(scenario: &Scenario) -> Tables {
    normal(&Tables { rows: scenario.rows.clone(), effects: Vec::new() })
}

pub fn normal(tables: &Tables) -> Tables {
    let mut tables =
        Tables { rows: tables.rows.iter().map(Row::normal).collect(), ..tables.clone() };
    tables.rows.sort();
    tables
}

/// The first thing in `history` that the contract does not allow.
pub fn judge(scenario: &Scenario, history: &History) -> Option<Kind> {
    let (calls, log) = (&scenario.calls, &history.log);
    let wrong = |at, expected| Some(Kind::Wrong(Fault { at, expected }));
    if history.death.is_some() || log.iter().any(|(index, _)| *index >= calls.len()) {
        return wrong(0, Expected::End);
    }
    if let Some(at) = log.iter().position(|(_, event)| *event == Event::LeftOpen) {
        // If an error other than the action's came just before, that is reported instead, as the cause.
        if !matches!(&log[..at], [.., (_, Event::Raised { kind, .. })] if kind != "action") {
            return Some(Kind::LeftOpen(Fault { at, expected: Expected::NoTransaction }));
        }
    }
    let (mut worlds, mut runs) = (BTreeSet::from([World::first(scenario)]), vec![0; calls.len()]);
    let mut has_ended = vec![false; calls.len()];
    for (at, (index, event)) in log.iter().enumerate() {
        let (index, call) = (*index, &calls[*index]);
        let is_execute = call.function == Function::Execute;
        if matches!(event, Event::Sql(_) | Event::Waits | Event::Committed(_)) {
            continue;
        }
        let before = reachable(worlds, calls, false);
        let moved = |from: Option<Stage>, to: Stage| {
            let fitting = before
                .iter()
                .filter(|world| from.as_ref().is_none_or(|from| world.stages[index] == *from));
            fitting.map(|world| world.with(index, to.clone())).collect()
        };
        runs[index] += usize::from(matches!(event, Event::Action { .. }));
        has_ended[index] |=
            matches!(event, Event::Returned(_) | Event::Raised { .. } | Event::Killed);
        worlds = match event {
            Event::Stuck => return wrong(at, Expected::End),
            Event::Begins => moved(Some(Stage::Unbegun), Stage::Begun),
            Event::Killed => moved(None, Stage::Dead),
            Event::Action { .. } if runs[index] > 1 => return wrong(at, Expected::Runs(1)),
            Event::Action { in_transaction, rows } if is_execute => {
                let acting: BTreeSet<World> = moved(Some(Stage::Claimed), Stage::Acting);
                let seen = normal(&Tables { rows: rows.clone(), effects: Vec::new() }).rows;
                let has_claim =
                    seen.iter().any(|row| row.scope == call.scope && row.owner == call.owner);
                if acting.is_empty() {
                    return wrong(at, Expected::Runs(0));
                } else if *in_transaction || (scenario.turns.is_empty() && !has_claim) {
                    return Some(Kind::Uncommitted(Fault { at, expected: Expected::Claim }));
                }
                let tables = acting.iter().map(|world| world.tables.clone()).collect();
                let fitting: BTreeSet<_> =
                    acting.into_iter().filter(|world| world.tables.rows == seen).collect();
                if fitting.is_empty() {
                    return wrong(at, Expected::Tables(tables));
                }
                fitting
            }
            Event::ActionEnds if is_execute => moved(Some(Stage::Acting), Stage::Acted),
            Event::Returned(_) | Event::Raised { .. } => {
                let fits = |world: &World| matches!(&world.stages[index], Stage::Answered(answer) if gives(call, event, answer));
                let Some(world) = before.iter().find(|world| fits(world)) else {
                    let possible = reachable(before, calls, true);
                    return wrong(
                        at,
                        Expected::Answers(
                            possible.iter().filter_map(|world| world.answer(index)).collect(),
                        ),
                    );
                };
                // In a race an action may be begun and rolled back, so even a replay may have run it.
                let is_new = call.function == Function::ExecuteAtomic
                    && world
                        .answer(index)
                        .flatten()
                        .is_none_or(|text| text.starts_with("[\"new\""));
                let is_miscounted =
                    runs[index] != usize::from(is_new) && (is_new || scenario.turns.is_empty());
                if call.function == Function::ExecuteAtomic && is_miscounted {
                    return wrong(at, Expected::Runs(is_new.into()));
                }
                before.iter().filter(|world| fits(world)).cloned().collect()
            }
            _ => before,
        };
        if worlds.is_empty() {
            return wrong(at, Expected::End);
        }
    }
    let allowed: BTreeSet<_> = worlds.into_iter().map(|world| world.tables).collect();
    match has_ended.contains(&false) {
        true => wrong(log.len(), Expected::End),
        false if allowed.contains(&normal(&history.tables)) => None,
        false => wrong(log.len(), Expected::Tables(allowed)),
    }
}

/// `1` and `0` may stand for `True` and `False`.
fn gives(call: &Call, ending: &Event, answer: &Answer) -> bool {
    match (ending, answer) {
        (Event::Raised { kind, .. }, None) => kind == "action",
        (Event::Returned(text), Some(answer)) => match (text.as_str(), answer.as_str()) {
            ("1", "true") | ("0", "false") => call.function.is_fenced(),
            _ => text.parse::<Value>().is_ok_and(|value| Some(value) == answer.parse().ok()),
        },
        _ => false,
    }
}

/// Every ending that a correct answer may have, whatever its statements. A call that dies has no answer.
pub fn endings(scenario: &Scenario) -> BTreeSet<(Vec<Answer>, Tables)> {
    let calls = &scenario.calls;
    let dies = |index: usize| scenario.turns.iter().any(|turn| turn.call == index && turn.dies);
    let together = if scenario.turns.is_empty() { 1 } else { calls.len() };
    let mut worlds = BTreeSet::from([World::first(scenario)]);
    for group in Vec::from_iter(0..calls.len()).chunks(together) {
        let begun = |world| {
            group.iter().fold(world, |world: World, index| world.with(*index, Stage::Begun))
        };
        worlds = reachable(worlds.into_iter().map(begun).collect(), calls, true);
        worlds.retain(|world| {
            group.iter().all(|index| dies(*index) || world.answer(*index).is_some())
        });
    }
    let answers = |world: &World| {
        (0..calls.len())
            .filter(|index| !dies(*index))
            .filter_map(|index| world.answer(index))
            .collect()
    };
    worlds.iter().map(|world| (answers(world), world.tables.clone())).collect()
}

/// With `acts_freely`, an action may begin and end at any time.
fn reachable(mut worlds: BTreeSet<World>, calls: &[Call], acts_freely: bool) -> BTreeSet<World> {
    let mut pending = Vec::from_iter(worlds.iter().cloned());
    while let Some(world) = pending.pop() {
        for (index, call) in calls.iter().enumerate() {
            let next = match world.stages[index] {
                Stage::Begun => {
                    [Some(world.after(index, call, first_moment)), world.without_expired(call)]
                }
                Stage::Acted => [Some(world.after(index, call, second_moment)), None],
                Stage::Claimed | Stage::Acting if acts_freely => {
                    [Some(world.with(index, Stage::Acted)), None]
                }
                _ => continue,
            };
            pending.extend(next.into_iter().flatten().filter(|next| worlds.insert(next.clone())));
        }
    }
    worlds
}

impl World {
    fn first(scenario: &Scenario) -> World {
        World {
            tables: starting_tables(scenario),
            stages: vec![Stage::Unbegun; scenario.calls.len()],
        }
    }

    fn with(&self, index: usize, stage: Stage) -> World {
        let mut next = self.clone();
        next.stages[index] = stage;
        next
    }

    fn answer(&self, index: usize) -> Option<Answer> {
        if let Stage::Answered(answer) = &self.stages[index] { Some(answer.clone()) } else { None }
    }

    fn after(&self, index: usize, call: &Call, moment: fn(&mut Tables, &Call) -> Stage) -> World {
        let mut next = self.clone();
        next.stages[index] = moment(&mut next.tables, call);
        next.tables.rows.sort();
        next.tables.effects.sort();
        next
    }

    /// A claim may first delete its own scope's expired row, in a moment of its own.
    fn without_expired(&self, call: &Call) -> Option<World> {
        let mut next = call.function.claims().then(|| self.clone())?;
        next.tables.rows.retain(|row| row.scope != call.scope || row.expires_at > call.now);
        Some(next)
    }
}

fn answered(value: Value) -> Stage {
    Stage::Answered(Some(value.to_string()))
}

fn first_moment(tables: &mut Tables, call: &Call) -> Stage {
    let live = tables.rows.iter().find(|row| row.scope == call.scope && row.expires_at > call.now);
    match (call.function, live) {
        (Function::Complete, _) => answered(settle(tables, call, Some(call.now)).into()),
        (Function::Release, _) => answered(settle(tables, call, None).into()),
        (Function::Purge, _) => {
            answered(tables.rows.extract_if(.., |row| row.expires_at <= call.now).count().into())
        }
        (_, Some(row)) => answered(match &row.response {
            _ if row.fingerprint != call.digest => json!(["conflict", null]),
            None => json!(["busy", null]),
            Some(text) => json!(["replay", text.parse::<Value>().unwrap_or_default()]),
        }),
        (Function::Lookup, None) => answered(json!(["new", null])),
        (Function::ExecuteAtomic, None) if call.failure.is_some() => Stage::Answered(None),
        (function, None) => {
            tables.rows.retain(|row| row.scope != call.scope);
            tables.rows.push(Row::new(
                &call.scope,
                &call.digest,
                &call.owner,
                None,
                call.now + LEASE,
            ));
            match function {
                Function::Claim => answered(json!(["new", null])),
                Function::Execute => Stage::Claimed,
                _ => {
                    tables.effects.push(call.owner.clone());
                    settle(tables, call, Some(call.now));
                    answered(json!(["new", call.response()]))
                }
            }
        }
    }
}

fn second_moment(tables: &mut Tables, call: &Call) -> Stage {
    match (settle(tables, call, call.failure.is_none().then_some(call.later)), call.failure) {
        (_, Some(_)) => Stage::Answered(None),
        (true, None) => answered(json!(["new", call.response()])),
        (false, None) => answered(json!(["lost", null])),
    }
}

/// Completes the row at that time or, with none, deletes it. Gives whether the call's owner held it.
fn settle(tables: &mut Tables, call: &Call, completed_at: Option<i64>) -> bool {
    let is_held =
        |row: &Row| row.scope == call.scope && row.owner == call.owner && row.response.is_none();
    let Some(place) = tables.rows.iter().position(is_held) else { return false };
    let row = tables.rows.remove(place);
    let completed =
        |now| Row { response: Some(call.response().to_string()), expires_at: now + KEEP, ..row };
    tables.rows.extend(completed_at.map(completed));
    true
}
