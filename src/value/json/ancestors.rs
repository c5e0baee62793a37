//! Keeps a walk over a value out of cycles, and within the limit of nesting.

use crate::value::{Error, MAX_DEPTH, Value};

/// The lists and dicts that a walk is inside.
#[derive(Default)]
pub struct Ancestors(Vec<Option<usize>>);

impl Ancestors {
    /// Runs `walk` inside `container`, unless that would close a cycle or go too deep.
    pub fn inside<T>(
        &mut self,
        container: &Value,
        walk: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.0.contains(&container.id()) {
            return Err(Error::Cycle);
        }
        if self.0.len() == MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        self.0.push(container.id());
        let walked = walk(self);
        self.0.pop();
        walked
    }
}
