//! The cases of step 8, one promise at a time. `execute_history.rs` mixes them.

use proptest::prelude::*;

use super::{Cases, canonical};
use crate::engine::strategy::{one_of, pick, with_sweep};
use crate::labs::common::value::body_of;
use crate::labs::common::{text, value};
use crate::labs::requests::case::{Case, Op, Part, Reply, Scope, Through};
use crate::labs::requests::strategies;
use crate::labs::requests::strategies::{EXCEPTIONS, plain_scope, returning, send};
use crate::value::data::Data;

const READ: Op = Op::Read { store: 0 };
const EMPTY: Data = Data::Dict(Vec::new());

type Sent = (Scope, Data, Data);

/// A valid request, and the response of its action.
fn sent() -> BoxedStrategy<Sent> {
    (strategies::scope(), strategies::small_body(), value::response()).boxed()
}

fn original((scope, body, response): &Sent) -> Op {
    send(scope, body, Reply::Returns(response.clone()))
}

fn resend((scope, body, _): &Sent) -> Op {
    send(scope, body, returning(7))
}

/// Each method, edge response and edge name in a request of its own.
fn edge_requests() -> Vec<Sent> {
    let responses =
        value::edge_responses().into_iter().map(|response| (plain_scope(), EMPTY, response));
    let methods = strategies::edge_methods()
        .map(|method| (Scope { method, ..plain_scope() }, EMPTY, Data::int(1)));
    let odd =
        (Scope::new("A-_", "post", "/é/A b/", &"Z".repeat(64)), value::every_name(), Data::int(1));
    responses.chain(methods).chain([odd]).collect()
}

pub fn simple() -> Cases {
    (strategies::simple_scope(), canonical::simple_body(), canonical::simple_body())
        .prop_map(|sent| [original(&sent)].into())
        .into()
}

pub fn first() -> Cases {
    sent().prop_map(|sent| [original(&sent)].into()).into()
}

pub fn resent() -> Cases {
    let often = ((plain_scope(), EMPTY, Data::int(1)), 130);
    let table = edge_requests().into_iter().map(|sent| (sent, 2));
    let bulky =
        value::bulky_bodies().into_iter().map(|bulk| ((plain_scope(), bulk.clone(), bulk), 1));
    let table = table.chain(bulky).chain([often]);
    with_sweep((sent(), 1..=3_usize), table, |(sent, times)| {
        let respelled =
            send(&strategies::recased(&sent.0), &value::reordered(&sent.1), returning(8));
        let resends = [resend(&sent), respelled].into_iter().cycle().take(times);
        [original(&sent)].into_iter().chain(resends).collect::<Case>()
    })
}

pub fn conflict() -> Cases {
    let bodies = one_of![2 => value::near_bodies(), 1 => [strategies::small_body(), strategies::small_body()]];
    let plain = || [EMPTY, body_of(Data::int(1))];
    let near = value::edge_near_bodies()
        .into_iter()
        .chain(value::bulky_near_bodies())
        .map(|bodies| (plain_scope(), bodies, Data::int(1), false));
    let named =
        text::edge_names().map(|name| [1, 2].map(|number| Data::member(&name, Data::int(number))));
    let named = named.map(|bodies| (plain_scope(), bodies, Data::int(1), false));
    let edges = edge_requests()
        .into_iter()
        .map(move |(scope, _, response)| (scope, plain(), response, false));
    let inputs = (strategies::scope(), bodies, value::response(), any::<bool>());
    with_sweep(
        inputs,
        near.chain(named).chain(edges),
        |(scope, [first, second], response, is_warm)| {
            let sent = (scope, first, response);
            let changed = send(&sent.0, &second, returning(8));
            let later = is_warm.then(|| [resend(&sent), changed.clone()]).into_iter().flatten();
            [original(&sent)].into_iter().chain(later).chain([changed]).collect::<Case>()
        },
    )
}

pub fn neighbours() -> Cases {
    let long = ["a", "b"]
        .map(|end| Scope::new("a", "POST", &format!("{}{end}", strategies::long_path()), "a"));
    let table = strategies::near_scopes(&plain_scope())
        .into_iter()
        .chain([long])
        .map(|pair| (pair, EMPTY, EMPTY));
    let bodies = (strategies::small_body(), proptest::option::of(strategies::small_body()));
    let inputs = (strategies::neighbours(), bodies)
        .prop_map(|(pair, (body, other))| (pair, body.clone(), other.unwrap_or(body)));
    with_sweep(inputs, table, |([first, second], body, other)| {
        let [first, second] = [(first, body, Data::int(1)), (second, other, Data::int(2))];
        [original(&first), original(&second), resend(&first), resend(&second)]
    })
}

pub fn stored() -> Cases {
    let bodies = value::edge_scalars().into_iter().chain(text::edge_texts().pop().map(Data::Str));
    let bodies = bodies.map(|value| (plain_scope(), body_of(value), Data::int(1)));
    with_sweep(sent(), edge_requests().into_iter().chain(bodies), |sent| [original(&sent), READ])
}

/// What is wrong with a request.
#[derive(Clone, Debug)]
pub enum BadPart {
    Tenant(Data),
    Key(Data),
    Path(Data),
    Body(Data),
}

impl BadPart {
    pub fn any() -> BoxedStrategy<BadPart> {
        one_of![
            1 => text::non_key().prop_map(BadPart::Tenant),
            1 => text::non_key().prop_map(BadPart::Key),
            1 => pick(strategies::non_paths()).prop_map(BadPart::Path),
            1 => pick(value::non_dicts()).prop_map(BadPart::Body),
            1 => value::non_json_body().prop_map(BadPart::Body),
        ]
    }

    fn edges() -> impl Iterator<Item = BadPart> {
        let names = text::edge_non_keys()
            .into_iter()
            .flat_map(|bad| [BadPart::Tenant(bad.clone()), BadPart::Key(bad)]);
        let bodies = value::non_dicts()
            .into_iter()
            .chain(value::edge_non_json_bodies().into_iter().step_by(4));
        names
            .chain(strategies::non_paths().into_iter().map(BadPart::Path))
            .chain(bodies.map(BadPart::Body))
    }

    pub fn spoil(self, scope: &Scope, body: &Data) -> Op {
        let (mut scope, mut body) = (scope.clone(), body.clone());
        match self {
            BadPart::Tenant(bad) => scope.tenant = bad,
            BadPart::Key(bad) => scope.key = bad,
            BadPart::Path(bad) => scope.path = bad,
            BadPart::Body(bad) => body = bad,
        }
        send(&scope, &body, returning(9))
    }
}

pub fn invalid() -> Cases {
    let table = BadPart::edges().map(|bad_part| (plain_scope(), bad_part));
    with_sweep((strategies::scope(), BadPart::any()), table, |(scope, bad_part)| {
        [bad_part.spoil(&scope, &EMPTY)]
    })
}

pub fn mistyped() -> Cases {
    let paths = strategies::non_paths().into_iter().map(BadPart::Path);
    let bad_parts = pick(paths.chain(value::non_dicts().into_iter().map(BadPart::Body)));
    bad_parts.prop_map(|bad_part| [bad_part.spoil(&plain_scope(), &EMPTY)].into()).into()
}

pub fn after_refusal() -> Cases {
    let bad_part =
        one_of![1 => BadPart::any(), 1 => Just(BadPart::Body(Data::member("other", Data::int(1))))];
    (sent(), bad_part, any::<bool>(), 1..=3_usize)
        .prop_map(|(sent, bad_part, is_stored, times)| {
            let refused = std::iter::repeat_n(bad_part.spoil(&sent.0, &sent.1), times);
            let before = is_stored.then(|| original(&sent));
            before.into_iter().chain(refused).chain([READ, resend(&sent)]).collect()
        })
        .into()
}

fn edge_failures() -> impl Iterator<Item = (Sent, Reply)> {
    EXCEPTIONS
        .into_iter()
        .map(|name| ((plain_scope(), EMPTY, Data::int(1)), Reply::Raises(name.to_owned())))
}

pub fn failing() -> Cases {
    with_sweep((sent(), strategies::raising()), edge_failures(), |((scope, body, _), error)| {
        [send(&scope, &body, error)]
    })
}

pub fn retried() -> Cases {
    let inputs = ((sent(), strategies::raising()), 1..=4_usize, any::<bool>());
    let table = edge_failures().map(|failure| (failure, 1, false));
    with_sweep(inputs, table, |((sent, error), times, changes_body)| {
        let bystander = send(&Scope::new("by", "PUT", "/", "stander"), &EMPTY, returning(1));
        let body = if changes_body { Data::member("other", Data::int(1)) } else { sent.1.clone() };
        let failures = std::iter::repeat_n(send(&sent.0, &body, error), times);
        [bystander]
            .into_iter()
            .chain(failures)
            .chain([READ, original(&sent), resend(&sent)])
            .collect::<Case>()
    })
}

pub fn edited() -> Cases {
    let [edit, look]: [fn(usize, Part) -> Op; 2] =
        [|call, part| Op::Edit { call, part }, |call, part| Op::Look { call, part }];
    let shapes = value::edge_containers().into_iter().step_by(2);
    let table = shapes.flat_map(|response| (0..3).map(move |script| (response.clone(), script)));
    with_sweep((value::container(), 0..4), table, move |(response, script)| {
        let sent = (plain_scope(), EMPTY, response);
        let (first, again) = (original(&sent), || resend(&sent));
        match script {
            0 => Case::from([first, edit(0, Part::Result), again(), look(0, Part::Response), READ]),
            1 => Case::from([first, edit(0, Part::Response), again(), look(0, Part::Result), READ]),
            2 => Case::from([
                first,
                again(),
                edit(1, Part::Result),
                again(),
                look(0, Part::Result),
                READ,
            ]),
            _ => Case::from([
                first,
                again(),
                again(),
                edit(2, Part::Result),
                again(),
                look(1, Part::Result),
            ]),
        }
    })
}

pub fn looked_at() -> Cases {
    let table = [(plain_scope(), value::every_name(), value::every_name())];
    with_sweep((strategies::scope(), value::body(), value::container()), table, |sent| {
        let look = |call, part| Op::Look { call, part };
        [
            original(&sent),
            resend(&sent),
            look(0, Part::Body),
            look(0, Part::Response),
            look(1, Part::Body),
        ]
    })
}

pub fn body_editing() -> Cases {
    let with_edit = |sent: Sent| {
        let (scope, body, response) = sent.clone();
        let first = Op::Execute {
            store: 0,
            scope,
            body,
            action: Reply::Returns(response),
            edits_body: true,
        };
        Case::from([first, resend(&sent), Op::Again { call: 0 }])
    };
    (strategies::scope(), value::body(), value::small_int()).prop_map(with_edit).into()
}

pub fn two_stores() -> Cases {
    let both = |(sent, other): (Sent, Option<Data>)| {
        let elsewhere = (sent.0.clone(), other.unwrap_or(sent.1.clone()), Data::int(2));
        let here = Case::from([original(&sent), resend(&sent)]);
        Case::concat([here, Case::from([original(&elsewhere), resend(&elsewhere), READ])])
    };
    (sent(), proptest::option::of(strategies::small_body())).prop_map(both).into()
}

pub fn crowd() -> Cases {
    let sent = (plain_scope(), EMPTY, Data::int(1));
    let crowd = Op::Crowd { store: 0, through: Through::Execute, count: 10_001 };
    Just(Case::from([original(&sent), crowd, resend(&sent)])).into()
}

pub fn read_after_resend() -> Cases {
    let read = |response| {
        let sent = (plain_scope(), EMPTY, response);
        Case::from([original(&sent), resend(&sent), READ])
    };
    pick([Data::int(1), EMPTY]).prop_map(read).into()
}

/// The first result is edited, or else that of a resend.
pub fn result_edited() -> Cases {
    with_sweep(0..2_usize, 0..2, |call| {
        let items = Data::member("items", Data::List(vec![Data::int(1)]));
        let sent = (plain_scope(), EMPTY, items);
        [original(&sent), resend(&sent), Op::Edit { call, part: Part::Result }, resend(&sent)]
    })
}
