//! Which copy of a fact stays.

use std::cmp::Ordering;
use std::str::FromStr;

use serde::Serialize;

use super::number::Decimal;
use super::recipe::member;
use super::time::Clock;
use super::{Cell, Recipe, RuleError};
use crate::value::Value;

/// Which copy of a fact stays. It parses from `first`, `last`, `min:COLUMN` and `max:COLUMN`.
///
/// Numbers compare by value, times as instants, and other text by code point. In a column that mixes
/// them, numbers come before times, and times before text. A blank loses to any value, and in a tie
/// the earlier copy stays.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// The first that was seen.
    #[default]
    First,
    /// The last that was seen.
    Last,
    /// The one with the least value in this column.
    Min(String),
    /// The one with the greatest value in this column.
    Max(String),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Number(Decimal),
    Time(String),
    Text(String),
}

impl Keep {
    /// Whether `newer` takes the place of `kept`, a copy of the same fact that was seen before it.
    ///
    /// # Errors
    /// If a row cannot be serialised.
    pub fn replaces<R: Serialize + ?Sized>(
        &self,
        recipe: &Recipe,
        kept: &R,
        newer: &R,
    ) -> Result<bool, RuleError> {
        let value = |row| Value::from_serialize(row).map_err(|error| RuleError(error.to_string()));
        self.replaces_value(recipe, &value(kept)?, &value(newer)?)
    }

    pub(crate) fn replaces_value(
        &self,
        recipe: &Recipe,
        kept: &Value,
        newer: &Value,
    ) -> Result<bool, RuleError> {
        let column = self.column().unwrap_or_default();
        let [kept, newer] = [kept, newer].map(|row| member(row, column).unwrap_or(Value::Null));
        let normal =
            |value| recipe.normalise(recipe.kind(column), Cell::of(value)?).map_err(RuleError);
        Ok(self.prefers(&normal(&kept)?, &normal(&newer)?))
    }

    pub(crate) fn column(&self) -> Option<&str> {
        match self {
            Keep::First | Keep::Last => None,
            Keep::Min(column) | Keep::Max(column) => Some(column),
        }
    }

    /// The same, from the two rows' normalised cells in [`Keep::column`].
    pub(crate) fn prefers(&self, kept: &Cell, newer: &Cell) -> bool {
        let wins_if = |wanted| match (rank(kept), rank(newer)) {
            (Some(kept), Some(newer)) => newer.cmp(&kept) == wanted,
            (_, newer) => newer.is_some(),
        };
        match self {
            Keep::First => false,
            Keep::Last => true,
            Keep::Min(_) => wins_if(Ordering::Less),
            Keep::Max(_) => wins_if(Ordering::Greater),
        }
    }
}

pub fn rank(cell: &Cell) -> Option<Rank> {
    let text = Some(cell.text()).filter(|_| !cell.is_blank())?;
    let time = || Clock::default().normalise(text).ok().map(|time| Rank::Time(time.into_owned()));
    Some(
        Decimal::parse(text)
            .map(Rank::Number)
            .or_else(time)
            .unwrap_or_else(|| Rank::Text(text.to_owned())),
    )
}

impl FromStr for Keep {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Keep, RuleError> {
        match (text, text.split_once(':').filter(|(_, column)| !column.is_empty())) {
            ("first", _) => Ok(Keep::First),
            ("last", _) => Ok(Keep::Last),
            (_, Some(("min", column))) => Ok(Keep::Min(column.to_owned())),
            (_, Some(("max", column))) => Ok(Keep::Max(column.to_owned())),
            _ => Err(RuleError("expected first, last, min:COLUMN or max:COLUMN".to_owned())),
        }
    }
}
