//! A JSON object that is no row, but has the rows inside.

use super::Doubt;
use crate::facts::{Recipe, member};
use crate::value::Value;

/// What an envelope usually calls its rows.
const CONTENTS: [&str; 6] = ["results", "data", "rows", "records", "value", "hits"];
/// What a page of results has beside them, without capitals or underscores.
const PAGING: [&str; 6] = ["next", "nextpage", "nextpagetoken", "nextcursor", "cursor", "hasmore"];

/// Looks at one of the members that have these `names`. Rows often have lists of things with ids of their own, so an
/// object among others is doubted only if it is a page, or for a member of a usual name. `is_alone` if it is the whole file.
pub fn of<'a>(
    name: &str,
    value: &Value,
    mut names: impl Iterator<Item = &'a str>,
    recipe: &Recipe,
    is_alone: bool,
) -> Option<Doubt> {
    let is_paging = |name: &str| PAGING.contains(&name.replace('_', "").to_lowercase().as_str());
    let is_usual = CONTENTS.iter().any(|usual| usual.eq_ignore_ascii_case(name));
    let is_column = || recipe.fields.iter().any(|field| field.eq_ignore_ascii_case(name));
    let is_envelope = match value {
        Value::List(_) | Value::Dict(_) if is_alone && is_column() => true,
        Value::List(items) if is_usual && is_alone => {
            items.items().iter().all(|item| matches!(item, Value::List(_) | Value::Dict(_)))
        }
        Value::List(items) if !is_alone => {
            items.items().first().is_some_and(|item| is_row(item, recipe))
                && (is_usual || names.any(is_paging))
        }
        _ => is_alone && holds_rows(value, recipe, is_usual),
    };
    let cause = || {
        format!(
            "this object looks like an envelope with the rows inside the member {name:.60?}, and would be loaded as one row"
        )
    };
    is_envelope.then(|| Doubt::new(cause(), "Save the rows by themselves, as one array of objects"))
}

/// `are_items` if the value's members may be rows, as the items of a list may.
fn holds_rows(value: &Value, recipe: &Recipe, are_items: bool) -> bool {
    let (inner, are_items) = match value {
        Value::List(items) => (Vec::from_iter(items.items().first().cloned()), true),
        Value::Dict(members) => {
            (members.members().into_iter().map(|(_, value)| value).collect(), are_items)
        }
        _ => return false,
    };
    inner
        .iter()
        .any(|item| (are_items && is_row(item, recipe)) || holds_rows(item, recipe, are_items))
}

fn is_row(value: &Value, recipe: &Recipe) -> bool {
    recipe.fields.iter().all(|field| member(value, field).is_some())
}
