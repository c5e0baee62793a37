//! Names a test after what its script does, as in `stack_pop_returns_none_after_clear`.

use std::collections::HashSet;

use super::call::{Call, Form};
use super::compare::Aspect;
use super::observation::{Observation, Raised};
use super::script::Script;
use super::value::Value;
use super::wording::argument_name;
use crate::engine::counterexample::Counterexample;

/// `taken` holds the names so far. `refusal` is the language's word for ending in an error.
pub fn test_name(
    found: &Counterexample<Script>,
    refusal: &str,
    taken: &mut HashSet<String>,
) -> String {
    let (script, answer) = (&found.case, found.expected().answer);
    let ((last, earlier), seen) =
        (script.calls.split_last().expect("a script has a call"), &answer[script.calls.len() - 1]);
    let outcome = match found.deviation.kind {
        Aspect::Aliases => {
            Some(if seen.aliases.is_empty() { "makes a copy" } else { "makes no copy" }.to_owned())
        }
        Aspect::Argument(place) => Some(format!(
            "effect on {}",
            argument_name(&script.oracle().interface, &script.calls, earlier.len(), place)
        )),
        Aspect::StubCalls => Some("calls back".to_owned()),
        _ if last.form == Form::New && seen.raised.is_none() => Some("is made".to_owned()),
        _ if script.oracle().interface.class_given(last).is_some()
            && let Some(Value::Shown(text)) = &seen.returned
            && let Ok(is_made) = text.parse::<bool>() =>
        {
            Some(if is_made { "succeeds" } else { "fails" }.to_owned())
        }
        _ => outcome(seen, refusal),
    };
    let before = earlier.iter().rev().find(|call| call.on.is_some() && !call.name.contains("iter"));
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
    let is_word = |text: &str| {
        (2..=12).contains(&text.len()) && text.chars().all(|next| next.is_ascii_alphabetic())
    };
    if let Some(Raised { name, message, .. }) = seen.raised.as_deref() {
        let words = Vec::from_iter(
            message
                .split([' ', ':', ','])
                .take_while(|word| word.chars().all(char::is_alphabetic))
                .take(5),
        );
        return Some(format!(
            "{refusal} {}",
            if words.len() > 1 { words.join(" ") } else { name.clone() }
        ));
    }
    let word = match seen.returned.as_ref()? {
        Value::None if seen.changed.is_empty() => "returns none",
        Value::Bool(truth) => return Some(format!("is {truth}")),
        Value::Str(word) | Value::Member(_, word, _) if is_word(word) => {
            return Some(format!("returns {word}"));
        }
        Value::Shown(text) => match text.split('(').next()? {
            "true" => "is true",
            "false" => "is false",
            "None" => "returns none",
            "Err" => "fails",
            "[]" | "\"\"" => "is empty",
            word if is_word(word) && word == text => {
                return Some(format!("returns {word}"));
            }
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
        let name =
            if parameter.name.parse::<u8>().is_ok() { "value" } else { parameter.name.as_str() };
        let (rank, word) = match value {
            Value::None => (2, "no".to_owned()),
            Value::Int(0) => (3, "zero".to_owned()),
            Value::Int(..0) => (0, "negative".to_owned()),
            Value::Int(number @ ..100_000) => {
                return Some((1, format!("with {name} {number}")));
            }
            Value::Int(_) => (0, "large".to_owned()),
            Value::Bool(true) if parameter.is_keyword => return Some((0, format!("with {name}"))),
            Value::Bool(truth) => return Some((2, format!("with {name} {truth}"))),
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
                return Some((1, format!("with {name} {text}")));
            }
            _ if value.length() == Some(0) => (2, "empty".to_owned()),
            _ => return None,
        };
        let is_alone = parameters.len() == 1 && word.ends_with(" in");
        Some((
            rank,
            if is_alone {
                format!("with {}", word.trim_end_matches(" in"))
            } else {
                format!("with {word} {name}")
            },
        ))
    });
    // Among several arguments, one that is as simple as can be is seldom the point.
    described
        .filter(|(rank, _)| *rank < 2 || parameters.len() == 1)
        .min_by_key(|(rank, _)| *rank)
        .map(|(_, words)| words)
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
