//! Cases for one answer alone, which give a step the values that the answer's own code names.

use super::call::Call;
use super::oracle::Oracle;
use super::plan::StepPlan;
use super::script::Script;
use super::value::Value;
use crate::value::data::Data;

/// Every lab's own cases have the integers up to this.
const COMMON: i64 = 3;
/// How many ordinary scripts are given each value, and how many scripts that may make.
const BASES: usize = 3;
const MOST_CASES: usize = 12;
const LONGEST: usize = 130;

pub fn cases(oracle: &'static Oracle, step: u8, plan: &StepPlan, data: &Data) -> Vec<Script> {
    let served =
        plan.usual.iter().filter(|case| case.answer.iter().all(|seen| seen.raised.is_none()));
    let mut found: Vec<Vec<Call>> = Vec::new();
    for base in served.take(if oracle.has_reference() { BASES } else { 0 }) {
        let (mut places, count) = (Vec::new(), base.calls.iter().flat_map(Call::values).count());
        // The first of each kind of value in each argument stands for the others there.
        for target in 0..count.min(100) {
            let (mut calls, mut index, mut place) = (base.calls.to_vec(), 0, None);
            for call in &mut calls {
                for (at, argument) in call.arguments.iter_mut().enumerate() {
                    argument.edit_parts(&mut |value| {
                        if index == target
                            && let Some(new) = with_value(value, data)
                        {
                            place = Some((call.name.clone(), at, std::mem::discriminant(&new)));
                            *value = new;
                        }
                        index += 1;
                    });
                }
            }
            let twins = places.iter().filter(|other| place.as_ref() == Some(other)).count();
            if place.is_some()
                && twins < 2
                && oracle.interface.admits(&calls)
                && !found.contains(&calls)
            {
                places.extend(place);
                found.push(calls);
            }
        }
    }
    found.into_iter().take(MOST_CASES).map(|calls| Script::new(oracle, step, calls)).collect()
}

/// What takes the place of `old`, if `data` has a form that can.
fn with_value(old: &Value, data: &Data) -> Option<Value> {
    let number = match data {
        Data::Int(digits) => digits
            .parse::<i64>()
            .ok()
            .filter(|it| it.abs() > COMMON && it.abs() < 1 << 53)
            .map(|it| it as f64),
        Data::Float(number) => {
            Some(number.get()).filter(|number| (1e-3..1e6).contains(&number.abs()))
        }
        _ => None,
    };
    match (old, data) {
        (Value::Int(_), Data::Int(_)) => Some(Value::Int(number? as i64)),
        (Value::Float(_), _) => number.filter(|number| number.abs() < 1e6).map(Value::float),
        (Value::Decimal(_), _) => Some(Value::Decimal(number?.to_string())),
        (Value::Str(_), Data::Str(text)) if text.is_ascii() && text.len() <= LONGEST => {
            Some(Value::text(text))
        }
        (Value::List(items), Data::List(own)) if own.len() <= LONGEST && !items.is_empty() => {
            // Numbers go on rising, so that a sorted list stays sorted and its items distinct.
            let item = |index: usize| match items[0] {
                Value::Int(first) => Value::Int(first.saturating_add(index as i64)),
                _ => items[index % items.len()].clone(),
            };
            Some(Value::List((0..own.len()).map(item).collect()))
        }
        _ => None,
    }
}
