//! The order in which scripts count as smaller.

use super::call::Call;
use super::value::{DAY, SECOND, Unit, Value};
use crate::engine::shrink::Size;

pub const SIMPLE_CHARACTERS: &str = "ab01AB ";
/// 2024-01-01, which is the simplest date.
const FIRST_DAY: i64 = 19_723;

pub fn size_of(calls: &[Call]) -> Size {
    let values = || calls.iter().flat_map(Call::values);
    let waits = || calls.iter().map(|call| u64::from(call.wait));
    Size {
        calls: calls.len(),
        complications: values().filter(|value| matches!(value, Value::Error(_))).count()
            + calls.iter().flat_map(|call| call.reuses).count(),
        length: values()
            .map(|value| {
                1 + if value.children().is_empty() { value.length().unwrap_or(0) } else { 0 }
            })
            .sum(),
        tie_breaks: vec![values().map(weight).chain(waits()).fold(0, u64::saturating_add)],
    }
}

/// How far a value is from the simplest of its kind.
fn weight(value: &Value) -> u64 {
    let of_character =
        |next: char| SIMPLE_CHARACTERS.find(next).map_or(u64::from(next), |rank| rank as u64);
    match value {
        Value::Bool(truth) => u64::from(*truth),
        Value::Int(number) => {
            number.unsigned_abs().saturating_mul(2).saturating_add(u64::from(*number < 0))
        }
        Value::Str(text) => 1 + text.chars().map(of_character).sum::<u64>(),
        Value::Bytes(bytes) => {
            2 + bytes.iter().map(|byte| of_character(char::from(*byte))).sum::<u64>()
        }
        Value::Time(unit, count) => {
            let from_simplest = count.abs_diff(simplest_time(*unit));
            let steps = [DAY, 3_600 * SECOND, 60 * SECOND, SECOND, 1].map(i64::unsigned_abs);
            let (rank, step) =
                (0..).zip(steps).find(|(_, step)| from_simplest % step == 0).unwrap_or((0, 1));
            (from_simplest / step).saturating_add(100 * rank)
        }
        Value::Float(_) | Value::Decimal(_) | Value::Big(_) => {
            let number = value.number().filter(|number| number.is_finite()).unwrap_or(1e6);
            let spelled = if let Value::Decimal(digits) = value {
                digits.clone()
            } else {
                number.to_string()
            };
            ((number.abs() * 2.0) as u64).saturating_add(3 * spelled.len() as u64)
        }
        Value::Tuple(_) | Value::Made(..) => 1,
        _ => 0,
    }
}

pub fn simplest_time(unit: Unit) -> i64 {
    match unit {
        Unit::Date => FIRST_DAY,
        Unit::DateTime | Unit::Utc => FIRST_DAY * DAY,
        Unit::TimeOfDay | Unit::Span => 0,
    }
}
