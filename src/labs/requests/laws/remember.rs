//! Step 6.

use proptest::collection::vec;
use proptest::prelude::*;

use super::{
    Cases, Step, follows_edit, involves_crowd, is_look, law, without_crowds, without_edits,
};
use crate::engine::strategy::{mix, one_of, pick, with_sweep};
use crate::labs::common::{spelling, text, value};
use crate::labs::requests::case::{Case, Op, Part, Through};
use crate::labs::requests::compare::DeviationRef;
use crate::labs::requests::leniency;
use crate::value::data::Data;

pub const STEP: Step = Step {
    number: 6,
    function: "remember",
    promise: "Adds {\"fingerprint\": digest, \"response\": <deep copy>} under a key not yet in \
        records. A key already there is a ValueError, and its record stays as it was.",
    why: "A shallow copy still shares the inner lists.",
    laws: &[
        law(
            6,
            "remember-stores",
            "A new key gets a record with the digest and the response.",
            simple,
        )
        .about(is_simple),
        law(
            6,
            "remember-copies",
            "Editing the response afterwards, at any depth, leaves the record as it was.",
            edited,
        )
        .about(follows_edit)
        .control(without_edits)
        .core(),
        law(6, "remember-refuses-known", "A key that has a record is a ValueError.", twice)
            .about(|seen| seen.refusal().is_some())
            .core(),
        law(6, "remember-keeps-first", "After a refusal the record is as it was.", twice)
            .about(|seen| {
                seen.refusal().is_none()
                    && seen.follows(|expectation| expectation.refusal().is_some())
            })
            .control(super::without_refusals)
            .core(),
        law(6, "remember-leaves-response", "The response is left as it was.", looked_at)
            .about(is_look),
        law(
            6,
            "remember-never-forgets",
            "No record is ever removed, however many there are.",
            crowd,
        )
        .about(involves_crowd)
        .control(without_crowds),
        law(
            6,
            "remember-any-record",
            "Any response is stored under exactly its key, in that store alone.",
            series,
        ),
        law(
            6,
            "remember-two-fields",
            "A record has no fields but fingerprint and response.",
            simple,
        )
        .lenient(leniency::EXTRA_FIELDS),
    ],
};

pub fn remember(key: &str, digest: &str, response: Data) -> Op {
    Op::Remember { store: 0, key: key.to_owned(), digest: digest.to_owned(), response }
}

const READ: Op = Op::Read { store: 0 };

/// A scope, as `execute` would pass it.
fn scope_text(key: &str) -> String {
    spelling::scope(["a", "POST", "/", key])
}

/// The case's only record holds a dict of one small number.
pub fn is_simple(seen: DeviationRef) -> bool {
    let first = seen.earlier().first().unwrap_or(seen.expectation());
    let Some(Data::Dict(members)) = first.op.response() else { return false };
    seen.earlier().len() <= 1 && matches!(&members[..], [(_, Data::Int(digits))] if digits != "0")
}

pub fn simple_record() -> BoxedStrategy<Op> {
    (text::word(), text::digest(), super::canonical::simple_body())
        .prop_map(|(key, digest, response)| remember(&key, &digest, response))
        .boxed()
}

fn simple() -> Cases {
    simple_record().prop_map(|stored| [stored, READ].into()).into()
}

fn edited() -> Cases {
    const EDIT: Op = Op::Edit { call: 0, part: Part::Response };
    let once = with_sweep(value::container(), value::edge_containers(), |response| {
        [remember("a", "a", response), EDIT, READ]
    });
    let stored_anew = value::container().prop_map(|response| {
        [
            remember("a", "a", response),
            EDIT,
            Op::Clear { store: 0 },
            Op::Again { call: 0 },
            EDIT,
            READ,
        ]
        .into()
    });
    mix![5 => once, 1 => stored_anew]
}

fn twice() -> Cases {
    let inputs = (value::response(), any::<bool>(), proptest::option::of(value::response()));
    let table = value::edge_responses().into_iter().take(14).flat_map(|first| {
        [(true, None), (true, Some(Data::int(7))), (false, None), (false, Some(Data::int(7)))]
            .map(|(same_digest, second)| (first.clone(), same_digest, second))
    });
    with_sweep(inputs, table, |(first, same_digest, second)| {
        let again =
            remember("a", if same_digest { "a" } else { "b" }, second.unwrap_or(first.clone()));
        [remember("a", "a", first), again.clone(), READ, again, READ]
    })
}

fn looked_at() -> Cases {
    with_sweep(value::container(), value::edge_responses(), |response| {
        [remember("a", "a", response), Op::Look { call: 0, part: Part::Response }]
    })
}

fn crowd() -> Cases {
    let crowd = Op::Crowd { store: 0, through: Through::Remember, count: 10_001 };
    let first = remember("a", "a", Data::int(1));
    Just(Case::from([first.clone(), crowd, first])).into()
}

fn series() -> Cases {
    let long = scope_text(&"a".repeat(300));
    let near = ["a", "A", "a ", "aa", "é", "fingerprint", "response"].map(String::from);
    let keys =
        near.into_iter().chain([scope_text("a"), scope_text("A"), long.clone() + "a", long + "b"]);
    let store = one_of![3 => Just(0), 1 => Just(1)];
    let digest = one_of![1 => Just("a".to_owned()), 1 => text::digest()];
    let response = one_of![1 => Just(Data::List(vec![])), 2 => value::response()];
    let stored = (store, pick(keys.clone()), digest, response)
        .prop_map(|(store, key, digest, response)| Op::Remember { store, key, digest, response });
    let every_key =
        keys.map(|key| remember(&key, "a", Data::int(1))).chain([READ]).collect::<Case>();
    mix![
        4 => vec(stored, 2..=5).prop_map(|ops| ops.into_iter().chain([READ, Op::Read { store: 1 }]).collect()),
        4 => with_sweep(value::json(3), value::edge_responses().into_iter().chain(value::bulky_bodies()), |response| [remember("a", "a", response), READ]),
        1 => Just(every_key),
    ]
}
