//! What a course brings, and how that becomes a mark for each student.

pub mod adjustments;
pub mod class;
pub mod export;
pub mod files;
pub mod gradescope;
pub mod lateness;
pub mod matching;
pub mod own_check;
pub mod regrade;
pub mod roster;
pub mod rubric;
pub mod shard;
pub mod sheet;
pub mod store;
#[cfg(all(test, feature = "default"))]
mod tests;
pub mod upload;

/// Something that the instructor is to be told.
pub enum Notice {
    News(String),
    Warning(String),
}
