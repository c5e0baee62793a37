//! Two values that `--keep` may put in the wrong order.

use super::Doubt;
use super::row::is_placeholder;
use crate::facts::{Cell, Rank, rank, usual_formats};

pub fn of(column: &str, one: &Cell, other: &Cell) -> Option<Doubt> {
    let mut both = [(rank(one)?, one), (rank(other)?, other)];
    both.sort_by(|left, right| left.0.cmp(&right.0));
    let [(less, low), (greater, high)] = both;
    let (cause, remedy) = match (less, greater) {
        (Rank::Number(_), Rank::Time(_) | Rank::Text(_)) => {
            ("it is no number", format!("With --number {column}, such a row is a bad row"))
        }
        (Rank::Time(_), Rank::Text(_)) => (
            "it is no ISO 8601 time",
            format!("Pass --time {column}, with a --time-format if it is a time"),
        ),
        (Rank::Text(less), Rank::Text(greater)) if less != greater => (
            "text is compared letter by letter",
            match () {
                () if is_placeholder(low) || is_placeholder(high) => {
                    "Leave the cell blank where there is no value".to_owned()
                }
                () if greater.contains(|next: char| next.is_ascii_digit())
                    && !usual_formats(&greater).is_empty() =>
                {
                    format!("Pass --time {column} and its --time-format")
                }
                () if is_less_by_its_numbers(&greater, &less) => {
                    "Write the column as plain numbers, or pad them with zeros".to_owned()
                }
                () => return None,
            },
        ),
        _ => return None,
    };
    let (low, high) = (low.brief(), high.brief());
    Some(Doubt::new(
        format!("--keep would take {high} to be greater than {low} in {column}, because {cause}"),
        remedy,
    ))
}

/// As `v9` is less than `v10`, and `$900` than `$1,200`.
fn is_less_by_its_numbers(one: &str, other: &str) -> bool {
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
    let ((letters, numbers), (other_letters, other_numbers)) = (parts(one), parts(other));
    letters == other_letters && numbers < other_numbers
}
