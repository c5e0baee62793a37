//! Code as words, numbers, strings and signs, without its comments and spacing.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::engine::materials::Language;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    /// What a string or a character holds, whatever its quotes.
    Text(String),
    Sign(&'a str),
}

// A string or comment that is never closed still matches, or each later quote would scan the same stretch again.
const DOUBLE_QUOTED: &str = r#""(?:\\(?s:.)|[^"\\\n])*"?"#;
const SINGLE_QUOTED: &str = r"'(?:\\(?s:.)|[^'\\\n])*'?";
const PYTHON_LONG: &str = r#""""(?s:\\.|.)*?(?:"""|\z)|'''(?s:\\.|.)*?(?:'''|\z)"#;
const RUST_TEXT: &str = r###"b?(?:r##"(?s:.*?)(?:"##|\z)|r#"(?s:.*?)(?:"#|\z)|r"[^"]*"?|"(?:\\(?s:.)|[^"\\])*"?|'(?:\\u\{\w+\}|\\x\w\w|\\.|[^'\\\n])')"###;
const C_COMMENT: &str = r"//.*|/\*(?s:.*?)(?:\*/|\z)";
const OTHERS: &str = r"0[xX][\da-fA-F_]+|\d[\d_]*(?:\.\d+)?(?:[eE][+-]?\d+)?|\w+|\*\*|<<|\S";

/// A docstring counts as a comment. Commas and a `\` that continues a line count as spacing, because
/// formatters add them.
pub fn tokens(code: &str, language: Language) -> Vec<Token<'_>> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            format!("#.*|[rRbBfFuU]{{0,2}}(?:{PYTHON_LONG}|{DOUBLE_QUOTED}|{SINGLE_QUOTED})"),
            format!("{C_COMMENT}|{RUST_TEXT}"),
            format!("{C_COMMENT}|{DOUBLE_QUOTED}|{SINGLE_QUOTED}|`[^`]*`?"),
        ]
        .map(|own| Regex::new(&format!("{own}|{OTHERS}")).expect("a valid pattern"))
    });
    let (mut all, mut brackets, mut previous) = (Vec::new(), 0_usize, ("", 0));
    let is_python = language == Language::Python;
    for found in PATTERNS[language as usize].find_iter(code) {
        let text = found.as_str();
        let is_on_new_line =
            previous.0.is_empty() || code[previous.1..found.start()].contains('\n');
        let begins_statement = is_on_new_line && brackets == 0 && previous.0 != "\\";
        previous = (text, found.end());
        match text {
            "(" | "[" | "{" => brackets += 1,
            ")" | "]" | "}" => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        let starts = if is_python { &["#"][..] } else { &["//", "/*"] };
        let is_comment = starts.iter().any(|start| text.starts_with(start));
        all.extend(match text.find(['"', '\'', '`']).filter(|_| text.len() > 1) {
            _ if is_comment || [",", "\\"].contains(&text) => None,
            Some(_) if is_python && begins_statement => None,
            Some(quote) => Some(Token::Text(unquoted(&text[..quote], &text[quote..]))),
            None if text.starts_with(|first: char| first.is_ascii_digit()) => {
                Some(Token::Number(text))
            }
            None if text.starts_with(|first: char| first.is_alphabetic() || first == '_') => {
                Some(Token::Word(text))
            }
            None => Some(Token::Sign(text)),
        });
    }
    all
}

/// `prefix` is what stands before the first quote, such as `r#` or `f`.
fn unquoted(prefix: &str, quoted: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\(?:x(\w{2})|u\{(\w+)\}|u(\w{4})|U(\w{8})|(?s:(.)))")
            .expect("a valid pattern")
    });
    let quoted = quoted.trim_end_matches('#');
    let is_long = quoted.len() >= 6 && quoted.starts_with(&quoted[..1].repeat(3));
    let (quote, rest) = quoted.split_at(if is_long { 3 } else { 1 });
    let inside = rest.strip_suffix(quote).unwrap_or(rest);
    let meaning = |found: &Captures| {
        let coded =
            (1..=4).find_map(|group| u32::from_str_radix(found.get(group)?.as_str(), 16).ok());
        match (coded, &found[0][1..]) {
            (Some(code), _) => String::from_iter(char::from_u32(code)),
            (_, "\n") => String::new(),
            (_, "n") => "\n".to_owned(),
            (_, "r") => "\r".to_owned(),
            (_, "t") => "\t".to_owned(),
            (_, "0") => "\0".to_owned(),
            (_, own @ ("\\" | "\"" | "'")) => own.to_owned(),
            _ => found[0].to_owned(),
        }
    };
    let inside = inside.replace("\r\n", "\n");
    if prefix.contains(['r', 'R']) {
        inside
    } else {
        ESCAPE.replace_all(&inside, meaning).into_owned()
    }
}
