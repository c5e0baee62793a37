//! Scenarios and histories in words.

pub mod as_test;

use super::case::{Call, Function, History, Scenario, Turn};
use super::model::{self, Answer, Expected, Fault};
use super::simulation::{Event, Row, Tables, Until};
use super::types::Value;
use crate::engine::timeline::{Entry, Timeline};
use crate::labs::common::python::{literal, string};
use crate::value::data::data_of;

const MOST_SHOWN_ROWS: usize = 4;
const MOST_SHOWN_EVENTS: usize = 40;

fn letter(worker: usize) -> char {
    char::from(b'A' + worker as u8)
}

/// JSON as Python writes it.
fn python(value: &Value) -> String {
    literal(&data_of(&value.to_string().parse().expect("it is JSON")), "")
}

/// A result, given as JSON text. A pair is written as a tuple.
fn result(text: &str) -> String {
    match text.parse() {
        Ok(Value::Array(pair)) if pair.len() == 2 => {
            format!("({}, {})", python(&pair[0]), python(&pair[1]))
        }
        Ok(value) => python(&value),
        Err(_) => text.to_owned(),
    }
}

/// What follows `db` in a call.
fn arguments(
    call: &Call,
    quote: fn(&str) -> String,
    response: &str,
    action: &str,
    clock: &str,
) -> String {
    let ([scope, digest, owner], now) =
        ([&call.scope, &call.digest, &call.owner].map(|text| quote(text)), call.now);
    match call.function {
        Function::Lookup => format!("{scope}, {digest}, {now}"),
        Function::Claim => format!("{scope}, {digest}, {owner}, {now}"),
        Function::Complete => format!("{scope}, {owner}, {response}, {now}"),
        Function::Release => format!("{scope}, {owner}"),
        Function::Purge => now.to_string(),
        Function::Execute => format!("{scope}, {digest}, {owner}, {action}, {clock}"),
        Function::ExecuteAtomic => format!("{scope}, {digest}, {owner}, {action}, {now}"),
    }
}

fn written(call: &Call) -> String {
    let response = python(&call.response());
    let action = if call.failure.is_some() {
        "an action that fails".to_owned()
    } else {
        format!("an action that gives {response}")
    };
    let clock = format!("a clock at {} then {}", call.now, call.later);
    format!("{}({})", call.function.name(), arguments(call, string, &response, &action, &clock))
}

fn row(Row { scope, fingerprint, owner, response, expires_at }: &Row) -> String {
    let [scope, fingerprint, owner] = [scope, fingerprint, owner].map(|text| string(text));
    let state = response
        .as_ref()
        .map_or(format!("held by {owner}"), |text| format!("answered {text} by {owner}"));
    format!("row {scope} for {fingerprint} {state} until {expires_at}")
}

fn tables(Tables { rows, effects }: &Tables) -> String {
    let mut parts: Vec<_> = rows.iter().take(MOST_SHOWN_ROWS).map(row).collect();
    parts.extend(
        (rows.len() > MOST_SHOWN_ROWS)
            .then(|| format!("{} more rows", rows.len() - MOST_SHOWN_ROWS)),
    );
    parts.extend(rows.is_empty().then(|| "no row".to_owned()));
    parts.extend(effects.iter().map(|name| format!("the effect of {}", string(name))));
    parts.join(", and ")
}

fn ending(event: &Event) -> String {
    match event {
        Event::Returned(text) => result(text),
        Event::Raised { kind, .. } if kind == "action" => "the action's error".to_owned(),
        Event::Raised { name, message, .. } if message.is_empty() => name.clone(),
        Event::Raised { name, message, .. } => format!("{name}: {message}"),
        _ => "no end".to_owned(),
    }
}

pub fn in_one_line(scenario: &Scenario) -> String {
    let start = (!scenario.rows.is_empty()).then(|| tables(&model::starting_tables(scenario)));
    let calls =
        scenario.calls.iter().map(|call| format!("{}: {}", letter(call.worker), written(call)));
    let turn = |&Turn { call, until, dies }: &Turn| {
        let how_far = match until {
            Until::End => "runs".to_owned(),
            Until::Action => "runs into its action".to_owned(),
            Until::Steps(1) => "takes 1 step".to_owned(),
            Until::Steps(steps) => format!("takes {steps} steps"),
        };
        format!(
            "{} {how_far}{}",
            letter(scenario.calls[call].worker),
            if dies { " and dies" } else { "" }
        )
    };
    Vec::from_iter(start.into_iter().chain(calls).chain(scenario.turns.iter().map(turn))).join("; ")
}

/// What was expected and what was observed.
pub fn contrast(scenario: &Scenario, history: &History, fault: &Fault) -> [String; 2] {
    let (index, event) = history.log.get(fault.at).map(|(index, event)| (*index, event)).unzip();
    let call =
        index.and_then(|index| scenario.calls.get(index)).filter(|_| scenario.calls.len() > 1);
    let who = call.map_or(String::new(), |call| format!("{} gets ", letter(call.worker)));
    let either = |all: Vec<String>| all[..all.len().min(3)].join(" or ");
    let answer =
        |answer: &Answer| answer.as_deref().map_or("the action's error".to_owned(), result);
    let runs = |count: usize| {
        ["the action does not run", "the action runs once", "the action runs again"][count]
            .to_owned()
    };
    match (&fault.expected, event) {
        (Expected::Answers(all), Some(event)) => [
            format!("{who}{}", either(all.iter().map(answer).collect())),
            format!("{who}{}", ending(event)),
        ],
        (Expected::Tables(all), Some(Event::Action { rows, .. })) => {
            let seen = Tables { rows: rows.clone(), effects: Vec::new() };
            [either(all.iter().map(tables).collect()), tables(&seen)]
                .map(|text| format!("during the action, {text}"))
        }
        (Expected::Tables(all), _) => {
            [either(all.iter().map(tables).collect()), tables(&history.tables)]
        }
        (Expected::Runs(0), _) => [runs(0), "the action runs".to_owned()],
        (Expected::Runs(_), Some(Event::Action { .. })) => [runs(1), runs(2)],
        (Expected::Runs(_), _) => [runs(1), runs(0)],
        (Expected::NoTransaction, _) => {
            ["no open transaction", "a transaction is still open"].map(String::from)
        }
        (Expected::Claim, event) => {
            let is_open = matches!(event, Some(Event::Action { in_transaction: true, .. }));
            let seen = if is_open {
                "the action runs inside a transaction"
            } else {
                "the action runs with no claim"
            };
            ["the claim is committed before the action", seen].map(String::from)
        }
        _ => {
            let endless = || "it tries again or waits without end".to_owned();
            [
                "the call ends".to_owned(),
                history.death.as_ref().map_or_else(endless, ToString::to_string),
            ]
        }
    }
}

pub fn timeline(scenario: &Scenario, history: &History, fault: &Fault) -> Timeline {
    let mut workers: Vec<_> =
        scenario.calls.iter().map(|call| (call.worker, call.is_correct)).collect();
    workers.sort_unstable();
    workers.dedup();
    let heading = |(worker, is_correct): &(usize, bool)| {
        format!("{}{}", letter(*worker), if *is_correct { " (a correct worker)" } else { "" })
    };
    let shared = |when: &str, state: &Tables, is_wrong| Entry {
        column: None,
        text: format!("{when}: {}", tables(state)),
        is_wrong,
    };
    let entry = |(at, (index, event)): (usize, &(usize, Event))| {
        let call = scenario.calls.get(*index)?;
        let text = match event {
            Event::Committed(state) => return Some(shared("committed", state, false)),
            Event::ActionEnds => return None,
            Event::Begins => written(call),
            Event::Sql(sql) => sql.trim_end_matches(';').to_owned(),
            Event::Waits => "waits for the lock".to_owned(),
            Event::Action { .. } => "runs the action".to_owned(),
            Event::Returned(_) => format!("returns {}", ending(event)),
            Event::Raised { .. } => format!("raises {}", ending(event)),
            Event::LeftOpen => "has left a transaction open".to_owned(),
            Event::Killed => "dies".to_owned(),
            Event::Stuck => "and so on, without end".to_owned(),
        };
        let column = workers.iter().position(|(worker, _)| *worker == call.worker);
        Some(Entry { column, text, is_wrong: at == fault.at })
    };
    let shown =
        history.log.iter().enumerate().filter(|(at, _)| *at < MOST_SHOWN_EVENTS || *at == fault.at);
    let last = (fault.at == history.log.len()).then(|| shared("at the end", &history.tables, true));
    let entries = [shared("at first", &model::starting_tables(scenario), false)]
        .into_iter()
        .chain(shown.filter_map(entry));
    Timeline {
        columns: workers.iter().map(heading).collect(),
        entries: entries.chain(last).collect(),
    }
}
