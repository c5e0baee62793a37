//! The values in a case: plain trees that share nothing, and so can be shrunk, saved and compared.

mod convert;
mod lack;
mod wire;

use std::fmt;

pub use convert::{DEEPEST_OBSERVED, build, data_of};
pub use lack::Lack;
pub use wire::from_json;

/// The member that an edit sets in each dict. To each list it appends the same `0`.
pub const EDITED_NAME: &str = "edited";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    Null,
    Bool(bool),
    /// Decimal digits, after a `-` if negative.
    Int(String),
    Float(Float),
    Str(String),
    List(Vec<Data>),
    Dict(Vec<(String, Data)>),
    /// A list of two items that are one and the same object. This is no cycle.
    Twice(Box<Data>),
    /// The list or dict that this lies in (0), or the one so many levels further out.
    Cycle(usize),
    /// Something that JSON cannot hold, by the name of its Python type.
    Other(String),
}

/// A float compared by its bits, so that `0.0` is not `-0.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float(u64);

impl Float {
    pub fn new(number: f64) -> Float {
        Float(if number.is_nan() { f64::NAN } else { number }.to_bits())
    }

    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// A spelling that Python, JavaScript and Rust all read back.
impl fmt::Display for Float {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{:?}", self.get()).replace("inf", "Infinity"))
    }
}

impl Data {
    pub fn int(number: impl fmt::Display) -> Data {
        Data::Int(number.to_string())
    }

    pub fn float(number: f64) -> Data {
        Data::Float(Float::new(number))
    }

    pub fn text(text: impl Into<String>) -> Data {
        Data::Str(text.into())
    }

    pub fn member(name: impl Into<String>, value: Data) -> Data {
        Data::Dict(vec![(name.into(), value)])
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Data::Str(text) => Some(text),
            _ => None,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Data> {
        let Data::Dict(members) = self else { return None };
        members.iter().find(|(other, _)| other == name).map(|(_, value)| value)
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Data::List(_) | Data::Dict(_) | Data::Twice(_))
    }

    /// The items of a list or the values of a dict.
    pub fn children(&self) -> Vec<&Data> {
        match self {
            Data::List(items) => items.iter().collect(),
            Data::Dict(members) => members.iter().map(|(_, value)| value).collect(),
            Data::Twice(item) => vec![item, item],
            _ => Vec::new(),
        }
    }

    /// Whether this, or anything inside it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Data) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }

    /// What an edit makes of this: every list and dict in it, at any depth, gains a `0`.
    pub fn edited(&self) -> Data {
        match self {
            Data::List(_) | Data::Twice(_) => {
                let items = self.children().into_iter().map(Data::edited);
                Data::List(items.chain([Data::int(0)]).collect())
            }
            Data::Dict(members) => {
                let kept = members.iter().filter(|(name, _)| name != EDITED_NAME);
                let kept = kept.map(|(name, value)| (name.clone(), value.edited()));
                Data::Dict(kept.chain([(EDITED_NAME.to_owned(), Data::int(0))]).collect())
            }
            leaf => leaf.clone(),
        }
    }

    /// Equality as the contract has it: member order means nothing, and types must match.
    pub fn means_the_same(&self, other: &Data) -> bool {
        self.equals_by(other, &|left, right| left == right)
    }

    pub fn equals_by(&self, other: &Data, leaves: &impl Fn(&Data, &Data) -> bool) -> bool {
        match (self, other) {
            (Data::Dict(left), Data::Dict(right)) => {
                left.len() == right.len()
                    && left.iter().zip(right).all(|((name, value), (beside, twin))| {
                        let twin = if name == beside { Some(twin) } else { other.get(name) };
                        twin.is_some_and(|twin| value.equals_by(twin, leaves))
                    })
            }
            (Data::List(_) | Data::Twice(_), Data::List(_) | Data::Twice(_)) => {
                let (left, right) = (self.children(), other.children());
                left.len() == right.len()
                    && left
                        .into_iter()
                        .zip(right)
                        .all(|(left, right)| left.equals_by(right, leaves))
            }
            _ => leaves(self, other),
        }
    }
}
