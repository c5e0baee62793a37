//! The ways in which one value can be spelled, as when an export has been saved again.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use unicode_normalization::UnicodeNormalization;

use super::dates::{self, date_form, iso_time};
use crate::facts::Decimal;

/// How programs write a value that is missing. Each can also be a real one, as `NA` is Namibia.
const PLACEHOLDERS: [&str; 20] = [
    "null",
    "(null)",
    "\\n",
    "n/a",
    "#n/a",
    "na",
    "<na>",
    "nan",
    "nat",
    "none",
    "undefined",
    "#ref!",
    "#value!",
    "#div/0!",
    "#name?",
    "#num!",
    "#null!",
    "{}",
    "[]",
    "-",
];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
pub const UUID_LENGTH: usize = 36;

pub fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(text.trim()))
}

/// Values that may be one have the same result.
pub fn respelled(text: &str) -> String {
    let text = unquoted(text.trim());
    let text = as_shown(text.trim());
    let is_uuid = text.len() == UUID_LENGTH
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    match () {
        () if is_placeholder(&text) => String::new(),
        () if is_uuid || ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(&text)) => {
            text.to_lowercase()
        }
        // As PostgreSQL writes them.
        () if text == "t" || text == "f" => (text == "t").to_string(),
        () => number(&text)
            .or_else(|| dates::respelled(&text))
            .unwrap_or_else(|| text.replace("\r\n", "\n")),
    }
}

/// What makes one fact of two values that differ, and are [`respelled`] alike.
pub fn remedy(field: &str, one: &str, other: &str) -> String {
    let is_spaced = [one, other].iter().any(|text| text.trim() != *text);
    let [one, other] = [one, other].map(|text| unquoted(text.trim()).trim().to_owned());
    let option = match () {
        () if one == other && is_spaced => "--trim".to_owned(),
        () if one == other => {
            return "save the sources with no extra quotes, or load them with the same --quote"
                .to_owned();
        }
        () if as_shown(&one) == as_shown(&other) => {
            return "save the sources in one encoding, in Unicode form NFC and with no invisible characters".to_owned();
        }
        () if iso_time(&one).is_some() && iso_time(&other).is_some() => option("--time", field),
        () if date_form(&one).or(date_form(&other)).is_some() => {
            option("--time", field) + " and a --time-format for each form"
        }
        () if Decimal::parse(&one).is_some() && Decimal::parse(&other).is_some() => {
            option("--number", field)
        }
        () if number(&one).is_some() => {
            option("--number", field)
                + ", and with no separators or currency signs in those numbers"
        }
        () => return "spell them alike in the sources".to_owned(),
    };
    format!("load the sources into a new target with {option}")
}

/// As it would be typed.
pub fn option(name: &str, column: &str) -> String {
    let is_word = column.chars().all(|next| next.is_alphanumeric() || "_-.".contains(next));
    if is_word {
        format!("{name} {column}")
    } else {
        format!("{name} '{}'", column.replace('\'', r"'\''"))
    }
}

/// Without the quotes that a cell keeps after a space or under `--quote none`, and those that tell a spreadsheet that it is text.
fn unquoted(text: &str) -> Cow<'_, str> {
    let inner = text
        .strip_prefix('=')
        .unwrap_or(text)
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    let marked = text
        .strip_prefix('\'')
        .filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    inner.map_or(marked.unwrap_or(text).into(), |inner| inner.replace("\"\"", "\"").into())
}

/// Without the differences that a screen does not show, and with UTF-8 that was read as windows-1252 put right.
fn as_shown(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let (bytes, _, is_unwritable) = WINDOWS_1252.encode(text);
    let text = str::from_utf8(&bytes).ok().filter(|_| !is_unwritable).unwrap_or(text);
    let seen = text
        .chars()
        .filter(|next| !['\u{feff}', '\u{200b}', '\u{200e}', '\u{200f}'].contains(next));
    String::from_iter(
        seen.map(|next| if next.is_whitespace() && !next.is_ascii() { ' ' } else { next }).nfc(),
    )
    .into()
}

/// A comma may stand between thousands, or for the point. An id in hex, such as `12e4`, is no number.
pub fn number(text: &str) -> Option<String> {
    let text = text.trim_matches(CURRENCIES).trim();
    text.bytes().all(|byte| b"0123456789+-., eE".contains(&byte)).then_some(())?;
    let is_hex = text.contains(['e', 'E']) && !text.contains(['.', '+', '-']);
    let without = |separator: char, point: char| {
        let (whole, fraction) = text.split_once(point).unwrap_or((text, ""));
        let is_grouped =
            !whole.starts_with('0') && whole.split(separator).skip(1).all(|group| group.len() == 3);
        let point = if fraction.is_empty() { "" } else { "." };
        is_grouped
            .then(|| Decimal::parse(&[&whole.replace(separator, ""), point, fraction].concat()))?
    };
    let others = || {
        [(',', '.'), (' ', '.'), (' ', ','), ('.', ',')]
            .into_iter()
            .find_map(|(separator, point)| without(separator, point))
    };
    let plain = Decimal::parse(text).or_else(|| text.contains([',', ' ']).then(others)?);
    let plain =
        plain.or_else(|| text.contains(',').then(|| Decimal::parse(&text.replace(',', ".")))?);
    plain.filter(|_| !is_hex).map(|number| number.to_string())
}
