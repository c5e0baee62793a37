//! Edits Rust source one top-level item at a time. It goes by lines, as the source may not parse.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"(?m)^(?:pub\b|fn |use |mod |impl\b|struct |enum |const |static |type |trait |extern |macro_rules!|#!?\[)";
    Regex::new(start).expect("a valid pattern")
});
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:pub\S* +)?(?:const +)?fn +(\w+)[^{]*").expect("a valid pattern")
});

pub struct Item {
    place: Range<usize>,
    /// From 1.
    pub line: usize,
    /// Set if it is a function.
    pub name: Option<String>,
}

/// Each runs from a line that begins an item to the next such line.
pub fn items(source: &str) -> Vec<Item> {
    let mut starts: Vec<_> =
        [0].into_iter().chain(ITEM.find_iter(source).map(|found| found.start())).collect();
    starts.push(source.len());
    starts.dedup();
    let mut next_line = 1;
    let item = |pair: &[usize]| {
        let (text, line) = (&source[pair[0]..pair[1]], next_line);
        next_line += text.matches('\n').count();
        let name = FUNCTION.captures(text).map(|found| found[1].to_owned());
        Item { place: pair[0]..pair[1], line, name }
    };
    starts.windows(2).map(item).collect()
}

pub fn item_at(source: &str, line: usize) -> Option<Item> {
    items(source).into_iter().rfind(|item| item.line <= line)
}

impl Item {
    /// Whether its brackets and quotes are all closed.
    pub fn is_balanced(&self, source: &str) -> bool {
        source[self.place.clone()].parse::<proc_macro2::TokenStream>().is_ok()
    }

    /// Later lines keep their numbers.
    pub fn replace(&self, source: &mut String, text: &str) {
        let lines = source[self.place.clone()].matches('\n').count();
        source.replace_range(self.place.clone(), &format!("{text}{}", "\n".repeat(lines)));
    }

    /// A function keeps its signature and panics with `message`. Anything else is removed, and so is
    /// a function that has been through this before.
    pub fn disable(&self, source: &mut String, message: &str) {
        const MARK: &str = "{ /* disabled */ panic!(";
        let text = &source[self.place.clone()];
        let signature = FUNCTION.find(text).filter(|_| !text.contains(MARK));
        let stub = signature.map(|signature| {
            let lines =
                signature.as_str().lines().map(|line| line.split("//").next().unwrap_or(line));
            format!("{} {MARK}\"{{}}\", {message:?}) }}", lines.collect::<Vec<_>>().join(" "))
        });
        self.replace(source, &stub.unwrap_or_default());
    }
}
