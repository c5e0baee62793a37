//! Bodies and responses.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;

use super::text;
use crate::engine::strategy::{one_of, pick};
use crate::value::data::Data;

/// The contract judges no nesting over 100. Ways of counting differ, so we stay two short of it.
pub const DEEPEST: usize = 98;

pub fn dict(members: impl IntoIterator<Item = (String, Data)>) -> Data {
    let mut names = HashSet::new();
    Data::Dict(members.into_iter().filter(|(name, _)| names.insert(name.clone())).collect())
}

pub fn body_of(value: Data) -> Data {
    Data::member("a", value)
}

pub fn edge_scalars() -> Vec<Data> {
    let around = |power: u32| [-1, 0, 1].map(|offset| (1_i128 << power) + offset);
    let integers = [31, 32, 53, 63, 64, 100].into_iter().flat_map(around).flat_map(|n| [n, -n]);
    let floats = [
        0.0,
        1.0,
        0.5,
        0.1,
        100.0,
        0.1 + 0.2,
        1.005,
        1.0 / 3.0,
        0.999_999_999_999_999_9,
        1e-4,
        1e-5,
        1.5e-7,
        1e15,
        1e16,
        1e21,
        1e22,
        1e23,
        123_456_789.125,
        2.980_232_238_769_531_3e-8,
        1e100,
        5e-324,
        f64::MAX,
        f64::MIN_POSITIVE,
    ];
    let floats = floats.into_iter().flat_map(|number| [number, -number]).map(Data::float);
    let huge = Data::Int(format!("1{}", "0".repeat(400)));
    let plain = [Data::Null, Data::Bool(true), Data::Bool(false), huge];
    plain
        .into_iter()
        .chain([0, 1, -1].into_iter().chain(integers).map(Data::int))
        .chain(floats)
        .collect()
}

pub fn small_int() -> BoxedStrategy<Data> {
    (1..100).prop_map(Data::int).boxed()
}

pub fn non_text_scalar() -> BoxedStrategy<Data> {
    let any_exponent = any::<u64>().prop_map(f64::from_bits);
    one_of![
        3 => small_int(),
        2 => pick([Data::Null, Data::Bool(true), Data::Bool(false), Data::int(0)]),
        2 => pick(edge_scalars()),
        1 => any::<i64>().prop_map(Data::int),
        1 => (-99_999..99_999).prop_map(|cents| Data::float(f64::from(cents) / 100.0)),
        1 => any_exponent.prop_map(|number| Data::float(if number.is_finite() { number } else { 0.5 })),
    ]
}

fn scalar() -> BoxedStrategy<Data> {
    one_of![2 => non_text_scalar(), 1 => text::any_text().prop_map(Data::Str)]
}

pub fn dict_of(values: BoxedStrategy<Data>, size: RangeInclusive<usize>) -> BoxedStrategy<Data> {
    vec((text::name(), values), size).prop_map(dict).boxed()
}

fn container_of(values: BoxedStrategy<Data>) -> BoxedStrategy<Data> {
    one_of![1 => vec(values.clone(), 0..=3).prop_map(Data::List), 1 => dict_of(values, 0..=3)]
}

/// Any JSON value of up to `levels` levels.
pub fn json(levels: usize) -> BoxedStrategy<Data> {
    let scalar = scalar();
    (0..levels)
        .fold(scalar.clone(), |inner, _| one_of![3 => scalar.clone(), 2 => container_of(inner)])
}

pub fn body() -> BoxedStrategy<Data> {
    dict_of(json(2), 0..=3)
}

/// A list or dict: something that can be shared, and edited.
pub fn container() -> BoxedStrategy<Data> {
    let twice = container_of(scalar()).prop_map(|item| Data::Twice(Box::new(item)));
    one_of![8 => container_of(json(2)), 3 => buried(container_of(scalar()), 1..=5), 1 => twice]
}

pub fn response() -> BoxedStrategy<Data> {
    one_of![1 => pick(falsy()), 1 => scalar(), 3 => container_of(json(1))]
}

fn falsy() -> [Data; 7] {
    let (list, dict) = (Data::List(vec![]), Data::Dict(vec![]));
    [Data::Null, Data::int(0), Data::float(0.0), Data::Bool(false), Data::text(""), list, dict]
}

/// Responses that code might mistake for no response, an error, a record or its own markers.
pub fn edge_responses() -> Vec<Data> {
    let words = ["new", "replay", "conflict", "pending", "{}", " A "].map(Data::text);
    let lookalikes = [
        Data::member("error", Data::text("a")),
        Data::member("status", Data::int(500)),
        Data::member("status", Data::int(404)),
        Data::member("status", Data::int(429)),
        dict(
            ["status", "status_code", "statusCode", "code"]
                .map(|name| (name.to_owned(), Data::int(503))),
        ),
        Data::member("success", Data::Bool(false)),
        Data::member("status", Data::text("error")),
        Data::member("ok", Data::Bool(false)),
        Data::member("a", Data::Null),
        dict([("fingerprint".to_owned(), Data::text("a")), ("response".to_owned(), Data::int(1))]),
    ];
    let scalars =
        [Data::Bool(true), Data::int(1), Data::int(-1), Data::float(1.0), Data::float(-0.0)];
    let tables =
        [every_name(), Data::List(text::edge_texts().into_iter().map(Data::Str).collect())];
    let common = falsy().into_iter().chain(words).chain(lookalikes).chain(scalars).chain(tables);
    common.chain(edge_scalars().chunks(8).map(|some| Data::List(some.to_vec()))).collect()
}

/// Containers of each kind inside each kind: empty, behind a scalar, deep and wide.
pub fn edge_containers() -> Vec<Data> {
    let wrappers: [fn(Data) -> Data; 4] = [
        |inner| Data::List(vec![inner]),
        |inner| Data::List(vec![Data::int(0), inner]),
        body_of,
        |inner| dict([("a".to_owned(), Data::int(0)), ("b".to_owned(), inner)]),
    ];
    let mut level = vec![Data::List(vec![]), Data::Dict(vec![])];
    let mut all = level.clone();
    for _ in 0..2 {
        level = level.iter().flat_map(|inner| wrappers.map(|wrap| wrap(inner.clone()))).collect();
        all.extend(level.clone());
    }
    all.extend(deepest(&Data::List(vec![]), 1));
    all.push(Data::List(vec![Data::List(vec![]); 300]));
    all.push(dict((0..300).map(|index| (index.to_string(), Data::Dict(vec![])))));
    all
}

/// One dict with every name in the table, in no order.
pub fn every_name() -> Data {
    dict(text::edge_names().rev().zip(1..).map(|(name, value)| (name, Data::int(value))))
}

/// `core`, of `levels` levels, as deep in a body as is judged: under dicts, and under lists.
pub fn deepest(core: &Data, levels: usize) -> [Data; 2] {
    let wrappers: [fn(Data) -> Data; 2] = [body_of, |inner| Data::List(vec![inner])];
    wrappers.map(|wrap| body_of((levels + 1..DEEPEST).fold(core.clone(), |inner, _| wrap(inner))))
}

/// Bodies past the sizes at which buffers and caches usually end.
pub fn bulky_bodies() -> Vec<Data> {
    let long_text = format!("{}é{}", "a".repeat(70_000), "z");
    vec![
        body_of(Data::Str(long_text)),
        Data::member("n".repeat(300), Data::int(0)),
        body_of(Data::List((0..1_100).rev().map(Data::int).collect())),
        dict((0..300).rev().map(|index| (index.to_string(), Data::int(index)))),
    ]
}

/// Bulky bodies that differ only at their end, or only in their middle.
pub fn bulky_near_bodies() -> [[Data; 2]; 2] {
    let half = "a".repeat(35_000);
    [
        ["a", "b"].map(|end| format!("{half}{half}{end}")),
        ["a", "b"].map(|middle| format!("{half}{middle}{half}")),
    ]
    .map(|pair| pair.map(|text| body_of(Data::Str(text))))
}

/// One list or dict around a value, with siblings on either side.
#[derive(Clone, Debug)]
pub struct Layer {
    is_list: bool,
    name: String,
    siblings: Vec<(String, Data)>,
    place: usize,
}

pub fn layers(count: RangeInclusive<usize>) -> BoxedStrategy<Vec<Layer>> {
    let siblings = vec((text::name(), scalar()), 0..=1);
    let layer = (any::<bool>(), text::name(), siblings, 0..=1_usize)
        .prop_map(|(is_list, name, siblings, place)| Layer { is_list, name, siblings, place });
    vec(layer, count).boxed()
}

pub fn bury(core: Data, layers: &[Layer]) -> Data {
    layers.iter().fold(core, |inner, layer| {
        let mut members = layer.siblings.clone();
        members.retain(|(name, _)| *name != layer.name);
        members.insert(layer.place.min(members.len()), (layer.name.clone(), inner));
        match layer.is_list {
            true => Data::List(members.into_iter().map(|(_, item)| item).collect()),
            false => Data::Dict(members),
        }
    })
}

pub fn buried(core: BoxedStrategy<Data>, count: RangeInclusive<usize>) -> BoxedStrategy<Data> {
    (core, layers(count)).prop_map(|(core, layers)| bury(core, &layers)).boxed()
}

/// A body with `core` somewhere in it.
pub fn body_around(core: BoxedStrategy<Data>) -> BoxedStrategy<Data> {
    (text::name(), buried(core, 0..=2)).prop_map(|(name, value)| Data::member(name, value)).boxed()
}

/// The same value with the members of every dict in the opposite order.
pub fn reordered(data: &Data) -> Data {
    match data {
        Data::List(items) => Data::List(items.iter().map(reordered).collect()),
        Data::Dict(members) => Data::Dict(
            members.iter().rev().map(|(name, value)| (name.clone(), reordered(value))).collect(),
        ),
        other => other.clone(),
    }
}

/// Pairs of values that differ, and that a careless comparison takes for one.
pub fn near_twins() -> Vec<[Data; 2]> {
    let list = |items: &[i32]| Data::List(items.iter().map(Data::int).collect());
    let texts =
        [["é", "e\u{301}"], ["a", "A"], ["a", "a "], ["a b", "ab"], ["é", "è"], ["\n", "\\n"]];
    let integers = [[1, 2], [-1, -2], [1 << 53, (1 << 53) + 1], [1 << 64, (1_i128 << 64) + 1]];
    let floats = [[0.0, -0.0], [1.0, 0.999_999_999_999_999_9], [0.3, 0.1 + 0.2]];
    let mixed = [
        [Data::int(1), Data::Bool(true)],
        [Data::int(1), Data::float(1.0)],
        [Data::int(0), Data::Bool(false)],
        [Data::int(1), Data::text("1")],
        [Data::Null, Data::text("")],
        [Data::Null, Data::text("None")],
        [list(&[1, 2]), list(&[2, 1])],
        [list(&[1]), list(&[1, 1])],
        [list(&[]), Data::Dict(vec![])],
        [Data::Dict(vec![]), body_of(Data::Null)],
        [body_of(Data::int(1)), Data::member("b", Data::int(1))],
        ["a", "b"].map(|end| Data::Str("a".repeat(300) + end)),
    ];
    (mixed.into_iter())
        .chain(texts.map(|pair| pair.map(Data::text)))
        .chain(integers.map(|pair| pair.map(Data::int)))
        .chain(floats.map(|pair| pair.map(Data::float)))
        .collect()
}

/// Two bodies that differ in one place, and only just.
pub fn near_bodies() -> BoxedStrategy<[Data; 2]> {
    (pick(near_twins()), text::name(), layers(0..=2))
        .prop_map(|(twins, name, layers)| {
            twins.map(|twin| Data::member(&name, bury(twin, &layers)))
        })
        .boxed()
}

pub fn edge_near_bodies() -> Vec<[Data; 2]> {
    let twins = near_twins().into_iter().map(|twins| twins.map(body_of));
    let one_more = [Data::Dict(vec![]), body_of(Data::int(0))];
    let one_less = [body_of(Data::int(0)), Data::Dict(vec![])];
    twins.chain([one_more, one_less]).collect()
}

pub fn non_dicts() -> Vec<Data> {
    let pairs = Data::List(vec![Data::List(vec![Data::text("a"), Data::int(0)])]);
    let texts = ["", "a", "{}"].map(Data::text);
    let rest = text::non_texts().into_iter().filter(|data| !matches!(data, Data::Dict(_)));
    rest.chain(texts).chain([pairs]).collect()
}

fn non_json_leaves() -> Vec<Data> {
    let floats = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(Data::float);
    let kinds = ["set", "bytes", "object", "complex", "Decimal", "date"];
    let others = kinds.map(|kind| Data::Other(kind.to_owned()));
    floats.into_iter().chain(others).chain([Data::Cycle(0)]).collect()
}

pub fn non_json_body() -> BoxedStrategy<Data> {
    let long_cycle =
        layers(1..=3).prop_map(|layers| body_of(bury(Data::Cycle(layers.len()), &layers)));
    one_of![6 => body_around(pick(non_json_leaves())), 1 => long_cycle]
}

pub fn edge_non_json_bodies() -> Vec<Data> {
    let placed = |leaf: Data| {
        let in_list = body_of(Data::List(vec![Data::int(0), leaf.clone()]));
        let in_both = body_of(Data::List(vec![Data::List(vec![body_of(leaf.clone())])]));
        [body_of(leaf.clone()), body_of(body_of(leaf)), in_list, in_both]
    };
    let deep = deepest(&Data::float(f64::NAN), 0);
    non_json_leaves().into_iter().flat_map(placed).chain(deep).collect()
}
