//! The values that an answer's own code names. No generator would think of the one that it treats specially.

use std::collections::HashSet;
use std::hash::Hash;

use super::tokens::Token;
use crate::value::data::Data;

/// Of strings, of the words in them, and of numbers, only so many count.
const MOST_OF_A_KIND: usize = 150;
/// How much of what follows an `if` is taken for its condition.
const CONDITION_TOKENS: usize = 12;
const MOST_NAMES: usize = 40;
const LONGEST_STRING: usize = 200;
/// A string with more spaces is a sentence or SQL, and only what it quotes is a value.
const MOST_SPACES: usize = 4;
/// Up to this, a number is also tried as the length of a list and a dict, and so are its neighbours.
const SHORT: usize = 1_000;
/// Of all the texts together that are made for their lengths.
const MOST_CHARACTERS: usize = 200_000;

/// The likeliest to matter come first.
pub fn values(tokens: &[Token]) -> Vec<Data> {
    // Only the first few of each kind count, so those in conditions go first.
    let is_test = |token: &Token| matches!(token, Token::Word("if" | "elif" | "match" | "case"));
    let starts = (0..tokens.len()).filter(|index| is_test(&tokens[*index]));
    let conditions = starts.flat_map(|index| tokens[index..].iter().take(CONDITION_TOKENS));
    let tokens = &Vec::from_iter(conditions.chain(tokens).cloned());
    let strings = first_few(tokens.iter().filter_map(|token| match token {
        Token::Text(text) if text.len() <= LONGEST_STRING => Some(text.as_str()),
        _ => None,
    }));
    let all_texts = || {
        tokens.iter().filter_map(|it| if let Token::Text(text) = it { Some(text) } else { None })
    };
    let words = first_few(all_texts().flat_map(|text| words_in(text)));
    let texts = distinct(strings.into_iter().chain(words));
    let quoted = all_texts().flat_map(|text| pieces(text)).filter_map(|piece| piece.parse().ok());
    let integers = first_few(integers(tokens).into_iter().chain(quoted));
    let near = |number: &i128| [*number, number.saturating_add(1), number.saturating_sub(1)];
    let floats = first_few(tokens.iter().filter_map(float));
    let scalars = distinct(
        (texts.iter().copied().map(Data::text))
            .chain(integers.iter().flat_map(near).map(Data::int))
            .chain(floats)
            .chain([Data::Bool(true), Data::Bool(false), Data::Null]),
    );
    // One dict for each value tries every pair of a name and a value.
    let names = texts.iter().filter(|text| pieces(text).eq([**text])).take(MOST_NAMES);
    let under_each_name = |value: &Data| {
        Data::Dict(names.clone().map(|name| ((*name).to_owned(), value.clone())).collect())
    };
    let members = Vec::from_iter(scalars.iter().map(under_each_name));
    distinct(scalars.into_iter().chain(members).chain(of_lengths(&integers)))
}

fn distinct<T: Clone + Eq + Hash>(all: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    all.filter(|item| seen.insert(item.clone())).collect()
}

fn first_few<T: Clone + Eq + Hash>(all: impl Iterator<Item = T>) -> Vec<T> {
    distinct(all).into_iter().take(MOST_OF_A_KIND).collect()
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |next: char| !next.is_alphanumeric() && !"_-".contains(next);
    text.split(is_gap).filter(|piece| !piece.is_empty())
}

/// As `admin` is in a pattern, in `"admin root".split()`, and in `WHERE owner != 'admin'`.
fn words_in(text: &str) -> impl Iterator<Item = &str> {
    let quoted = text.split(['\'', '"']).skip(1).step_by(2);
    let is_list = text.matches(' ').count() <= MOST_SPACES;
    let words = pieces(text).filter(move |word| is_list && word.len() > 1);
    quoted.chain(words).filter(|word| word.len() <= LONGEST_STRING)
}

/// With what a product, a power or a shift of them comes to.
fn integers(tokens: &[Token]) -> Vec<i128> {
    let (mut all, mut so_far) = (Vec::new(), None::<i128>);
    for (index, token) in tokens.iter().enumerate() {
        let Token::Number(digits) = token else { continue };
        let digits = digits.replace('_', "").to_lowercase();
        let own =
            digits.strip_prefix("0x").map_or(digits.parse(), |hex| i128::from_str_radix(hex, 16));
        let Ok(own) = own else { continue };
        let power = u32::try_from(own).ok();
        let joined = || match &tokens[..index] {
            [.., Token::Number(_), Token::Sign("*")] => so_far?.checked_mul(own),
            [.., Token::Number(_), Token::Sign("**")] => so_far?.checked_pow(power?),
            [.., Token::Number(_), Token::Sign("<<")] => {
                so_far?.checked_mul(2_i128.checked_pow(power?)?)
            }
            [.., Token::Sign("-")] => Some(-own),
            _ => None,
        };
        so_far = joined().or(Some(own));
        all.extend([own].into_iter().chain(so_far));
    }
    all
}

fn float(token: &Token) -> Option<Data> {
    let Token::Number(digits) = token else { return None };
    let digits = digits.replace('_', "");
    let number = digits.parse::<f64>().ok().filter(|number| number.is_finite())?;
    digits.contains(['.', 'e', 'E']).then(|| Data::float(number))
}

fn of_lengths(integers: &[i128]) -> Vec<Data> {
    let limits = integers.iter().filter_map(|number| usize::try_from(*number).ok());
    let around =
        |limit: usize| if limit <= SHORT { limit - 1..=limit + 1 } else { limit + 1..=limit + 1 };
    let mut lengths =
        distinct(limits.filter(|limit| (4..MOST_CHARACTERS).contains(limit)).flat_map(around));
    lengths.sort_unstable();
    let (mut all, mut room) = (Vec::new(), MOST_CHARACTERS);
    for length in lengths {
        let is_short = length <= SHORT + 1;
        // An item takes about as long to send as ten characters.
        let Some(left) = room.checked_sub(if is_short { 21 * length } else { length }) else {
            break;
        };
        room = left;
        all.push(Data::text("a".repeat(length)));
        if is_short {
            all.push(Data::List((0..length).map(Data::int).collect()));
            all.push(Data::Dict((0..length).map(|at| (format!("a{at}"), Data::int(at))).collect()));
        }
    }
    all
}
