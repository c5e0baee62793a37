//! What one call did.

use serde::{Deserialize, Deserializer, Serialize};

use super::value::Value;
use crate::engine::case;
use crate::engine::failure::Death;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observation {
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub returned: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raised: Option<Box<Raised>>,
    /// Each argument that the call changed, by its place, as it was left.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<(usize, Value)>,
    /// The shared state that it could reach, by the index of the call that made each piece, as it was left.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub state: Vec<(usize, Value)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stub_calls: Vec<StubCall>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shares: Vec<Sharing>,
    /// In an audit, each two places that hold one container. Each is a path from `$result`, or from an argument such as `$0`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<[String; 2]>,
    /// Only the author's own code has any. With it comes a place in that code.
    #[serde(skip_serializing)]
    pub doubt: Option<Box<(Doubt, String)>>,
    #[serde(skip)]
    pub died: Option<Box<Death>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Raised {
    pub name: String,
    /// The names of the classes that its own derives from.
    pub bases: Vec<String>,
    #[serde(default, skip_serializing)]
    pub message: String,
    #[serde(default, skip_serializing)]
    pub at: Option<String>,
    /// It is a `RecursionError` of a function that called itself with the same values each time.
    #[serde(default, skip_serializing)]
    pub is_circular: bool,
}

impl Raised {
    /// Whether it will do where the reference raises this class.
    pub fn is_a(&self, class: &str) -> bool {
        // These derive from classes that a reference may raise, and nobody means them.
        let is_a_slip = ["NameError", "UnboundLocalError", "NotImplementedError", "RecursionError"]
            .contains(&self.name.as_str());
        self.name == class || (!is_a_slip && self.bases.iter().any(|base| base == class))
    }
}

/// The index of the call that was given the stub, the stub's place among its arguments, and what it was called with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StubCall(pub usize, pub usize, pub Value);

/// Two that hold one and the same list, dict or set. State is what calls share, or an object's attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sharing {
    ResultArgument,
    ResultStub,
    ResultState,
    ResultResult,
    ResultItself,
    StateArgument,
    StateStub,
}

/// Why a call of the reference is not judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// It failed an `assert`.
    Outside,
    /// It met an error that it did not raise on purpose.
    Accident,
    /// It ran too many lines, or out of stack or memory.
    Endless,
    /// Its result is too large to compare.
    Large,
    /// The call could not be made, as when its object turned out to be `None`.
    Senseless,
    /// Its outcome depends on how floats are rounded.
    Rounding,
    /// It gave `zip` arguments of different lengths, and nothing says that this is meant.
    Ragged,
    /// It reached for a file, the network or another process, which a written test must not do.
    Effects,
}

/// `null` is a value too.
fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    <Value as Deserialize>::deserialize(input).map(Some)
}

impl Observation {
    pub fn state_of(&self, index: usize) -> Option<&Value> {
        self.state.iter().find(|(own, _)| *own == index).map(|(_, value)| value)
    }

    /// The same, in a script whose calls have all moved on by `offset`.
    pub fn moved(mut self, offset: usize) -> Observation {
        let stubs = self.stub_calls.iter_mut().map(|call| &mut call.0);
        self.state
            .iter_mut()
            .map(|(index, _)| index)
            .chain(stubs)
            .for_each(|index| *index += offset);
        self
    }

    /// Whether it ran out of time, stack or memory, as a right answer may on a large input.
    pub fn is_exhausted(&self) -> bool {
        let is_for_lack = |death: &Death| match death {
            Death::Exited(status, errors) => {
                errors.contains("MemoryError")
                    || status.is_none_or(|it| !matches!(it.code(), Some(0..=255)))
            }
            _ => !matches!(death, Death::BadReply(_) | Death::ReloadFailed),
        };
        self.died.as_deref().is_some_and(is_for_lack)
            || self
                .raised
                .as_ref()
                .is_some_and(|raised| raised.name == "RecursionError" && !raised.is_circular)
            || matches!(self.doubt.as_deref(), Some((Doubt::Endless, _)))
    }
}

impl case::Observation for Observation {
    fn died(death: Death) -> Self {
        Observation { died: Some(Box::new(death)), ..Observation::default() }
    }

    fn death(&self) -> Option<&Death> {
        self.died.as_deref()
    }

    fn is_cut_off(&self) -> bool {
        self.is_exhausted()
    }

    fn raised_at(&self) -> Option<&str> {
        self.raised.as_ref()?.at.as_deref()
    }

    fn hint(&self) -> Option<&'static str> {
        match self.raised.as_ref()?.name.as_str() {
            "NameError" => Some(
                "Python does not know that name. Check its spelling, and that its import works.",
            ),
            _ => None,
        }
    }
}
