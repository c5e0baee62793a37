//! The order in which cases are smaller: fewer ops, then fewer symbols, then simpler symbols.

use super::slots::Slots;
use crate::engine::shrink::Size;
use crate::value::data::Data;

/// Simplest first. Any other character comes after these, by its code point.
pub const SIMPLE_CHARACTERS: &str = "abA0 !\né";

/// `counts` are the case's other numbers, such as those of its stores. They matter least.
pub fn size(case: &impl Slots, calls: usize, complications: usize, counts: &[usize]) -> Size {
    let mut symbols = Vec::new();
    case.clone().visit(&mut |role, data| match role
        .choices
        .iter()
        .position(|choice| Some(*choice) == data.as_str())
    {
        Some(rank) => symbols.push(rank as u32),
        None => spell(data, &mut symbols),
    });
    let each =
        symbols.iter().copied().map(u64::from).chain(counts.iter().map(|count| *count as u64));
    let tie_breaks = [weight(&symbols)].into_iter().chain(each).collect();
    Size { calls, complications, length: symbols.len(), tie_breaks }
}

pub fn is_simpler(candidate: &Data, current: &Data) -> bool {
    let [candidate, current] = [candidate, current].map(|data| {
        let mut symbols = Vec::new();
        spell(data, &mut symbols);
        (symbols.len(), weight(&symbols), symbols)
    });
    candidate < current
}

fn weight(symbols: &[u32]) -> u64 {
    symbols.iter().copied().map(u64::from).sum()
}

fn spell(data: &Data, out: &mut Vec<u32>) {
    match data {
        Data::Int(digits) if digits == "0" => out.push(0),
        Data::Int(digits) if digits == "1" => out.push(1),
        Data::Null => out.push(2),
        Data::Bool(truth) => out.push(3 + u32::from(*truth)),
        Data::Int(digits) => out.extend(digits.bytes().map(u32::from)),
        Data::Float(number) => out.extend(number.to_string().bytes().map(u32::from)),
        Data::List(items) => {
            out.push(200);
            items.iter().for_each(|item| spell(item, out));
        }
        Data::Dict(members) => {
            out.push(201);
            for (name, value) in members {
                spell_text(name, out);
                spell(value, out);
            }
        }
        Data::Twice(item) => {
            out.extend([202, 202]);
            spell(item, out);
        }
        Data::Str(text) => spell_text(text, out),
        Data::Cycle(levels) => out.extend([203, *levels as u32]),
        Data::Other(kind) => out.extend([204, u32::from(kind != "set")]),
    }
}

/// The empty string ranks after the single letters: `{"b": 0, "a": 0}` is easier to read than
/// `{"a": 0, "": 0}`.
fn spell_text(text: &str, out: &mut Vec<u32>) {
    let rank = |character| match SIMPLE_CHARACTERS.chars().position(|simple| simple == character) {
        Some(rank) => 300 + 2 * rank as u32,
        None => 400 + u32::from(character),
    };
    out.extend(text.chars().map(rank));
    out.extend(text.is_empty().then(|| rank('A') + 1));
}
