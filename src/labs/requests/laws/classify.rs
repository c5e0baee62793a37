//! Step 5.

use proptest::collection::vec;
use proptest::prelude::*;

use super::remember::remember;
use super::{Cases, Step, law};
use crate::engine::strategy::{one_of, with_sweep};
use crate::labs::common::{single, text, value};
use crate::labs::requests::case::{Case, Op};
use crate::labs::requests::compare::DeviationRef;
use crate::labs::requests::model::Expected;
use crate::value::data::Data;

pub const STEP: Step = Step {
    number: 5,
    function: "classify",
    promise: "No record (None): \"new\". Its \"fingerprint\" matches: \"replay\". \
        It differs: \"conflict\".",
    why: "A known key does not prove the same request.",
    laws: &[
        law(5, "classify-new", "With no record, the answer is \"new\".", new)
            .about(|seen| seen.earlier().is_empty() && expects(seen, "new")),
        law(
            5,
            "classify-conflict",
            "A record with another fingerprint gives \"conflict\".",
            conflict,
        )
        .about(|seen| expects(seen, "conflict"))
        .core(),
        law(5, "classify-replay", "A record with the same fingerprint gives \"replay\".", replay)
            .about(|seen| expects(seen, "replay"))
            .core(),
        law(
            5,
            "classify-only-reads",
            "The answer depends on this record alone, which is left as it was.",
            series,
        )
        .about(|seen| !expects(seen, "conflict") && !expects(seen, "replay")),
    ],
};

fn expects(seen: DeviationRef, state: &str) -> bool {
    matches!(&seen.expectation().outcome, Expected::Returns(Data::Str(expected)) if expected == state)
}

fn classify(key: &str, digest: &str) -> Op {
    Op::Classify { store: 0, key: key.to_owned(), digest: digest.to_owned() }
}

fn ask(([stored, sent], response): ([String; 2], Data)) -> [Op; 2] {
    [remember("a", &stored, response), classify("a", &sent)]
}

fn new() -> Cases {
    single(text::digest(), |digest| classify("a", &digest))
}

/// `digest` beside itself with one digit changed, and beside its own start and end.
fn near_digests(digest: &str, place: usize) -> [[String; 2]; 4] {
    let place = place % digest.len();
    let mut changed = digest.to_owned();
    changed.replace_range(place..=place, if digest[place..].starts_with('0') { "1" } else { "0" });
    let (longer, zero_led) = (format!("{digest}0"), format!("0{digest}"));
    let own = || digest.to_owned();
    [[own(), changed], [own(), longer.clone()], [longer, own()], [zero_led, own()]]
}

fn conflict() -> Cases {
    let near = (text::digest(), any::<usize>(), 0..4_usize)
        .prop_map(|(digest, place, kind)| near_digests(&digest, place)[kind].clone());
    let pairs =
        one_of![1 => near, 1 => (text::digest(), text::digest()).prop_map(<[String; 2]>::from)];
    let digest = "0123456789abcdef".repeat(4);
    let reversed = [digest.clone(), digest.chars().rev().collect()];
    let places = Vec::from_iter((0..64).map(|place| near_digests(&digest, place)[0].clone()));
    let digests = places
        .into_iter()
        .chain(near_digests(&digest, 0))
        .chain([reversed])
        .map(|pair| (pair, Data::int(1)));
    let sent = Data::text(&near_digests(&digest, 0)[0][1]);
    let echoes = [Data::List(vec![sent.clone()]), Data::member("fingerprint", sent.clone()), sent];
    let responses = value::edge_responses()
        .into_iter()
        .chain(echoes)
        .map(move |edge| (near_digests(&digest, 0)[0].clone(), edge));
    with_sweep((pairs, value::response()), digests.chain(responses), ask)
}

fn replay() -> Cases {
    let same = |digest: String| [digest.clone(), digest];
    let table = value::edge_responses().into_iter().map(move |edge| (same("ab".repeat(32)), edge));
    with_sweep((text::digest().prop_map(same), value::response()), table, ask)
}

fn series() -> Cases {
    let questions = vec((0..3_usize, 0..2_usize), 2..=8);
    ([text::digest(), text::digest()], value::response(), questions)
        .prop_map(|(digests, response, questions)| {
            let stored =
                [remember("a", &digests[0], response), remember("b", &digests[1], Data::int(1))];
            let asked = questions
                .into_iter()
                .map(|(key, digest)| classify(["a", "b", "c"][key], &digests[digest]));
            stored.into_iter().chain(asked).chain([Op::Read { store: 0 }]).collect::<Case>()
        })
        .into()
}
