//! The ways in which one value can be spelled, as when an export has been saved again.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::facts::{Cell, Clock, Decimal, usual_reading};

/// The kinds of spelling that each field of the key has had, a bit for each. Two values of one kind
/// never look alike, unless it is [`OTHER`]. A target records this, so the bits may not change.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spellings(Vec<u16>);

const OTHER: u16 = 1;
const PLAIN_TEXT: u16 = 2;
const PLAIN_JSON: u16 = 4;
/// Each has the next bit.
const TIMES: [&str; 5] = [
    "0000-00-00",
    "0000-00-00 00:00:00",
    "0000-00-00T00:00:00",
    "0000-00-00T00:00:00Z",
    "0000-00-00T00:00:00.000Z",
];

impl Spellings {
    /// `None` is a cell that is not known. One that `is_converted` has one spelling, unless it is blank.
    pub fn see(&mut self, field: usize, cell: Option<&Cell>, is_converted: bool) {
        self.add(
            field,
            match cell {
                Some(cell) if is_converted && !cell.is_blank() => PLAIN_TEXT,
                Some(Cell::Text(text)) => kind_of(text),
                Some(Cell::Json(json)) if kind_of(json) == PLAIN_TEXT => PLAIN_JSON,
                Some(Cell::Null) => PLAIN_JSON,
                _ => OTHER,
            },
        );
    }

    fn add(&mut self, field: usize, kinds: u16) {
        self.0.resize(self.0.len().max(field + 1), 0);
        self.0[field] |= kinds;
    }

    pub fn include(&mut self, other: &Spellings) {
        other.0.iter().enumerate().for_each(|(field, kinds)| self.add(field, *kinds));
    }

    /// If not, no rows need be compared.
    pub fn may_look_alike(&self) -> bool {
        self.0.iter().any(|kinds| *kinds == OTHER || kinds.count_ones() > 1)
    }
}

fn kind_of(text: &str) -> u16 {
    let bytes = text.as_bytes();
    let is_plain = match bytes {
        [b'1'..=b'9', rest @ ..] => rest.iter().all(u8::is_ascii_digit),
        // `TRUE` and `Mar 4, 2025` take the long way.
        [b'a'..=b'z' | b'A'..=b'Z', .., last] if *last > b' ' && text.is_ascii() => {
            !bytes.contains(&b' ')
                && !text.eq_ignore_ascii_case("true")
                && !text.eq_ignore_ascii_case("false")
        }
        _ => false,
    };
    let fits = |form: &&str| {
        form.len() == bytes.len()
            && form
                .bytes()
                .zip(bytes)
                .all(|(form, byte)| form == *byte || (form == b'0' && byte.is_ascii_digit()))
    };
    match () {
        () if is_plain => PLAIN_TEXT,
        () => match TIMES.iter().position(fits) {
            Some(form) => (2 * PLAIN_JSON) << form,
            None if respelled(text) == text => PLAIN_TEXT,
            None => OTHER,
        },
    }
}

/// Values that may be one have the same result. So have a few others, which [`remedy`] tells apart.
pub fn respelled(text: &str) -> String {
    let text = unquoted(text.trim());
    let text = as_shown(text.trim());
    let time = || {
        let (time, _) = time(&text)?;
        // It is not known whether 03/04 is in March or in April.
        let (month, day) = (&time[5..7], &time[8..10]);
        Some(format!("~{}{}{}{}", &time[..4], month.min(day), month.max(day), &time[10..]))
    };
    let truth = || {
        ["true", "false"]
            .into_iter()
            .find(|word| word.eq_ignore_ascii_case(&text))
            .map(String::from)
    };
    number(&text).or_else(time).or_else(truth).unwrap_or_else(|| text.into_owned())
}

/// What makes one fact of two values that differ, and are [`respelled`] alike. `None` if they are surely two.
pub fn remedy(field: &str, one: &str, other: &str) -> Option<String> {
    let both = |form: fn(&str) -> Cow<str>| [one, other].map(|text| form(text).into_owned());
    let [one, other] = both(|text| unquoted(text.trim()).trim().to_owned().into());
    let is_spaced = both(|text| text.trim().into()) != both(|text| text.into());
    let option = |option: String| format!("load the sources into a new target with {option}");
    Some(match (time(&one), time(&other)) {
        _ if one == other && is_spaced => option("--trim".to_owned()),
        _ if one == other => {
            "save the sources with no extra quotes, or load them with the same --quote".to_owned()
        }
        _ if as_shown(&one) == as_shown(&other) => {
            "save the sources in one encoding, in Unicode form NFC and with no invisible characters"
                .to_owned()
        }
        (Some((one, is_iso)), Some((other, is_other_iso)))
            if is_iso == is_other_iso && one != other =>
        {
            return None;
        }
        (Some((_, true)), Some((_, true))) => option(format!("--time {field}")),
        (Some(_), Some(_)) => option(format!("--time {field} and its --time-format")),
        _ if [&one, &other].iter().all(|text| Decimal::parse(text).is_some()) => {
            option(format!("--number {field}"))
        }
        _ if number(&one).is_some() => {
            option(format!("--number {field}, and with no commas in those numbers"))
        }
        _ => "spell them alike in the sources".to_owned(),
    })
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
    String::from_iter(seen.map(|next| if next == '\u{a0}' { ' ' } else { next }).nfc()).into()
}

/// A comma may stand between thousands, or for the point. An id in hex, such as `12e4`, is no number.
pub fn number(text: &str) -> Option<String> {
    let is_hex = text.contains(['e', 'E']) && !text.contains(['.', '+', '-']);
    (!is_hex && text.bytes().all(|byte| b"0123456789+-.,eE".contains(&byte))).then_some(())?;
    let has_thousands = text
        .split(',')
        .skip(1)
        .all(|group| group.split('.').next().is_some_and(|digits| digits.len() == 3));
    Decimal::parse(&text.replace(',', if has_thousands { "" } else { "." }))
        .map(|number| number.to_string())
}

/// The time in UTC, and whether it is in ISO 8601. In any other format, the day and the month may have changed places.
fn time(text: &str) -> Option<(String, bool)> {
    let iso = || Clock::default().normalise(text).ok().map(String::from);
    match text.get(4..5) == Some("-") && text.get(7..8) == Some("-") {
        true => Some((iso()?, true)),
        false => Some((usual_reading(text)?, false)),
    }
}
