//! Names a test after what its script does, as in `stack_pop_returns_none_after_clear`.

use std::collections::HashSet;

use super::call::Call;
use super::observation::Observation;
use super::script::Script;
use super::value::Value;

/// `taken` holds the names so far. `refusal` is the language's word for ending in an error.
pub fn test_name(script: &Script, refusal: &str, taken: &mut HashSet<String>) -> String {
    let (last, earlier) = script.calls.split_last().expect("a script has a call");
    let outcome = script.answer().and_then(|answer| outcome(answer.last()?, refusal));
    let before = earlier.iter().rev().find(|call| call.on.is_some());
    let after =
        before.map(|call| format!("after {}", call.name.rsplit('.').next().unwrap_or_default()));
    let condition =
        [last].into_iter().chain(earlier.iter().rev()).find_map(|call| condition(script, call));
    let parts = [Some(last.name.clone()), outcome, after.or(condition)];
    let stem = snake_case(&Vec::from_iter(parts.into_iter().flatten()).join(" "));
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    [stem.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| taken.insert(name.clone()))
        .expect("numbers never run out")
}

fn outcome(seen: &Observation, refusal: &str) -> Option<String> {
    if let Some(raised) = &seen.raised {
        return Some(format!("{refusal} {}", raised.name));
    }
    let word = match seen.returned.as_ref()? {
        Value::None if seen.changed.is_empty() => "returns none",
        Value::Bool(truth) => return Some(format!("is {truth}")),
        Value::Shown(text) => match text.split('(').next()? {
            "true" => "is true",
            "false" => "is false",
            "None" => "returns none",
            "Err" => "fails",
            "[]" | "\"\"" => "is empty",
            _ => return None,
        },
        value if value.length() == Some(0) => "is empty",
        _ => return None,
    };
    Some(word.to_owned())
}

/// What is special about an argument, or else its value if that is a word or a number.
fn condition(script: &Script, call: &Call) -> Option<String> {
    let parameters = script.oracle().interface.signature(call)?.parameters_of(call)?;
    let described = parameters.iter().zip(&call.arguments).filter_map(|(parameter, value)| {
        let (rank, word) = match value {
            Value::None => (2, "no".to_owned()),
            Value::Int(0) => (3, "zero".to_owned()),
            Value::Int(..0) => (0, "negative".to_owned()),
            Value::Int(number @ ..100_000) => {
                return Some((1, format!("with {} {number}", parameter.name)));
            }
            Value::Int(_) => (0, "large".to_owned()),
            Value::Bool(truth) => return Some((2, format!("with {} {truth}", parameter.name))),
            Value::Str(text) if !text.is_ascii() => (0, "non ascii".to_owned()),
            Value::Str(text) if text.len() > 20 => (0, "long".to_owned()),
            Value::Str(text) if let Some(sign) = text.chars().find_map(sign_name) => {
                (0, format!("{sign} in"))
            }
            Value::Bytes(bytes)
                if let Some(sign) = bytes.iter().find_map(|byte| sign_name(char::from(*byte))) =>
            {
                (0, format!("{sign} in"))
            }
            Value::Str(text) if text.len() > 1 => {
                return Some((1, format!("with {} {text}", parameter.name)));
            }
            _ if value.length() == Some(0) => (2, "empty".to_owned()),
            _ => return None,
        };
        Some((rank, format!("with {word} {}", parameter.name)))
    });
    described.min_by_key(|(rank, _)| *rank).map(|(_, words)| words)
}

fn sign_name(sign: char) -> Option<&'static str> {
    const NAMES: &str = "\0nul|\ttab|\nnewline| space|\"quote|'quote|\\backslash|/slash|%percent|#hash|.dot|,comma|-dash|+plus|:colon|=equals|*star";
    NAMES.split('|').find_map(|entry| entry.strip_prefix(sign))
}

/// Without type arguments, and without any character that a name cannot hold.
pub fn snake_case(text: &str) -> String {
    let (mut spaced, mut depth, mut last) = (String::new(), 0, ' ');
    for next in text.chars() {
        depth += usize::from(next == '<');
        if depth == 0 {
            spaced.extend((next.is_ascii_uppercase() && last.is_ascii_lowercase()).then_some(' '));
            spaced.push(if next.is_ascii_alphanumeric() { next.to_ascii_lowercase() } else { ' ' });
        }
        (depth, last) = (depth.saturating_sub(usize::from(next == '>')), next);
    }
    Vec::from_iter(spaced.split_whitespace()).join("_")
}
