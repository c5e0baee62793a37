//! The small scenarios of each function, which are all tried, and longer ones, which are drawn.

use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;

use super::case::{Call, Case, Failure, Function, Scenario, Turn, WORKERS};
use super::model;
use super::simulation::{Row, Until};
use super::topic::{DIGESTS, NOW, OWNERS, RESPONSES, SCOPES};
use super::types::{KEEP, LEASE, Value};
use crate::engine::strategy::pick;
use crate::value::data::Data;
use Function::{Claim, Complete, Execute, ExecuteAtomic, Lookup, Purge, Release};

/// More than a batch of a thousand.
const MANY_ROWS: usize = 1_050;
const FUNCTIONS: [Function; 7] = [Lookup, Claim, Complete, Release, Purge, Execute, ExecuteAtomic];

/// A worker is stopped after each of so many steps. That is about twice what an answer needs.
fn most_steps(function: Function) -> usize {
    if function.has_action() { 13 } else { 8 }
}

fn call(function: Function) -> Call {
    let [scope, digest, owner, response] =
        [SCOPES[0], DIGESTS[0], OWNERS[0], RESPONSES[0]].map(String::from);
    Call {
        worker: 0,
        is_correct: false,
        function,
        scope,
        digest,
        owner,
        response,
        now: NOW,
        later: NOW + 5,
        failure: None,
    }
}

fn at(now: i64, call: Call) -> Call {
    Call { now, later: now + 5, ..call }
}

/// The owner of a row that a call to `function` hopes to find.
fn holder(function: Function) -> &'static str {
    if function.is_fenced() { OWNERS[0] } else { OWNERS[5] }
}

fn held(function: Function, expires_at: i64) -> Row {
    Row::new(SCOPES[0], DIGESTS[0], holder(function), None, expires_at)
}

fn completed(function: Function, expires_at: i64) -> Row {
    Row { response: Some(RESPONSES[2].to_owned()), ..held(function, expires_at) }
}

fn alone(rows: impl Into<Vec<Row>>, call: Call) -> Scenario {
    Scenario { rows: rows.into(), calls: vec![call], turns: Vec::new() }
}

fn turn(call: usize, until: Until) -> Turn {
    Turn { call, until, dies: false }
}

pub fn simplest(function: Function) -> Scenario {
    match function {
        Complete | Release => alone([held(function, NOW + 10)], call(function)),
        Purge => alone([completed(function, NOW - 10)], call(function)),
        _ => alone([], call(function)),
    }
}

/// No row, and a held and a completed one on each side of its expiry.
fn starts(function: Function) -> Vec<Vec<Row>> {
    let rows = [NOW + 1, NOW]
        .into_iter()
        .flat_map(|time| [held(function, time), completed(function, time)]);
    let second = (function == Purge).then(|| Row {
        scope: SCOPES[1].into(),
        owner: OWNERS[4].into(),
        ..completed(function, NOW)
    });
    [Vec::new()]
        .into_iter()
        .chain(rows.map(|row| [row].into_iter().chain(second.clone()).collect()))
        .collect()
}

/// The call, and the same with each way that its action can fail.
fn endings(function: Function) -> Vec<Call> {
    let failures = [Failure::Plain, Failure::Locked, Failure::Integrity]
        .into_iter()
        .filter(|_| function.has_action());
    [None]
        .into_iter()
        .chain(failures.map(Some))
        .map(|failure| Call { failure, ..call(function) })
        .collect()
}

/// Calls by a correct worker. Its clock may be behind, or past the lease, or past the time to keep.
fn rivals(function: Function) -> Vec<Call> {
    let rival = |other| Call {
        worker: 1,
        is_correct: true,
        owner: OWNERS[1].into(),
        response: RESPONSES[1].into(),
        ..call(other)
    };
    let holding = |other| Call { owner: holder(function).into(), ..rival(other) };
    let another = |other| Call { digest: DIGESTS[1].into(), ..rival(other) };
    vec![
        rival(Claim),
        at(NOW + LEASE, rival(Claim)),
        at(NOW + 2 * KEEP, another(Claim)),
        at(NOW + LEASE, rival(ExecuteAtomic)),
        at(NOW + 1, another(ExecuteAtomic)),
        holding(Complete),
        holding(Release),
        at(NOW + 2 * KEEP, rival(Purge)),
        at(NOW - 2 * LEASE, rival(Claim)),
        at(NOW - 2 * LEASE, Call { scope: SCOPES[2].into(), ..rival(Claim) }),
    ]
}

/// The same function of the answer, in another worker or in a later call.
fn twin(function: Function, worker: usize, owner: usize) -> Call {
    let owner = if function.is_fenced() { OWNERS[0] } else { OWNERS[owner] };
    Call { worker, owner: owner.into(), response: RESPONSES[1].into(), ..call(function) }
}

fn one_call(function: Function) -> Vec<Scenario> {
    // Rows under other scopes. An owner claims only once, so no owner is given two rows.
    let bystanders = |rows: &[Row]| {
        let owner = if rows.iter().any(|row| row.owner == holder(function)) {
            OWNERS[3]
        } else {
            holder(function)
        };
        [
            Row::new(SCOPES[1], DIGESTS[0], owner, None, NOW + 1),
            Row::new(SCOPES[2], DIGESTS[1], OWNERS[4], Some(RESPONSES[2]), NOW),
        ]
    };
    let times = [NOW - 1, NOW, NOW + 1, NOW + KEEP, NOW - 2 * KEEP];
    let rows = times.into_iter().flat_map(|time| [held(function, time), completed(function, time)]);
    let rows = rows.flat_map(|row| {
        let other = match function {
            Complete | Release => Row { owner: OWNERS[1].into(), ..row.clone() },
            _ => Row { fingerprint: DIGESTS[1].into(), ..row.clone() },
        };
        [vec![row], vec![other]]
    });
    let mut all = vec![simplest(function)];
    for rows in [Vec::new()].into_iter().chain(rows) {
        all.extend(
            endings(function)
                .into_iter()
                .take(if rows.iter().all(|row| row.expires_at == NOW) { 4 } else { 1 })
                .map(|call| alone(rows.clone(), call)),
        );
        all.push(alone([&rows[..], &bystanders(&rows)].concat(), call(function)));
    }
    if function == Execute {
        // A row is held until someone takes it over, however late it is.
        all.extend(
            [NOW + LEASE, NOW + 2 * KEEP].map(|later| alone([], Call { later, ..call(function) })),
        );
    }
    if function == Purge {
        let expired =
            |scope: String| Row { owner: scope.clone(), scope, ..completed(function, NOW) };
        let many = alone(
            Vec::from_iter((0..MANY_ROWS).map(|number| expired(format!("s{number}")))),
            call(function),
        );
        let dying = |steps| Scenario {
            turns: vec![Turn { dies: true, ..turn(0, Until::Steps(steps)) }],
            ..many.clone()
        };
        all.extend([1, 2, 3, 4, MANY_ROWS].map(dying));
        let live = Row { scope: "ab".into(), ..held(function, NOW + 1) };
        let unusual = ["it's", "a%", "AB"]
            .map(|scope| alone([expired(scope.into()), live.clone()], call(function)));
        all.extend(
            [many, alone(starts(function).remove(3), call(function))].into_iter().chain(unusual),
        );
    }
    all
}

fn unusual_values(function: Function) -> Vec<Scenario> {
    let (own, row) = (call(function), held(function, NOW + 1));
    let mut all = Vec::new();
    for response in [
        "null",
        "0",
        "false",
        r#""""#,
        "[]",
        "{}",
        "true",
        r#""null""#,
        r#""it's \"é\"""#,
        r#"{"b":[1.5,null],"a":"1"}"#,
    ] {
        let stored = Row { response: Some(response.into()), ..row.clone() };
        all.push(alone([stored], own.clone()));
        all.push(alone(simplest(function).rows, Call { response: response.into(), ..own.clone() }));
    }
    for (text, other) in [
        ("it's", "its"),
        ("a%", "ab"),
        ("a_", "ab"),
        ("S", "s"),
        ("\"s\"", "s"),
        ("s ", "s"),
        ("01", "1"),
        ("é", "É"),
        ("", "s"),
    ] {
        for found in [text, other] {
            let expired = Row { scope: found.into(), expires_at: NOW, ..row.clone() };
            all.push(alone([expired], Call { scope: text.into(), ..own.clone() }));
            all.push(alone(
                [Row { scope: found.into(), ..row.clone() }],
                Call { scope: text.into(), ..own.clone() },
            ));
            all.push(match function.is_fenced() {
                true => alone(
                    [Row { owner: found.into(), ..row.clone() }],
                    Call { owner: text.into(), ..own.clone() },
                ),
                false => alone(
                    [Row { fingerprint: found.into(), ..row.clone() }],
                    Call { digest: text.into(), ..own.clone() },
                ),
            });
        }
    }
    for now in [0, 5_000_000_000] {
        all.extend(
            [now, now + 1]
                .map(|expires_at| alone([held(function, expires_at)], at(now, own.clone()))),
        );
    }
    all
}

/// The cases that give a step this value. Each has it in every place where it fits, since a scenario is slow.
pub fn with_value(step: u8, value: &Data) -> Vec<Case> {
    let function = FUNCTIONS[usize::from(step) - 1];
    let Some(response) = as_response(value).map(|response| response.to_string()) else {
        return Vec::new();
    };
    let (mut own, mut row) = (Call { response, ..call(function) }, held(function, NOW + 1));
    match value {
        // SQLite's functions on text stop at a NUL.
        Data::Str(text) if !text.contains('\0') => {
            [&mut own.scope, &mut own.digest, &mut own.owner, &mut row.scope, &mut row.fingerprint]
                .into_iter()
                .chain(function.is_fenced().then_some(&mut row.owner))
                .for_each(|place| place.clone_from(text));
        }
        Data::Int(digits) => {
            own =
                at(digits.parse().ok().filter(|now| (0..1 << 40).contains(now)).unwrap_or(NOW), own)
        }
        _ => {}
    }
    let held = Row { expires_at: own.now + 1, ..row };
    let completed = Row { response: Some(own.response.clone()), ..held.clone() };
    let expired = Row { expires_at: own.now, ..completed.clone() };
    let rows = match (function, value) {
        (Complete, _) | (Release, Data::Str(_) | Data::Int(_)) => vec![held],
        (_, Data::Str(_) | Data::Int(_)) | (Execute | ExecuteAtomic, _) => vec![expired, completed],
        (Lookup | Claim, _) => vec![completed],
        (Release | Purge, _) => Vec::new(),
    };
    rows.into_iter().map(|row| alone([row], own.clone()).into()).collect()
}

/// `None` if it is too long for a history to show whole, or has a number that two languages may read apart.
fn as_response(value: &Data) -> Option<Value> {
    const LONGEST: usize = 1_500;
    let response = match value {
        Data::Null => Value::Null,
        Data::Bool(truth) => Value::from(*truth),
        Data::Int(digits) => Value::from(digits.parse::<i64>().ok()?),
        Data::Str(text) => Value::from(text.as_str()),
        Data::Dict(members) => {
            let member = |(name, value): &(String, Data)| Some((name.clone(), as_response(value)?));
            Value::Object(members.iter().map(member).collect::<Option<_>>()?)
        }
        _ => return None,
    };
    // Python writes a character that is not ASCII as up to twelve.
    let width = |next: char| if next.is_ascii_graphic() && !",:".contains(next) { 1 } else { 12 };
    (response.to_string().chars().map(width).sum::<usize>() <= LONGEST).then_some(response)
}

/// Whether the order of the two can matter, or the rival at least writes.
fn interferes(rows: &[Row], own: &Call, rival: &Call) -> bool {
    let tables = |calls: &[&Call]| {
        let calls = calls.iter().copied().cloned().collect();
        Vec::from_iter(
            model::endings(&Scenario { rows: rows.into(), calls, turns: Vec::new() })
                .into_iter()
                .map(|(_, tables)| tables),
        )
    };
    tables(&[rival]) != tables(&[]) || tables(&[own, rival]) != tables(&[own])
}

fn two_workers(function: Function) -> Vec<Scenario> {
    let (mut all, steps) = (Vec::new(), || (1..=most_steps(function)).map(Until::Steps));
    let few_steps = || steps().take(most_steps(function) / 2 + 1);
    for rows in starts(function) {
        let mut add = |calls: &[&Call], turns: &[Turn]| {
            all.push(Scenario {
                rows: rows.clone(),
                calls: calls.iter().copied().cloned().collect(),
                turns: turns.into(),
            });
        };
        let dying = |until| Turn { dies: true, ..turn(0, until) };
        let is_free = rows.iter().all(|row| row.expires_at <= NOW);
        let writes = if function.is_fenced() {
            rows.iter().any(|row| row.response.is_none())
        } else {
            is_free
        };
        for own in
            &endings(function).into_iter().take(if is_free { 2 } else { 1 }).collect::<Vec<_>>()
        {
            steps().for_each(|until| add(&[own], &[dying(until)]));
            for rival in rivals(function).iter().filter(|rival| interferes(&rows, own, rival)) {
                let pauses = steps().take(if writes { usize::MAX } else { few_steps().count() });
                pauses.chain((function == Execute && is_free).then_some(Until::Action)).for_each(
                    |until| {
                        add(&[own, rival], &[turn(0, until), turn(1, Until::End)]);
                    },
                );
            }
            // The rival holds the write lock when the call begins.
            add(&[own, &rivals(function)[1]], &[turn(1, Until::Steps(3)), turn(0, Until::End)]);
        }
        let (own, other) = (&call(function), &twin(function, 1, 1));
        for (first, second) in few_steps()
            .flat_map(|first| few_steps().map(move |second| (first, second)))
            .filter(|_| writes)
        {
            add(&[own, other], &[turn(0, first), turn(1, second), turn(0, Until::End)]);
            if rows.iter().all(|row| row.response.is_none()) {
                add(&[own, other], &[turn(0, first), turn(1, second), dying(Until::Steps(1))]);
            }
        }
    }
    all
}

/// A worker calls again, after another has changed the row.
fn histories(function: Function) -> Vec<Scenario> {
    let (mut all, again) = (Vec::new(), twin(function, 0, 2));
    for rows in starts(function) {
        let mut add = |calls: &[&Call]| {
            all.push(Scenario {
                rows: rows.clone(),
                calls: calls.iter().copied().cloned().collect(),
                turns: Vec::new(),
            })
        };
        for first in endings(function).iter().take(2) {
            for second in [
                again.clone(),
                twin(function, 1, 2),
                at(NOW + 2 * KEEP, again.clone()),
                at(NOW - 1, again.clone()),
                Call { digest: DIGESTS[1].into(), ..again.clone() },
                Call { scope: SCOPES[1].into(), ..again.clone() },
            ] {
                add(&[first, &second]);
            }
            for rival in &rivals(function) {
                add(&[first, rival, &again]);
                if function.is_fenced() && rival.function == Claim {
                    // The worker now acts for the new claim.
                    add(&[first, rival, &Call { owner: rival.owner.clone(), ..again.clone() }]);
                }
            }
        }
    }
    all
}

/// Every scenario of up to two preemptions and one death, from each kind of row.
pub fn small(function: Function) -> &'static [Scenario] {
    static ALL: [LazyLock<Vec<Scenario>>; 7] = {
        fn of<const STEP: usize>() -> Vec<Scenario> {
            let function = FUNCTIONS[STEP];
            let values = if function == Purge { Vec::new() } else { unusual_values(function) };
            [one_call(function), values, two_workers(function), histories(function)].concat()
        }
        [
            LazyLock::new(of::<0>),
            LazyLock::new(of::<1>),
            LazyLock::new(of::<2>),
            LazyLock::new(of::<3>),
            LazyLock::new(of::<4>),
            LazyLock::new(of::<5>),
            LazyLock::new(of::<6>),
        ]
    };
    &ALL[function as usize - 1]
}

/// Up to three workers. With `turns` of 0 they call one after another, and the first calls again.
pub fn longer(function: Function, turns: usize, dies: bool) -> BoxedStrategy<Scenario> {
    let twins = [NOW, NOW + LEASE].map(|now| at(now, twin(function, 1, 1)));
    let others = vec(pick([rivals(function), twins.into()].concat()), 1..WORKERS);
    let any_turn = (0..WORKERS, 1..=2 * most_steps(function), 0..4_usize);
    let made = move |(rows, own, others, drawn): (_, _, _, Vec<_>)| {
        let mut calls = [vec![own], others].concat();
        calls.extend((turns == 0).then(|| twin(function, 0, 3)));
        for (worker, call) in calls.iter_mut().enumerate().filter(|(_, call)| call.worker > 0) {
            call.worker = worker;
            if call.function.claims() {
                call.owner = OWNERS[worker].into();
            }
        }
        // Short turns are the likelier.
        let own_turn = |(call, steps, halvings): (usize, usize, usize)| {
            turn(call % calls.len(), Until::Steps((steps >> halvings).max(1)))
        };
        let mut turns: Vec<_> = drawn.into_iter().map(own_turn).collect();
        turns.last_mut().into_iter().for_each(|last| last.dies = dies);
        Scenario { rows, calls, turns }
    };
    (
        pick(starts(function)),
        pick(endings(function).into_iter().take(2)),
        others,
        vec(any_turn, turns.min(2)..=turns),
    )
        .prop_map(made)
        .boxed()
}
