//! Keys, member names and other text.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::engine::strategy::{one_of, pick};
use crate::value::data::Data;

pub const LONGEST_KEY: usize = 64;
/// Characters that encoders, normalisers, `strip` and case mappings treat specially.
const ODD_BEYOND_ASCII: &str = "\u{80}\u{85}\u{a0}\u{ad}éÉßİıſ\u{301}\u{200b}\u{200d}\u{2010}\u{2013}\
    \u{2028}\u{2029}\u{203f}€\u{212a}\u{212b}\u{3000}中\u{d7ff}\u{e000}ﬁ\u{fb33}\u{feff}Ａ\u{fffd}\
    \u{ffff}\u{10000}😀\u{10ffff}";

/// Text that looks like JSON's own syntax, or like another value.
const PHRASES: [&str; 24] = [
    "", " ", "a b", " a ", "a  b", ", ", ": ", "\",\"", "\":\"", "\\\"", "\\n", "\\u0041", "\r\n",
    "</", "null", "true", "None", "NaN", "Infinity", "1", "1.0", "e\u{301}", "{}", "%s",
];

/// Names on which plausible orders disagree, then names that a reader might take for metadata.
const NAMES: [&str; 44] = [
    "a",
    "b",
    "A",
    "B",
    "z",
    "",
    "_",
    "aa",
    "ab",
    "a b",
    "a!",
    "a\u{200d}b",
    "1",
    "2",
    "10",
    "-1",
    "\n",
    "\"",
    "#",
    "é",
    "e\u{301}",
    "\u{fb33}",
    "😀",
    "id",
    "key",
    "amount",
    "currency",
    "error",
    "status",
    "ok",
    "meta",
    "metadata",
    "nonce",
    "timestamp",
    "created_at",
    "request_id",
    "idempotency_key",
    "trace_id",
    "_private",
    "__proto__",
    "response",
    "fingerprint",
    "replayed",
    "password",
];

pub fn string_of(
    characters: impl Strategy<Value = char> + 'static,
    length: RangeInclusive<usize>,
) -> BoxedStrategy<String> {
    vec(characters, length).prop_map(String::from_iter).boxed()
}

pub fn is_key_character(character: char) -> bool {
    matches!(character, 'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-')
}

pub fn key_characters() -> impl Iterator<Item = char> {
    ('\0'..='\u{7f}').filter(|next| is_key_character(*next))
}

/// Every ASCII character that no key may hold, and the odd ones beyond.
pub fn odd_characters() -> impl Iterator<Item = char> {
    ('\0'..='\u{7f}').filter(|next| !is_key_character(*next)).chain(ODD_BEYOND_ASCII.chars())
}

/// Characters that no key may hold, even by a leniency.
pub fn foreign_characters() -> impl Iterator<Item = char> {
    odd_characters().filter(|next| !next.is_alphanumeric())
}

/// Three to eight small letters.
pub fn word() -> BoxedStrategy<String> {
    string_of(pick('a'..='z'), 3..=8)
}

pub fn is_word(text: &str) -> bool {
    (3..=8).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_lowercase())
}

pub fn key_of_length(length: RangeInclusive<usize>) -> BoxedStrategy<String> {
    string_of(pick(key_characters()), length)
}

pub fn key() -> BoxedStrategy<String> {
    one_of![
        12 => key_of_length(1..=6),
        2 => key_of_length(7..=LONGEST_KEY),
        1 => key_of_length(LONGEST_KEY..=LONGEST_KEY),
    ]
}

/// Keys of every length, and with every allowed character at every kind of place.
pub fn edge_keys() -> Vec<String> {
    let lengths = (1..=LONGEST_KEY).map(|length| "a".repeat(length));
    let alone = key_characters().map(String::from);
    let placed = "_-0Z"
        .chars()
        .flat_map(|next| placements(next).into_iter().chain([[next; 2].iter().collect()]));
    let words = ["None", "null", "true", "007", "-1", "1e5", "a--b", "a__b", "aB-3_z"];
    let uuid = "123e4567-E89b-12d3-a456-426614174000".to_owned();
    lengths.chain(alone).chain(placed).chain(words.map(String::from)).chain([uuid]).collect()
}

/// `character` alone, first, in the middle and last.
pub fn placements(character: char) -> [String; 4] {
    [
        character.to_string(),
        format!("{character}a"),
        format!("a{character}a"),
        format!("a{character}"),
    ]
}

/// A key with one character that none may hold.
pub fn spoiled_key() -> BoxedStrategy<String> {
    let beyond = any::<char>()
        .prop_map(|next| if next.is_alphanumeric() || next.is_ascii() { '\n' } else { next });
    let foreign = one_of![4 => pick(foreign_characters()), 1 => beyond];
    (key_of_length(0..=LONGEST_KEY - 1), foreign, any::<usize>())
        .prop_map(|(mut key, foreign, place)| {
            key.insert(place % (key.len() + 1), foreign);
            key
        })
        .boxed()
}

/// Values that are not text, some of which have a length and items that look right.
pub fn non_texts() -> Vec<Data> {
    let scalars = [
        Data::Null,
        Data::int(0),
        Data::int(12),
        Data::Bool(true),
        Data::Bool(false),
        Data::float(1.5),
    ];
    let containers =
        [Data::List(vec![]), Data::List(vec![Data::text("a")]), Data::member("a", Data::int(0))];
    let others = ["bytes", "set", "object"].map(|kind| Data::Other(kind.to_owned()));
    scalars.into_iter().chain(containers).chain(others).collect()
}

/// One of each kind of thing that is no key.
pub fn edge_non_keys() -> Vec<Data> {
    let texts = ["", " ", "a\n", " a", "a ", "a b", "a!", "a.b", "a:b", "a/b", "a\"", "^", "a😀"];
    let long = Data::text("a".repeat(LONGEST_KEY + 1));
    texts.map(Data::text).into_iter().chain([long]).chain(non_texts()).collect()
}

pub fn non_key() -> BoxedStrategy<Data> {
    one_of![
        2 => pick(edge_non_keys()),
        2 => spoiled_key().prop_map(Data::Str),
        1 => key_of_length(LONGEST_KEY + 1..=4 * LONGEST_KEY).prop_map(Data::Str),
    ]
}

pub fn any_text() -> BoxedStrategy<String> {
    let character =
        one_of![3 => pick(key_characters()), 3 => pick(odd_characters()), 1 => any::<char>()];
    one_of![2 => word(), 3 => string_of(character, 1..=6), 2 => pick(PHRASES.map(String::from))]
}

pub fn edge_texts() -> Vec<String> {
    let every_odd = odd_characters().flat_map(|next| ['a', next]).collect();
    let edges = " \t\n\0\u{a0}\u{feff}\"\\".chars().flat_map(placements);
    PHRASES.map(String::from).into_iter().chain(edges).chain([every_odd]).collect()
}

pub fn edge_names() -> impl DoubleEndedIterator<Item = String> {
    NAMES.map(String::from).into_iter()
}

pub fn name() -> BoxedStrategy<String> {
    one_of![2 => string_of(pick('a'..='f'), 1..=1), 3 => pick(edge_names()), 1 => any_text()]
}

pub fn digest() -> BoxedStrategy<String> {
    let hex = || pick("0123456789abcdef".chars());
    one_of![3 => string_of(hex(), 64..=64), 1 => string_of(hex(), 1..=8)]
}
