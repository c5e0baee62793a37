//! Values, as Python writes them.

use super::value::{DAY, RecordKind, SECOND, Unit, Value, moment};
use crate::labs::common::python;
use crate::value::data::Data;

pub fn show(value: &Value) -> String {
    literal(value, &|_| "an earlier result".to_owned())
}

/// `variable` gives the name that holds the result of an earlier call.
pub fn literal(value: &Value, variable: &dyn Fn(usize) -> String) -> String {
    let inner = |value: &Value| literal(value, variable);
    let listed = |items: &[Value]| Vec::from_iter(items.iter().map(inner)).join(", ");
    match value {
        Value::None => "None".to_owned(),
        Value::Bool(truth) => python::literal(&Data::Bool(*truth), ""),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => python::literal(&Data::Float(*number), ""),
        Value::Str(text) => python::string(text),
        Value::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
        Value::Varying(()) => "<a value that varies>".to_owned(),
        Value::Shown(text) | Value::Big(text) | Value::Function(text) | Value::Error(text) => {
            text.clone()
        }
        Value::Decimal(digits) => format!("Decimal({})", python::string(digits)),
        Value::Fraction(parts) => format!("Fraction({})", listed(parts)),
        Value::Time(unit, count) => {
            time(*unit, *count).unwrap_or_else(|| "<a time out of range>".to_owned())
        }
        Value::List(items) | Value::Items(items, false) => format!("[{}]", listed(items)),
        Value::Items(items, true) => {
            format!("[{}, ...]", listed(items))
        }
        Value::Tuple(items) => {
            format!("({}{})", listed(items), if items.len() == 1 { "," } else { "" })
        }
        Value::Set(items) if items.is_empty() => "set()".to_owned(),
        Value::Set(items) => format!("{{{}}}", listed(items)),
        Value::Dict(pairs) => {
            let pairs =
                pairs.iter().map(|(key, value)| format!("{}: {}", inner(key), inner(value)));
            format!("{{{}}}", Vec::from_iter(pairs).join(", "))
        }
        Value::Member(class, name, _) => format!("{class}.{name}"),
        Value::Record(class, kind, fields) => {
            let fields = Vec::from_iter(
                fields.iter().map(|(name, value)| format!("{name}={}", inner(value))),
            );
            match kind {
                RecordKind::Object if fields.is_empty() => format!("<{class} object>"),
                _ => format!("{class}({})", fields.join(", ")),
            }
        }
        Value::Made(maker, value) => {
            format!("{}({})", maker.rsplit('.').next().unwrap_or(maker), inner(value))
        }
        Value::Clock(_) => "clock".to_owned(),
        Value::Action(outcomes) => match &outcomes[..] {
            [Value::Error(name)] => format!("Mock(side_effect={name})"),
            [result] => format!("Mock(return_value={})", inner(result)),
            _ => format!("Mock(side_effect=cycle([{}]))", listed(outcomes)),
        },
        Value::Earlier(index) => variable(*index),
        Value::TooLarge => "<a value that is too large, or that contains itself>".to_owned(),
        Value::Other(words) => format!("<{words}>"),
    }
}

fn time(unit: Unit, count: i64) -> Option<String> {
    if unit == Unit::Span {
        let (days, rest) = (count / DAY, count % DAY);
        let parts = [("days", days), ("seconds", rest / SECOND), ("microseconds", rest % SECOND)];
        let parts = parts
            .iter()
            .filter(|(_, count)| *count != 0)
            .map(|(name, count)| format!("{name}={count}"));
        return Some(format!("timedelta({})", Vec::from_iter(parts).join(", ")));
    }
    let at = moment(if unit == Unit::Date { count.checked_mul(DAY)? } else { count })?;
    let day = format!("{}, {}, {}", at.year(), at.month(), at.day());
    let mut of_day = format!("{}, {}", at.hour(), at.minute());
    match (at.second(), at.subsec_nanosecond() / 1_000) {
        (0, 0) => {}
        (second, 0) => of_day += &format!(", {second}"),
        (second, micros) => of_day += &format!(", {second}, {micros}"),
    }
    Some(match unit {
        Unit::Date => format!("date({day})"),
        Unit::TimeOfDay => format!("time({of_day})"),
        Unit::Utc => format!("datetime({day}, {of_day}, tzinfo=timezone.utc)"),
        _ => format!("datetime({day}, {of_day})"),
    })
}
