//! Whether two values are equal as a Python test would have it, but for rounding.

use std::collections::HashSet;
use std::hash::Hash;

use super::value::{RecordKind, Value};

/// Two floats may differ by this share of their size, and by this much near 0.
const ROUNDING: f64 = 1e-7;
/// A smaller float is taken for 0 with an error of rounding. Any other must agree to three digits, however small it is.
const NEAR_ZERO: f64 = 1e-11;
/// A decimal with so many digits is a quotient that has been rounded.
const ROUNDED_DIGITS: usize = 20;

pub fn same(expected: &Value, got: &Value) -> bool {
    use Value::{Dict, Items, List, Member, Other, Record, Set, Tuple};
    match (expected, got) {
        _ if expected == got => true,
        (Value::Varying(()), _) => !is_nothing(got),
        (List(left), List(right)) | (Tuple(left), Tuple(right)) => in_order(left, right),
        (Set(left), Set(right)) => in_any_order(left, right, same),
        (Dict(left), Dict(right)) => in_any_order(left, right, |left, right| {
            same(&left.0, &right.0) && same(&left.1, &right.1)
        }),
        (Items(items, has_more), _) => same_items(items, *has_more, got),
        (Record(class, kind, fields), Record(other, _, own)) if *kind != RecordKind::Tuple => {
            let is_there =
                |(name, value): &(String, Value)| match own.iter().find(|(key, _)| key == name) {
                    Some((_, twin)) => same(value, twin),
                    None => *kind == RecordKind::Object,
                };
            class == other && fields.iter().all(is_there)
        }
        (Record(_, RecordKind::Tuple, _), _) => same(&as_tuple(expected), got),
        (_, Record(_, RecordKind::Tuple, _)) => same(expected, &as_tuple(got)),
        (Member(class, name, _), Member(other, own, _)) => class == other && name == own,
        (Member(_, _, plain), _) => **plain != Value::None && same(plain, got),
        (_, Member(_, _, plain)) => **plain != Value::None && same(expected, plain),
        // Neither is data, so there is nothing to hold against the answer.
        (Other(_), Other(_)) => true,
        _ => same_number(expected, got).unwrap_or(false),
    }
}

/// A result that varies is still seldom this.
fn is_nothing(value: &Value) -> bool {
    *value == Value::None
        || matches!(value, Value::Shown(text) if ["[]", "{}", "\"\"", "None"].contains(&text.as_str()))
}

/// Whether `got` is any iterable of these items. With `has_more`, they are only the first.
pub fn same_items(items: &[Value], has_more: bool, got: &Value) -> bool {
    let (own, own_has_more) = match got {
        Value::List(own) | Value::Tuple(own) => (own.clone(), false),
        Value::Items(own, has_more) => (own.clone(), *has_more),
        // A set has no order to be right in.
        Value::Set(own) if own.len() < 2 => (own.clone(), false),
        Value::Dict(pairs) => (pairs.iter().map(|(key, _)| key.clone()).collect(), false),
        Value::Str(text) => (text.chars().map(Value::text).collect(), false),
        _ => return false,
    };
    let cut =
        |length: usize, other: usize, is_cut: bool| if is_cut { length.min(other) } else { length };
    in_order(
        &items[..cut(items.len(), own.len(), own_has_more)],
        &own[..cut(own.len(), items.len(), has_more)],
    )
}

fn as_tuple(record: &Value) -> Value {
    Value::Tuple(record.children().into_iter().cloned().collect())
}

fn in_order(left: &[Value], right: &[Value]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
}

fn in_any_order<T: Eq + Hash>(left: &[T], right: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    let (own, others) = (HashSet::<_>::from_iter(left), HashSet::<_>::from_iter(right));
    let mut unmatched = Vec::from_iter(right.iter().rev().filter(|item| !own.contains(item)));
    let mut take = |item| {
        unmatched
            .iter()
            .rposition(|other| same(item, other))
            .map(|at| unmatched.remove(at))
            .is_some()
    };
    left.len() == right.len() && left.iter().filter(|item| !others.contains(item)).all(&mut take)
}

fn same_number(expected: &Value, got: &Value) -> Option<bool> {
    let [expected, got] = [expected, got].map(|value| match value {
        Value::Bool(truth) => Value::Int(i64::from(*truth)),
        _ => value.clone(),
    });
    let (left, right) = (expected.number()?, got.number()?);
    let within =
        |share: f64| (left - right).abs() <= share * left.abs().max(1.0) && left.is_finite();
    let has_three_digits = left.abs() < NEAR_ZERO || (left - right).abs() <= 1e-3 * left.abs();
    let is_rounded =
        |value: &Value| matches!(value, Value::Decimal(digits) if digits.len() > ROUNDED_DIGITS);
    Some(match (&expected, &got) {
        (Value::Float(_), _) => {
            left == right
                || (within(ROUNDING) && has_three_digits)
                || (left.is_nan() && right.is_nan())
        }
        // A sum of floats is the integer 0 if there are none.
        (Value::Int(whole), Value::Float(_)) => {
            (left - right).abs() <= ROUNDING && left as i64 == *whole
        }
        (Value::Decimal(_), Value::Decimal(_)) if is_rounded(&expected) || is_rounded(&got) => {
            within(1e-14)
        }
        _ => ratio(&expected)? == ratio(&got)?,
    })
}

/// In its lowest terms, if those are small enough.
fn ratio(value: &Value) -> Option<(i128, i128)> {
    let (above, below) = match value {
        Value::Int(number) => (i128::from(*number), 1),
        Value::Big(digits) => (digits.parse().ok()?, 1),
        Value::Fraction(parts) => (ratio(parts.first()?)?.0, ratio(parts.get(1)?)?.0),
        Value::Float(number) => {
            let scale = if number.get().fract() == 0.0 { 1.0 } else { 2_f64.powi(60) };
            let above = number.get() * scale;
            (above.fract() == 0.0 && above.abs() < 1e38)
                .then_some((above as i128, scale as i128))?
        }
        Value::Decimal(text) => {
            let (digits, power) = text.split_once('E').unwrap_or((text, "0"));
            let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            let power = power.parse::<i32>().ok()?.checked_sub(places as i32)?;
            let (above, scale) = (
                digits.replace('.', "").parse::<i128>().ok()?,
                10_i128.checked_pow(power.unsigned_abs())?,
            );
            if power < 0 { (above, scale) } else { (above.checked_mul(scale)?, 1) }
        }
        _ => return None,
    };
    let (mut divisor, mut rest) = (above.checked_abs()?, below.checked_abs()?);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    Some((above.checked_div(divisor)?, below.checked_div(divisor)?))
}
