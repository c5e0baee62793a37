//! What the commands do: the engine's one loop, each time on other subjects. A job gives plain data.

pub mod audit;
pub mod checks;
pub mod edit;
pub mod grade;
pub mod grade_tests;
pub mod hunt;
pub mod probe;
pub mod replay;
#[cfg(all(test, feature = "default"))]
mod tests;
