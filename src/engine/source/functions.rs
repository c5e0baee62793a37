//! The top-level functions of a lab's correct answer. It relies on that being formatted, as ours are.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::tokens::{Token, tokens};
use crate::engine::materials::Language;

/// With its decorators and doc comments. The group is its name.
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?m)^(?:(?:@|///).*\n)*(?:def|fn|pub fn) (\w+)(?s:.*?)(?:\n\r?\n\r?\n|\n\}\r?\n|\z)",
    )
    .expect("a valid pattern")
});

fn functions(reference: &str) -> impl Iterator<Item = (&str, &str)> {
    FUNCTION
        .captures_iter(reference)
        .map(|found| found.extract())
        .map(|(text, [name])| (name, text))
}

/// The reference with only the `wanted` functions, and those that they call.
pub fn excerpt(reference: &str, wanted: &[&str], language: Language) -> String {
    let all = Vec::from_iter(functions(reference));
    let (mut kept, mut due) = (BTreeSet::new(), wanted.to_vec());
    while let Some(name) = due.pop() {
        let texts = all.iter().filter(|(own, _)| *own == name && !kept.contains(name));
        let code = Vec::from_iter(texts.flat_map(|(_, text)| tokens(text, language)));
        for (index, token) in code.iter().enumerate() {
            // `db.execute` is not the step `execute`.
            if let (Token::Word(word), false) =
                (token, code[..index].ends_with(&[Token::Sign(".")]))
            {
                due.push(word);
            }
        }
        kept.insert(name);
    }
    let keep = |found: &Captures| {
        if kept.contains(&found[1]) { found[0].to_owned() } else { String::new() }
    };
    FUNCTION.replace_all(reference, keep).into_owned()
}

/// Whether `code` has the reference's function for each of these `steps`, but for comments and spacing.
pub fn is_copy(code: &[Token], reference: &str, steps: &[&str], language: Language) -> bool {
    let is_copied = |text: &str| {
        let own = tokens(text, language);
        code.windows(own.len()).any(|stretch| stretch == own)
    };
    let all = Vec::from_iter(functions(reference));
    steps.iter().all(|step| all.iter().any(|(name, text)| name == step && is_copied(text)))
}
