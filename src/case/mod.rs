//! A case is data: a short script that a subject turns into observations.
//!
//! Nothing here knows what is right. The JSON form of these types is what witnesses and the worker
//! protocol are made of.

mod data;
mod lack;
mod observation;
mod op;
mod wire;

pub use data::{Data, EDITED_NAME};
pub use lack::Lack;
pub use observation::{Observation, Outcome, Raised, RaisedKind};
pub use op::{Case, Op, Part, Reply, Scope, Through};
pub use wire::from_json;
