//! Values and tests, as Python writes them. Reports write values this way too.

use super::spelling;
use crate::value::data::Data;

/// A run of one character at least this long is written as a repetition.
const LONG_RUN: usize = 20;

/// `cycle` stands where a value contains itself.
pub fn literal(data: &Data, cycle: &str) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match data {
        Data::Null => "None".to_owned(),
        Data::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
        Data::Int(digits) => digits.clone(),
        Data::Float(number) => spelling::float(number.get())
            .unwrap_or_else(|| format!("float(\"{}\")", number.get().to_string().to_lowercase())),
        Data::Str(text) => string(text),
        Data::List(items) => {
            format!("[{}]", joined(items.iter().map(|item| literal(item, cycle)).collect()))
        }
        Data::Dict(members) => {
            let member = |(name, value): &(String, Data)| {
                format!("{}: {}", string(name), literal(value, cycle))
            };
            format!("{{{}}}", joined(members.iter().map(member).collect()))
        }
        Data::Twice(item) => format!("[{}] * 2", literal(item, cycle)),
        Data::Cycle(_) => cycle.to_owned(),
        Data::Other(kind) => match kind.as_str() {
            "set" => "set(\"a\")".to_owned(),
            "bytes" => "b\"a\"".to_owned(),
            "object" => "object()".to_owned(),
            "complex" => "1j".to_owned(),
            "Decimal" => "decimal.Decimal(1)".to_owned(),
            "date" => "datetime.date(2025, 3, 4)".to_owned(),
            unknown => format!("<{}>", unknown.escape_debug()),
        },
    }
}

pub fn string(text: &str) -> String {
    let piece = |(piece, times): (&str, usize)| match times {
        1 => quoted(piece),
        _ => format!("{} * {times}", quoted(piece)),
    };
    pieces(text).into_iter().map(piece).collect::<Vec<_>>().join(" + ")
}

/// `text` as pieces, each with the number of times that it is repeated.
pub fn pieces(text: &str) -> Vec<(&str, usize)> {
    let (mut pieces, mut plain, mut at) = (Vec::new(), 0, 0);
    while let Some(next) = text[at..].chars().next() {
        let end = text.len() - text[at..].trim_start_matches(next).len();
        let times = (end - at) / next.len_utf8();
        if times >= LONG_RUN {
            pieces.extend((plain < at).then(|| (&text[plain..at], 1)));
            pieces.push((&text[at..at + next.len_utf8()], times));
            plain = end;
        }
        at = end;
    }
    pieces.extend((plain < text.len() || text.is_empty()).then(|| (&text[plain..], 1)));
    pieces
}

/// Escapes all that could be invisible, or be taken for something else.
fn quoted(text: &str) -> String {
    let quote = if text.contains('"') && !text.contains('\'') { '\'' } else { '"' };
    let escaped = |character: char| match character {
        '\\' | '\n' | '\r' | '\t' => character.escape_default().to_string(),
        _ if character == quote => format!("\\{quote}"),
        ' '..='~' | 'À'..='ÿ' => character.to_string(),
        ..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    format!("{quote}{}{quote}", text.chars().map(escaped).collect::<String>())
}

/// A file for `unittest`, which pytest runs too. `own_imports` bring the answer in.
pub fn test_file(own_imports: &str, name: &str, comment: &str, statements: &[String]) -> String {
    let body: String = statements.iter().map(|line| format!("        {line}\n")).collect();
    let is_used = |module: &&str| *module == "unittest" || body.contains(&format!("{module}."));
    let modules =
        ["datetime", "decimal", "pprint", "sqlite3", "unittest"].into_iter().filter(is_used);
    let imports: String = modules.map(|module| format!("import {module}\n")).collect();
    let name = name.replace('-', "_");
    let words = name.split('_').filter(|word| !word.is_empty());
    let class: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    format!(
        "{imports}\n{own_imports}\n\n\nclass Test{class}(unittest.TestCase):\n    def test_{name}(self):\n        # {comment}\n{body}"
    )
}

/// With `by_type`, it also tells `1`, `1.0` and `True` apart.
pub fn assert_equal(expression: &str, expected: &Data, by_type: bool) -> String {
    let expected = literal(expected, "None");
    match by_type {
        true => {
            format!("self.assertEqual(pprint.pformat({expression}), pprint.pformat({expected}))")
        }
        false => format!("self.assertEqual({expression}, {expected})"),
    }
}

/// Whether Python's `==` could miss the difference, as it does between `1`, `1.0` and `True`.
pub fn differs_by_type(expected: &Data, observed: Option<&Data>) -> bool {
    let is_number = |data: &Data| {
        matches!(data, Data::Bool(_) | Data::Int(_) | Data::Float(_) | Data::Other(_))
    };
    let could_merge = |left: &Data, right: &Data| match (left, right) {
        (Data::Int(_), Data::Int(_)) | (Data::Bool(_), Data::Bool(_)) => left == right,
        _ => left == right || (is_number(left) && is_number(right)),
    };
    observed.is_some_and(|observed| {
        !expected.means_the_same(observed) && expected.equals_by(observed, &could_merge)
    })
}
