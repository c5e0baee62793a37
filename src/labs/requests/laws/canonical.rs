//! Step 2. Step 3 draws on the same bodies.

use proptest::collection::vec;
use proptest::prelude::*;

use super::{Cases, Step, is_look, law, merges_requests};
use crate::engine::strategy::{mix, one_of, pick, with_sweep};
use crate::labs::common::value::body_of;
use crate::labs::common::{single, text, value};
use crate::labs::requests::case::{Case, Op, Part};
use crate::labs::requests::compare::DeviationRef;
use crate::labs::requests::json_diff::Difference;
use crate::labs::requests::leniency;
use crate::labs::requests::model::Reason;
use crate::value::data::Data;

pub const STEP: Step = Step {
    number: 2,
    function: "canonical",
    promise: "Takes a dict only. The text equals Python's json.dumps with sort_keys=True, \
        separators=(\",\", \":\"), ensure_ascii=False, allow_nan=False. Whatever JSON cannot hold \
        (NaN, infinities, a set, bytes, a cycle) is a ValueError.",
    why: "Member order means nothing; array order may be the order of operations.",
    laws: &[
        law(2, "canonical-is-json", "A dict of one number gives JSON text that holds it.", || {
            simple(call)
        })
        .about(|seen| {
            let lost = [Difference::Structure, Difference::Text, Difference::Scalar];
            is_simple(seen) && lost.into_iter().any(|difference| seen.differs_in(difference))
        }),
        law(2, "canonical-sorted", "Members are sorted by code point, at every depth.", || {
            unsorted(call)
        })
        .about(|seen| seen.differs_in(Difference::MemberOrder))
        .core(),
        law(2, "canonical-compact", "There is no white space outside strings.", || ordinary(call))
            .about(|seen| seen.differs_in(Difference::Spacing)),
        law(2, "canonical-array-order", "The items of a list keep their order.", || lists(call))
            .about(|seen| seen.differs_in(Difference::ItemOrder))
            .core(),
        law(2, "canonical-text", "Strings are kept exactly, escaped only where JSON must.", || {
            texts(call)
        })
        .about(|seen| seen.differs_in(Difference::Text)),
        law(
            2,
            "canonical-scalars",
            "Numbers and booleans keep their value and their type.",
            || scalars(call),
        )
        .about(|seen| seen.differs_in(Difference::Scalar)),
        law(2, "canonical-dict-only", "A body that is not a dict is refused.", || non_dicts(call))
            .about(|seen| seen.refusal() == Some(Reason::NotDict)),
        law(2, "canonical-json-only", "What JSON cannot hold is a ValueError.", || non_json(call))
            .about(|seen| seen.refusal() == Some(Reason::NotJson)),
        law(2, "canonical-leaves-body", "The body is left as it was.", || looked_at(call))
            .about(is_look),
        law(
            2,
            "canonical-exact",
            "Any body, however deep or large, gives json.dumps's text.",
            || any_body(call),
        ),
        law(2, "canonical-error-type", "A body that is not a dict is a ValueError.", || {
            non_dicts(call)
        })
        .lenient(leniency::ANY_EXCEPTION),
        law(2, "canonical-floats", "Floats are spelled as Python spells them.", floats)
            .lenient(leniency::FLOAT_SPELLING),
        law(
            2,
            "canonical-tells-apart",
            "Bodies that differ in an ordinary way give different texts.",
            || changed_payments(call, false),
        )
        .about(merges_requests)
        .core(),
    ],
};

type Call = fn(Data) -> Op;

fn call(body: Data) -> Op {
    Op::Canonical { body }
}

/// The first call of a case, on a body of at most one word and a small number.
pub fn is_simple(seen: DeviationRef) -> bool {
    let Some(Data::Dict(members)) = seen.op().body() else { return false };
    let is_small = |digits: &str| digits.parse().is_ok_and(|number| (1..100).contains(&number));
    seen.earlier().is_empty()
        && matches!(&members[..], [(name, Data::Int(digits))] if text::is_word(name) && is_small(digits))
}

pub fn simple_body() -> BoxedStrategy<Data> {
    (text::word(), value::small_int()).prop_map(|(name, number)| Data::member(name, number)).boxed()
}

pub fn simple(call: Call) -> Cases {
    single(simple_body(), call)
}

fn swept(
    call: Call,
    bodies: BoxedStrategy<Data>,
    table: impl IntoIterator<Item = Data> + 'static,
) -> Cases {
    with_sweep(bodies, table, move |body| [call(body)])
}

pub fn ordinary(call: Call) -> Cases {
    single(value::body(), call)
}

pub fn unsorted(call: Call) -> Cases {
    let shuffled = value::dict_of(value::json(1), 3..=6);
    let pair = value::dict(["b", "a"].map(|name| (name.to_owned(), Data::int(0))));
    let in_list = |inner: &Data| Data::List(vec![Data::int(0), inner.clone()]);
    let placed =
        [body_of(pair.clone()), body_of(in_list(&pair)), body_of(in_list(&in_list(&pair)))];
    let tables = [value::every_name(), value::reordered(&value::every_name())];
    let bodies = one_of![1 => shuffled.clone(), 1 => value::body_around(shuffled)];
    swept(call, bodies, tables.into_iter().chain(placed).chain(value::deepest(&pair, 1)))
}

pub fn lists(call: Call) -> Cases {
    let list_of = |items: BoxedStrategy<Data>| vec(items, 2..=4).prop_map(Data::List);
    let lists = one_of![
        1 => list_of(value::small_int()),
        1 => list_of(text::word().prop_map(Data::Str).boxed()),
        1 => list_of(value::json(1)),
    ];
    let kinds: [fn(i32) -> Data; 5] = [
        Data::int,
        |number| Data::float(f64::from(number) + 0.5),
        |number| Data::Str(number.to_string()),
        |number| Data::List(vec![Data::int(number)]),
        |number| Data::member("id", Data::int(number)),
    ];
    let table = kinds.map(|kind| body_of(Data::List([2, 3, 1, 2].map(kind).into())));
    swept(call, value::body_around(lists), table)
}

pub fn texts(call: Call) -> Cases {
    let both = |text: String| Data::member(text.clone(), Data::Str(text));
    let bodies = one_of![
        1 => text::any_text().prop_map(both),
        1 => value::body_around(text::any_text().prop_map(Data::Str).boxed()),
    ];
    let in_list = body_of(Data::List(text::edge_texts().into_iter().map(Data::Str).collect()));
    swept(call, bodies, text::edge_texts().into_iter().map(both).chain([in_list]))
}

pub fn scalars(call: Call) -> Cases {
    let placed = |scalar: Data| [body_of(scalar.clone()), body_of(Data::List(vec![scalar]))];
    let table = value::edge_scalars().into_iter().flat_map(placed);
    swept(call, value::body_around(value::non_text_scalar()), table)
}

pub fn non_dicts(call: Call) -> Cases {
    swept(call, pick(value::non_dicts()), value::non_dicts())
}

pub fn non_json(call: Call) -> Cases {
    swept(call, value::non_json_body(), value::edge_non_json_bodies())
}

pub fn looked_at(call: Call) -> Cases {
    let lists = body_of(Data::List(vec![Data::int(2), Data::Null, Data::int(1)]));
    let table = [value::every_name(), lists, body_of(Data::Null), body_of(Data::float(1.0))];
    with_sweep(value::body(), table, move |body| {
        [call(body), Op::Look { call: 0, part: Part::Body }]
    })
}

/// Odd shapes and sizes, and calls in a row that a cache would confuse.
pub fn any_body(call: Call) -> Cases {
    let shapes =
        value::edge_containers().into_iter().filter(|shape| !matches!(shape, Data::Dict(_)));
    let shapes = shapes.map(body_of).chain(value::deepest(&Data::List(vec![]), 1));
    let twice = [Data::List(vec![]), body_of(Data::int(0))]
        .map(|item| body_of(Data::Twice(Box::new(item))));
    let table = [Data::Dict(vec![]), body_of(Data::Dict(vec![])), body_of(Data::Null)];
    let table = table.into_iter().chain(shapes).chain(twice).chain(value::bulky_bodies());
    let edit = Op::Edit { call: 0, part: Part::Body };
    mix![
        4 => swept(call, one_of![2 => value::body(), 1 => value::body_around(value::container())], table),
        3 => with_sweep(value::near_bodies(), value::edge_near_bodies(), move |pair| pair.map(call)),
        1 => value::body().prop_map(move |body| {
            Case::from([call(body), Op::Again { call: 0 }, edit.clone(), Op::Again { call: 0 }])
        }),
        1 => (value::non_json_body(), value::body()).prop_map(move |(bad, good)| [bad, good].map(call).into()),
    ]
}

fn floats() -> Cases {
    let floats = (1..100, -30..30).prop_map(|(digits, power)| {
        body_of(Data::float(format!("{digits}e{power}").parse().expect("this is a float")))
    });
    single(floats, call)
}

/// A payment, and then the same payment with one thing changed.
pub fn changed_payments(call: Call, also_reordered: bool) -> Cases {
    let payment = |amount, currency, item, count| {
        let item = value::dict([
            ("sku".to_owned(), Data::text(item)),
            ("count".to_owned(), Data::int(count)),
        ]);
        let members = [
            ("currency", Data::text(currency)),
            ("items", Data::List(vec![item])),
            ("amount", Data::int(amount)),
        ];
        value::dict(members.map(|(name, value)| (name.to_owned(), value)))
    };
    let first = payment(5, "eur", "pen", 1);
    let changed = [
        payment(50, "eur", "pen", 1),
        payment(5, "usd", "pen", 1),
        payment(5, "eur", "ink", 1),
        payment(5, "eur", "pen", 2),
        Data::member("amount", Data::int(5)),
    ];
    let reordered = also_reordered.then(|| value::reordered(&first));
    let both_ways = |other: Data| [[first.clone(), other.clone()], [other, first.clone()]];
    let pairs: Vec<_> = changed.into_iter().chain(reordered).flat_map(both_ways).collect();
    with_sweep(pick(pairs.clone()), pairs, move |pair| pair.map(call))
}
