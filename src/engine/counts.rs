//! Counts and lists in words.

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few, and how many more there are. `None` if there is none.
pub fn some_of(items: impl Iterator<Item = impl ToString>) -> Option<String> {
    const SHOWN: usize = 5;
    let items = Vec::from_iter(items.map(|item| item.to_string()));
    match items.len() {
        0 => None,
        1..=SHOWN => Some(items.join(", ")),
        all => Some(format!("{} and {} more", items[..SHOWN].join(", "), all - SHOWN)),
    }
}

/// As in "a, b or c".
pub fn any_of(words: &[String]) -> String {
    match words {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => words.concat(),
    }
}
