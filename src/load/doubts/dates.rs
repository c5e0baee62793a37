//! Text that looks like a date or a time of day, when no format has been given for it.

use crate::facts::Clock;

const MONTHS: &str =
    "january february march april may june july august september october november december";
/// The other words that a date may have, beside the name of a zone.
const DATE_WORDS: &str =
    "monday tuesday wednesday thursday friday saturday sunday am pm st nd rd th at of t z";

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

/// If it looks like a date: a text that its other spellings share.
pub fn respelled(text: &str) -> Option<String> {
    if let Some(time) = iso_time(text) {
        // A day may also be written as 20250304.
        return Some(
            time.strip_suffix(" 00:00:00").map(|day| day.replace('-', "")).unwrap_or(time),
        );
    }
    date_form(text)?;
    let spaced_once = text.replace("  ", " ");
    let unpadded = runs(&spaced_once)
        .map(|run| run.strip_prefix('0').filter(|rest| !rest.is_empty()).unwrap_or(run));
    Some(unpadded.collect())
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
