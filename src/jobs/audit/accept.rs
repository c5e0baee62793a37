//! Mutants that someone has looked at, and found to change nothing.

use anyhow::{Result, ensure};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptList {
    version: Option<u32>,
    #[serde(default)]
    pub accept: Vec<Accepted>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    pub mutant: String,
    pub reason: String,
}

impl AcceptList {
    pub fn read(text: &str) -> Result<AcceptList> {
        let list: AcceptList = toml::from_str(text)?;
        ensure!(
            list.version.is_none_or(|version| version == 1),
            "this samekey reads accept-lists of version 1"
        );
        for Accepted { mutant, reason } in &list.accept {
            ensure!(!reason.trim().is_empty(), "{mutant:?} is accepted without a reason");
        }
        Ok(list)
    }
}

impl Accepted {
    /// The place may be left out of a name, since it moves with every edit.
    pub fn covers(&self, name: &str) -> bool {
        name == self.mutant
            || name.split_once(": ").is_some_and(|(_, change)| change == self.mutant)
    }
}
