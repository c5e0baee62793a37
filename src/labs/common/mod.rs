//! What more than one lab uses: scripts of calls, and the ways to draw, shrink and write values.

pub mod calls;
pub mod python;
pub mod shrink;
pub mod spelling;
pub mod text;
pub mod value;
pub mod wording;
#[cfg(feature = "cli")]
pub mod worksheet;

use proptest::prelude::*;

use crate::engine::case;
use crate::engine::failure::Death;
use crate::engine::strategy::Cases;
use crate::value::data::Data;
use calls::{Observation, Outcome, Script};

/// Cases of one op.
pub fn single<T: std::fmt::Debug, O: std::fmt::Debug>(
    inputs: impl Strategy<Value = T> + 'static,
    op: impl Fn(T) -> O + 'static,
) -> Cases<Script<O>> {
    inputs.prop_map(move |input| Script::from([op(input)])).into()
}

impl case::Observation for Observation {
    fn died(death: Death) -> Self {
        Outcome::Died(death).into()
    }

    fn death(&self) -> Option<&Death> {
        if let Outcome::Died(death) = &self.outcome { Some(death) } else { None }
    }

    fn hint(&self) -> Option<&'static str> {
        match &self.outcome {
            Outcome::Returned(Data::Other(kind)) if kind.ends_with("Error") => Some(
                "Your function returned the error as a value. Write `raise`, and not `return`.",
            ),
            Outcome::Raised(raised) if raised.name == "NameError" => Some(
                "Python does not know that name. Check its spelling, and that its import works.",
            ),
            _ => None,
        }
    }

    fn raised_at(&self) -> Option<&str> {
        if let Outcome::Raised(raised) = &self.outcome { raised.at.as_deref() } else { None }
    }
}
