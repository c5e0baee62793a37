//! Names in a report that is read back.

use serde::{Deserialize, Deserializer};

/// A name that a lab gave. One that is read from a report may be of a law that no lab has now.
pub type Name = &'static str;

/// A report is read once in a run, so its names may live as long as the process.
pub fn name<'de, D: Deserializer<'de>>(input: D) -> Result<Name, D::Error> {
    Ok(String::deserialize(input)?.leak())
}
