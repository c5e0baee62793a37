//! Step 1.

use proptest::prelude::*;

use super::{Cases, Step, law};
use crate::engine::strategy::{mix, one_of, pick, with_sweep};
use crate::labs::common::text::LONGEST_KEY;
use crate::labs::common::{single, text};
use crate::labs::requests::case::{Case, Op};
use crate::labs::requests::compare::DeviationRef;
use crate::labs::requests::leniency;
use crate::value::data::Data;

pub const STEP: Step = Step {
    number: 1,
    function: "valid_key",
    promise: "Gives back, unchanged, a string of 1 to 64 ASCII letters, digits, `_` and `-`. \
        Anything else, a non-string too, is a ValueError.",
    why: "An empty or unbounded key must not pass for a resend.",
    laws: &[
        law(1, "key-plain", "A short word of small letters comes back unchanged.", plain)
            .about(|seen| first_key(seen).is_some_and(text::is_word)),
        law(1, "key-too-long", "A key of more than 64 characters is a ValueError.", too_long)
            .about(|seen| key(seen).is_some_and(is_too_long))
            .core(),
        law(
            1,
            "key-accepted",
            "Any 1 to 64 letters, digits, `_` and `-` come back unchanged.",
            valid,
        )
        .about(|seen| seen.refusal().is_none())
        .core(),
        law(1, "key-not-empty", "The empty string is a ValueError.", empty)
            .about(|seen| key(seen) == Some(""))
            .core(),
        law(
            1,
            "key-alphabet",
            "A key with any other character, anywhere, is a ValueError.",
            spoiled,
        )
        .about(|seen| {
            seen.refusal().is_some()
                && key(seen).is_some_and(|key| !key.is_empty() && !is_too_long(key))
        }),
        law(1, "key-is-text", "A value that is not a string is a ValueError.", non_text)
            .about(|seen| key(seen).is_none()),
        law(1, "key-ascii", "Letters and digits beyond ASCII are a ValueError.", non_ascii)
            .lenient(leniency::NON_ASCII_KEYS),
        law(
            1,
            "key-punctuation",
            "A key with a space or ordinary punctuation in it is a ValueError.",
            punctuated,
        )
        .about(|seen| key(seen).is_some_and(|key| !is_too_long(key) && key.contains(PUNCTUATION)))
        .core(),
    ],
};

fn key(seen: DeviationRef<'_>) -> Option<&str> {
    let Op::ValidKey { value } = seen.op() else { return None };
    value.as_str()
}

fn first_key(seen: DeviationRef<'_>) -> Option<&str> {
    key(seen).filter(|_| seen.earlier().is_empty())
}

fn is_too_long(key: &str) -> bool {
    key.chars().count() > LONGEST_KEY
}

fn check(key: String) -> [Op; 1] {
    [Op::ValidKey { value: Data::Str(key) }]
}

fn plain() -> Cases {
    single(text::word(), |key| Op::ValidKey { value: Data::Str(key) })
}

fn too_long() -> Cases {
    let just_over = LONGEST_KEY + 1;
    let keys = one_of![
        3 => text::key_of_length(just_over..=just_over),
        1 => text::key_of_length(just_over..=4 * LONGEST_KEY),
    ];
    let edges = "aZ0_-".chars().flat_map(move |next| {
        let tailed = format!("{}{next}", "a".repeat(LONGEST_KEY));
        [just_over, 128, 256, 257, 1_025]
            .map(|length| next.to_string().repeat(length))
            .into_iter()
            .chain([tailed])
    });
    with_sweep(keys, edges, check)
}

fn valid() -> Cases {
    let repeated = text::key().prop_map(|key| {
        [key.clone(), key.to_uppercase(), key.clone(), key]
            .into_iter()
            .flat_map(check)
            .collect::<Case>()
    });
    mix![5 => with_sweep(text::key(), text::edge_keys(), check), 1 => repeated]
}

fn empty() -> Cases {
    Just(Case::from(check(String::new()))).into()
}

fn spoiled() -> Cases {
    let last_of_all = format!("{}!", "a".repeat(LONGEST_KEY - 1));
    let edges = text::foreign_characters().flat_map(text::placements).chain([last_of_all]);
    let twice = text::spoiled_key()
        .prop_map(|key| [key.clone(), key].into_iter().flat_map(check).collect());
    mix![5 => with_sweep(text::spoiled_key(), edges, check), 1 => twice]
}

fn non_text() -> Cases {
    with_sweep(pick(text::non_texts()), text::non_texts(), |value| [Op::ValidKey { value }])
}

fn non_ascii() -> Cases {
    let keys: Vec<_> = "éßж中٣²Ａ\u{212a}ſ".chars().flat_map(text::placements).collect();
    with_sweep(pick(keys.clone()), keys, check)
}

const PUNCTUATION: [char; 4] = [' ', '/', ':', '!'];

fn punctuated() -> Cases {
    let keys = PUNCTUATION.map(|mark| format!("order{mark}one"));
    with_sweep(pick(keys.clone()), keys, check)
}
