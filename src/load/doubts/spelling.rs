//! The ways in which one value can be spelled, as when an export has been saved again.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use unicode_normalization::UnicodeNormalization;

use crate::facts::{Clock, Decimal};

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
const MONTHS: &str =
    "january february march april may june july august september october november december";
/// The other words that a date may have, beside the name of a zone.
const DATE_WORDS: &str =
    "monday tuesday wednesday thursday friday saturday sunday am pm st nd rd th at of t z";
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
pub const UUID_LENGTH: usize = 36;

pub fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(text.trim()))
}

pub fn is_month(text: &str) -> bool {
    is_among(MONTHS, text)
}

/// A long word may be cut to three letters or more.
fn is_among(words: &str, text: &str) -> bool {
    words.split(' ').any(|word| {
        text.len() >= word.len().min(3)
            && word.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text))
    })
}

/// Values that may be one have the same result.
pub fn respelled(text: &str) -> String {
    let text = unquoted(text.trim());
    let text = as_shown(text.trim());
    let is_uuid = text.len() == UUID_LENGTH
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    // A day may also be written as 20250304.
    let as_day = |time: String| {
        time.strip_suffix(" 00:00:00").map(|day| day.replace('-', "")).unwrap_or(time)
    };
    match () {
        () if is_placeholder(&text) => String::new(),
        () if is_uuid || ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(&text)) => {
            text.to_lowercase()
        }
        // As PostgreSQL writes them.
        () if text == "t" || text == "f" => (text == "t").to_string(),
        () => {
            number(&text).or_else(|| iso_time(&text).map(as_day)).unwrap_or_else(
                || match date_form(&text) {
                    Some(_) => runs(&text.replace("  ", " "))
                        .map(|run| {
                            run.strip_prefix('0').filter(|rest| !rest.is_empty()).unwrap_or(run)
                        })
                        .collect(),
                    None => text.replace("\r\n", "\n"),
                },
            )
        }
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

pub fn iso_time(text: &str) -> Option<String> {
    let is_dated = text.get(4..5) == Some("-") && text.get(7..8) == Some("-");
    is_dated.then(|| Clock::default().normalise(text).ok().map(String::from))?
}

/// If it looks like a date or a time of day: how it is written, as `0/0/0000 0:0` or `0-a-0`. Whether 03/04
/// is in March or in April is not known, so dates in two forms cannot be compared.
pub fn date_form(text: &str) -> Option<String> {
    let is_digits = |run: &str, lengths: &[usize]| {
        lengths.contains(&run.len()) && run.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_year = |run: &str| is_digits(run, &[4]) && ("1900".."2200").contains(&run);
    let is_day = |run: &str| is_digits(run, &[1, 2]) && matches!(run.parse(), Ok(1..=31));
    let is_word = |run: &str| run.starts_with(|first: char| first.is_ascii_alphabetic());
    let is_zone = |run: &str| run.len() <= 4 && run.bytes().all(|byte| byte.is_ascii_uppercase());
    let parts = Vec::from_iter(runs(text).take(if text.len() <= 40 { 40 } else { 0 }));
    let is_date = match parts[..] {
        [hour, ":", minute] | [hour, ":", minute, ":" | " ", _] => {
            is_digits(hour, &[1, 2]) && is_digits(minute, &[2])
        }
        [first, mark @ ("/" | "." | "-"), middle, same, last, ref rest @ ..] if is_day(middle) => {
            let has_year = (is_year(first) && is_day(last)) || (is_day(first) && is_year(last));
            let has_short_year =
                is_digits(last, &[2]) && is_digits(first, if mark == "/" { &[1, 2] } else { &[2] });
            mark == same
                && (has_year || has_short_year)
                && rest.first().is_none_or(|next| [" ", ", ", "T"].contains(next))
        }
        _ => {
            // A hash may have `feb` or `dec` in it, so the whole text must be a date.
            let is_part = |run: &&str| match is_word(run) {
                true => {
                    is_month(run)
                        || is_among(DATE_WORDS, run)
                        || (is_zone(run) && text.contains(':'))
                }
                false => run.len() <= 4 || text.contains(':'),
            };
            let has_year = parts.iter().any(|run| is_year(run));
            let is_spaced = !text.bytes().all(|byte| byte.is_ascii_alphanumeric());
            parts.iter().any(|run| is_word(run) && is_month(run))
                && parts.iter().any(|run| is_day(run))
                && (has_year
                    || (is_spaced
                        && parts.iter().filter(|run| is_digits(run, &[1, 2])).count() > 1))
                && parts.iter().all(is_part)
        }
    };
    let form = |run: &&str| match run.as_bytes()[0] {
        b'0'..=b'9' if run.len() == 4 => "0000".to_owned(),
        b'0'..=b'9' => "0".to_owned(),
        first if first.is_ascii_alphabetic() => "a".to_owned(),
        // A day may be padded with a space.
        _ => run.replace("  ", " "),
    };
    is_date.then(|| parts.iter().map(form).collect())
}

/// The runs of digits, of ASCII letters, and of other characters.
fn runs(text: &str) -> impl Iterator<Item = &str> {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let runs = text.as_bytes().chunk_by(move |one, other| class(one) == class(other));
    runs.map(|run| str::from_utf8(run).expect("it is cut only beside ASCII"))
}
