//! A counterexample as people read it: in a line, as expected beside observed, and as a test to paste.

pub mod contrast;
pub mod input;
mod python;
mod rust;
mod writer;

pub use python::Python;
pub use rust::Rust;
pub use writer::{test, test_of};
