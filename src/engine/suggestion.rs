//! What to tell someone who has mistyped a mutant's id.

pub fn no_mutant_named(id: &str, known: impl Iterator<Item = &'static str>) -> String {
    let asked: String = id.to_lowercase().chars().take(100).collect();
    let likeness = |known: &&str| (strsim::sorensen_dice(&asked, known) * 1e6) as u32;
    let advice = match known.max_by_key(likeness) {
        Some(nearest) => format!("the nearest is `{nearest}`"),
        None => "this build has none, so turn on a feature such as `mutants-worksheet`".to_owned(),
    };
    format!("no mutant is named {id:?}; {advice}")
}
