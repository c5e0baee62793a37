//! A finding as people read it: in a line, as expected beside observed, and as a test to paste.

mod brief;
mod contrast;
mod literal;
#[cfg(feature = "cli")]
mod python;
mod rust;
mod test;

pub use brief::brief;
pub use contrast::Contrast;
#[cfg(feature = "cli")]
pub use contrast::{expectation, outcome, where_they_part};
#[cfg(feature = "cli")]
pub use python::Python;
pub use rust::Rust;
pub use test::test;
#[cfg(feature = "cli")]
pub use test::test_of;
