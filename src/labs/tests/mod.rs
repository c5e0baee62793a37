//! Tests of the labs' laws, models, shrinking and blame.

mod blame;
mod cases;
mod claims;
mod judging;
mod python_forms;
mod real_targets;
mod search;
mod shrinking;
pub mod support;
mod texts;
