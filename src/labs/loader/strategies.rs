//! The rows of the loader's lesson.

use proptest::collection::vec;
use proptest::prelude::*;

use super::model::{KEY_FIELDS, NOON};
use crate::engine::strategy::{one_of, pick};
use crate::labs::common::{text, value};
use crate::value::data::Data;

/// The values of the key's fields.
pub type Fact = [Data; 3];

/// Each group spells one instant.
const SPELLINGS: [&[&str]; 6] = [
    &[
        NOON,
        "2025-03-04T12:00:00Z",
        "2025-03-04T12:00:00",
        "2025-03-04T13:00:00+01:00",
        "2025-03-04 06:30:00-05:30",
        "2025-03-04 12:00:00.000",
    ],
    &["2025-03-04 12:00:00.500", "2025-03-04T12:00:00.500000Z", "2025-03-04T17:45:00.500+05:45"],
    &["2025-03-04 12:00:00.884636", "2025-03-04T12:00:00.884636+00:00"],
    &["2024-12-31 23:30:00", "2025-01-01T00:30:00+01:00"],
    &["2024-02-29 23:00:10", "2024-03-01T13:00:10+14:00", "2024-02-29 23:00:10.000000"],
    &["2025-07-01 00:10:00", "2025-06-30T19:10:00-05:00"],
];

/// Times that differ, and only just.
const NEAR_TIMES: [[&str; 2]; 8] = [
    ["2025-03-04 12:00:00.884636", "2025-03-04 12:00:00.884637"],
    [NOON, "2025-03-04 12:00:00.001"],
    [NOON, "2025-03-04 12:00:01"],
    [NOON, "2025-03-04 00:00:00"],
    [NOON, "2025-04-03 12:00:00"],
    [NOON, "2025-03-04T12:00:00+01:00"],
    ["2025-03-04T12:00:00-01:00", "2025-03-04T12:00:00+01:00"],
    ["2025-03-04 12:00:00.100", "2025-03-04 12:00:00.010"],
];

pub fn row(fact: &Fact) -> Data {
    Data::Dict(KEY_FIELDS.map(String::from).into_iter().zip(fact.clone()).collect())
}

/// One copy of a fact, as a row with the id and time of ingestion that a pipeline adds.
pub fn copy(fact: &Fact, id: usize, ingested_at: &str) -> Data {
    let added = [
        ("event_id", id.to_string()),
        ("ingested_at", ingested_at.to_owned()),
        ("payload", format!("p{}", id % 2)),
    ];
    let own = KEY_FIELDS.map(String::from).into_iter().zip(fact.clone());
    value::dict(own.chain(added.map(|(name, text)| (name.to_owned(), Data::Str(text)))))
}

pub fn any_time() -> BoxedStrategy<String> {
    let times = SPELLINGS.iter().copied().flatten().chain(NEAR_TIMES.as_flattened());
    pick(times.map(|time| (*time).to_owned()))
}

pub fn simple_fact() -> BoxedStrategy<Fact> {
    (text::word(), text::word())
        .prop_map(|(user, kind)| [user, kind, NOON.to_owned()].map(Data::Str))
        .boxed()
}

pub fn fact() -> BoxedStrategy<Fact> {
    let value = || one_of![6 => text::any_text().prop_map(Data::Str), 1 => Just(Data::Null)];
    (value(), value(), any_time())
        .prop_map(|(user, kind, time)| [user, kind, Data::Str(time)])
        .boxed()
}

fn at(time: &str) -> Fact {
    ["a", "a", time].map(Data::text)
}

pub fn respellings() -> Vec<[Fact; 2]> {
    SPELLINGS
        .iter()
        .flat_map(|group| group[1..].iter().map(|other| [at(group[0]), at(other)]))
        .collect()
}

/// Pairs of facts that a careless key takes for one.
pub fn near_facts() -> Vec<[Fact; 2]> {
    let of = |user: Data, kind: Data| [user, kind, Data::text(NOON)];
    let moved = text::odd_characters()
        .map(String::from)
        .chain(["", "-", "_", "||", ", ", "\",\""].map(String::from))
        .map(|joint| {
            [
                of(Data::Str(format!("a{joint}b")), Data::text("c")),
                of(Data::text("a"), Data::Str(format!("b{joint}c"))),
            ]
        });
    let nulls = ["", "None", "null"].map(|text| [Data::Null, Data::text(text)]);
    let long = ["a", "b"].map(|end| Data::Str("a".repeat(300) + end));
    let texts = [
        ["a", "b"],
        ["a", "A"],
        ["a", "a "],
        ["3", "03"],
        ["3", "3.0"],
        ["é", "e\u{301}"],
        ["é", "è"],
    ];
    let values = nulls.into_iter().chain(texts.map(|pair| pair.map(Data::text))).chain([long]);
    let placed = values.flat_map(|pair| {
        [
            pair.clone().map(|user| of(user, Data::text("a"))),
            pair.map(|kind| of(Data::text("a"), kind)),
        ]
    });
    let swapped =
        [["a", "b"], ["b", "a"]].map(|[user, kind]| of(Data::text(user), Data::text(kind)));
    placed.chain(moved).chain([swapped]).chain(NEAR_TIMES.map(|pair| pair.map(at))).collect()
}

/// Copies of a few facts, so that they meet again, each with an id of its own.
pub fn batch(length: std::ops::RangeInclusive<usize>) -> BoxedStrategy<Vec<Data>> {
    let pair = one_of![1 => pick(respellings()), 1 => pick(near_facts())];
    (pair, fact(), vec((pick([0, 0, 0, 1, 1, 2]), any_time()), length))
        .prop_map(|([first, second], third, copies)| {
            let facts = [first, second, third];
            // The ids are in no order, as text or as numbers.
            copies
                .into_iter()
                .enumerate()
                .map(|(index, (which, time))| copy(&facts[which], (8 + 7 * index) % 13, &time))
                .collect()
        })
        .boxed()
}
