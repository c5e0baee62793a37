//! Values to and from JSON text, `serde_json::Value` and `Serialize` types.

mod ancestors;
mod dumps;
mod from_serde;
mod parse;
mod to_serde;

pub use dumps::Dumps;
pub use parse::ParseError;
#[cfg(feature = "load")]
pub use parse::Parser;
