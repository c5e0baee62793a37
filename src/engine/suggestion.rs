//! What to tell someone who has mistyped a name.

pub fn nearest<'a>(asked: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let asked: String = asked.to_lowercase().chars().take(100).collect();
    known.max_by_key(|known| (strsim::sorensen_dice(&asked, known) * 1e6) as u32)
}

pub fn no_mutant_named(id: &str, known: impl Iterator<Item = &'static str>) -> String {
    let advice = match nearest(id, known) {
        Some(nearest) => format!("the nearest is `{nearest}`"),
        None => "this build has none, so turn on a feature such as `mutants-worksheet`".to_owned(),
    };
    format!("no mutant is named {id:?}; {advice}")
}
