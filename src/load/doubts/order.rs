//! Two values that `--keep` may put in the wrong order.

use super::Doubt;
use super::dates::{date_form, is_month};
use super::spelling::{is_placeholder, option};
use crate::facts::{Cell, Rank, rank};

pub fn of(column: &str, one: &Cell, other: &Cell) -> Option<Doubt> {
    let mut both = [(rank(one)?, one), (rank(other)?, other)];
    both.sort_by(|left, right| left.0.cmp(&right.0));
    let [(less, low), (greater, high)] = both;
    let [number, time] = ["--number", "--time"].map(|name| move || option(name, column));
    let (cause, remedy) = match (less, greater) {
        (Rank::Number(_), Rank::Time(_) | Rank::Text(_)) => ("it is no number", format!("With {}, such a row is a bad row", number())),
        (Rank::Time(_), Rank::Text(_)) => ("it is no ISO 8601 time", format!("Pass {}, with a --time-format if it is a time", time())),
        (Rank::Text(less), Rank::Text(greater)) if !is_surely_in_order(&less, &greater) => ("text is compared letter by letter", match () {
            () if is_placeholder(&less) || is_placeholder(&greater) => "Leave the cell blank where there is no value".to_owned(),
            () if date_form(&greater).is_some() => format!("Pass {} and its --time-format", time()),
            () => "Write the column as plain numbers or ISO 8601 times, or pad its numbers with zeros".to_owned(),
        }),
        _ => return None,
    };
    let (low, high) = (low.brief(), high.brief());
    Some(Doubt::new(
        format!("--keep would take {high} to be greater than {low} in {column}, because {cause}"),
        remedy,
    ))
}

/// Words are in order, and so are codes of one length. Numbers within a text must be in order by value too.
fn is_surely_in_order(less: &str, greater: &str) -> bool {
    let parts = |text: &str| {
        let text = text.replace(',', "");
        let runs = text.split(|next: char| !next.is_ascii_digit()).filter(|run| !run.is_empty());
        let numbers =
            runs.map(|run| run.trim_start_matches('0')).map(|run| (run.len(), run.to_owned()));
        (
            String::from_iter(text.chars().filter(|next| next.is_alphabetic())),
            Vec::from_iter(numbers),
        )
    };
    let ((letters, numbers), (other_letters, other_numbers)) = (parts(less), parts(greater));
    let are_words =
        numbers.is_empty() && other_numbers.is_empty() && !(is_month(less) && is_month(greater));
    let is_code = |text: &str| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric()) && date_form(text).is_none()
    };
    // A date is in order only if its year comes first, and it has no name of a month, AM or offset.
    let is_year = |(digits, _): &(usize, String)| *digits == 4;
    let has_offset =
        |text: &str| text.split_once(':').is_some_and(|(_, rest)| rest.contains(['+', '-']));
    let is_sortable = numbers.first().is_some_and(is_year)
        && letters.trim_matches(['T', 'Z']).is_empty()
        && !has_offset(less)
        && !has_offset(greater);
    let may_be_date = less.contains('/')
        || date_form(less).is_some()
        || (letters.is_empty() && less.contains('-') && numbers.iter().any(is_year));
    // As in `-$5`, `$-5` and an accountant's `($5)`.
    let is_negative = |text: &str| {
        text.chars().take_while(|next| !next.is_alphanumeric()).any(|next| "-(".contains(next))
    };
    let are_by_value = letters == other_letters
        && numbers <= other_numbers
        && !is_negative(less)
        && !is_negative(greater)
        && (is_sortable || !may_be_date);
    less == greater
        || (!is_placeholder(less)
            && !is_placeholder(greater)
            && (are_words
                || are_by_value
                || (less.len() == greater.len() && is_code(less) && is_code(greater))))
}
