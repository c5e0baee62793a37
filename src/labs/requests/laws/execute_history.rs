//! Step 8 as a state machine: requests over small pools, so that they meet again.

use proptest::collection::vec;
use proptest::prelude::*;

use super::Cases;
use super::execute_cases::BadPart;
use crate::engine::strategy::{one_of, pick};
use crate::labs::common::value;
use crate::labs::requests::case::{Case, Op, Part, Reply, Scope};
use crate::labs::requests::strategies;
use crate::value::data::Data;

#[derive(Clone, Debug)]
enum Event {
    Send {
        store: usize,
        scope: usize,
        body: usize,
        action: Reply,
        edits_body: bool,
    },
    Spoil {
        scope: usize,
        bad_part: BadPart,
    },
    /// These three name an earlier request, modulo how many there are.
    Again(usize),
    Edit(usize, Part),
    Look(usize, Part),
}

pub fn histories() -> Cases {
    let rarely = || proptest::bool::weighted(0.15);
    let scope = || pick([0, 0, 0, 1, 1, 2, 3, 4]);
    let part = || pick([Part::Result, Part::Result, Part::Response, Part::Body]);
    let action =
        one_of![3 => value::response().prop_map(Reply::Returns), 1 => strategies::raising()];
    let send = (rarely(), scope(), pick([0, 0, 0, 1, 1, 2, 3]), action, rarely()).prop_map(
        |(elsewhere, scope, body, action, edits_body)| Event::Send {
            store: elsewhere.into(),
            scope,
            body,
            action,
            edits_body,
        },
    );
    let event = one_of![
        12 => send,
        1 => (scope(), BadPart::any()).prop_map(|(scope, bad_part)| Event::Spoil { scope, bad_part }),
        2 => any::<usize>().prop_map(Event::Again),
        3 => (any::<usize>(), part()).prop_map(|(request, part)| Event::Edit(request, part)),
        1 => (any::<usize>(), part()).prop_map(|(request, part)| Event::Look(request, part)),
    ];
    (strategies::neighbours(), strategies::scope(), value::near_bodies(), vec(event, 3..=14))
        .prop_map(|([first, second], third, [body, twin], events)| {
            let crossed = Scope { key: first.key.clone(), ..third.clone() };
            let scopes = [first.clone(), second, strategies::recased(&first), crossed, third];
            let bodies = [body.clone(), value::reordered(&body), twin, Data::Dict(Vec::new())];
            script(&scopes, &bodies, events)
        })
        .into()
}

fn script(scopes: &[Scope], bodies: &[Data], events: Vec<Event>) -> Case {
    let (mut ops, mut requests) = (Vec::new(), Vec::new());
    for event in events {
        let earlier =
            |choice: usize| choice.checked_rem(requests.len()).map(|index| requests[index]);
        let op = match event {
            Event::Send { store, scope, body, action, edits_body } => {
                requests.push(ops.len());
                let (scope, body) = (scopes[scope].clone(), bodies[body].clone());
                Some(Op::Execute { store, scope, body, action, edits_body })
            }
            Event::Spoil { scope, bad_part } => Some(bad_part.spoil(&scopes[scope], &bodies[0])),
            Event::Again(choice) => earlier(choice).map(|call| Op::Again { call }),
            Event::Edit(choice, part) => earlier(choice).map(|call| Op::Edit { call, part }),
            Event::Look(choice, part) => earlier(choice).map(|call| Op::Look { call, part }),
        };
        ops.extend(op);
    }
    ops.into_iter().chain([Op::Read { store: 0 }, Op::Read { store: 1 }]).collect()
}
