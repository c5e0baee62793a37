//! Step 1.

use proptest::prelude::*;

use super::{Cases, Step, law};
use crate::engine::strategy::{one_of, pick, with_sweep};
use crate::labs::common::{single, text, value};
use crate::labs::loader::case::Op;
use crate::labs::loader::compare::DeviationRef;
use crate::labs::loader::model::{KEY_FIELDS, NOON};
use crate::labs::loader::strategies;
use crate::labs::loader::strategies::{Fact, row};
use crate::value::data::Data;

pub const STEP: Step = Step {
    number: 1,
    function: "key",
    promise: "The fingerprint of an object of user_id, event_type and event_ts alone: the SHA-256, in hex, \
        of its compact JSON with sorted members. The time is first put into UTC, as YYYY-MM-DD HH:MM:SS \
        with any fraction in full and no trailing zeros. A time with no offset is in UTC.",
    why: "A retry mints a new event_id for the same event, so only what happened can identify it.",
    laws: &[
        law(
            1,
            "fact-keyed",
            "Two plain rows have one key if they are equal, and two if they are not.",
            plain,
        )
        .about(|seen| {
            pair(seen).is_some_and(|rows| rows.iter().all(is_plain)) && seen.deviation.index == 0
        }),
        law(1, "fact-ignores-others", "Fields outside the key do not change it.", redelivered)
            .about(|seen| is_one_fact(seen) && !is_respelled(seen) && !is_reordered(seen))
            .core(),
        law(1, "fact-any-order", "The order of a row's fields does not change its key.", reordered)
            .about(|seen| is_one_fact(seen) && is_reordered(seen))
            .core(),
        law(1, "fact-one-instant", "Two spellings of an instant are one fact.", || {
            pairs(strategies::respellings())
        })
        .about(|seen| is_one_fact(seen) && is_respelled(seen))
        .core(),
        law(1, "facts-apart", "Different facts have different keys.", || {
            pairs(strategies::near_facts())
        })
        .about(|seen| pair(seen).is_some() && !is_one_fact(seen))
        .core(),
        law(
            1,
            "fact-fingerprint",
            "The key is the fingerprint of the three fields, with the time in UTC.",
            exact,
        )
        .about(|seen| pair(seen).is_none()),
    ],
};

fn pair(seen: DeviationRef<'_>) -> Option<&[Data; 2]> {
    let Op::SameFact { rows: Data::List(rows) } = seen.op() else { return None };
    rows.first_chunk()
}

fn is_plain(candidate: &Data) -> bool {
    let word = |name| {
        candidate.get(name).filter(|value| value.as_str().is_some_and(text::is_word)).cloned()
    };
    word(KEY_FIELDS[0])
        .zip(word(KEY_FIELDS[1]))
        .is_some_and(|(user, kind)| *candidate == row(&[user, kind, Data::text(NOON)]))
}

fn is_one_fact(seen: DeviationRef) -> bool {
    *seen.expected() == Data::Bool(true)
}

fn is_respelled(seen: DeviationRef) -> bool {
    pair(seen).is_some_and(|[first, second]| first.get("event_ts") != second.get("event_ts"))
}

fn is_reordered(seen: DeviationRef) -> bool {
    pair(seen).is_some_and(|[first, second]| first != second && first.means_the_same(second))
}

fn same(rows: [Data; 2]) -> Op {
    Op::SameFact { rows: Data::List(rows.into()) }
}

fn plain() -> Cases {
    single(
        (strategies::simple_fact(), proptest::option::of(strategies::simple_fact())),
        |(fact, other)| same([row(&fact), row(&other.unwrap_or(fact))]),
    )
}

fn redelivered() -> Cases {
    let facts = one_of![3 => strategies::simple_fact(), 1 => strategies::fact()];
    single((facts, strategies::any_time()), |(fact, later)| {
        same([strategies::copy(&fact, 48, NOON), strategies::copy(&fact, 49, &later)])
    })
}

fn reordered() -> Cases {
    single(strategies::simple_fact(), |fact| same([row(&fact), value::reordered(&row(&fact))]))
}

fn pairs(table: Vec<[Fact; 2]>) -> Cases {
    with_sweep(pick(table.clone()), table, |facts| [same(facts.each_ref().map(row))])
}

/// In ASCII alone, since the lesson escapes the rest and samekey does not.
fn exact() -> Cases {
    let times = strategies::respellings().into_iter().flatten().chain([[
        Data::Null,
        Data::text("a"),
        Data::text(NOON),
    ]]);
    let facts = (strategies::simple_fact(), strategies::any_time())
        .prop_map(|([user, kind, _], time)| [user, kind, Data::Str(time)]);
    with_sweep(facts, times, |fact| [Op::FactKey { row: row(&fact) }])
}
