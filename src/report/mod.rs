//! Turns what a job gives into text, one file for each job or format.

pub mod audit;
mod checks;
pub mod class;
mod finding;
pub mod grade;
mod grade_tests;
pub mod gradescope;
pub mod html;
pub mod hunt;
pub mod junit;
pub mod load;
mod markdown;
pub mod matrix;
pub mod probe;
pub mod replay;
pub mod terminal;

use crate::engine::counts::{plural, some_of};
pub use crate::engine::stored::json;
