//! What a course brings: its rubric, its class's export, and its Gradescope autograder.

pub mod gradescope;
pub mod roster;
pub mod rubric;
#[cfg(all(test, feature = "default"))]
mod tests;
