//! Reads source code without parsing it, since a student's may not parse.

pub mod constants;
pub mod functions;
#[cfg(test)]
mod tests;
pub mod tokens;
