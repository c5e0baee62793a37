//! An entry of a rubric's `[[checks]]`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::submission::tree::{base_name, stem};
use crate::jobs::checks::Check;

/// A file of the instructor's own tests.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnCheck {
    /// From the rubric's folder.
    pub file: String,
    name: Option<String>,
    pub points: f64,
    /// Read once the rubric's folder is known.
    #[serde(skip)]
    pub files: BTreeMap<String, Vec<u8>>,
}

impl OwnCheck {
    pub fn check(&self) -> Check {
        let file = base_name(&self.file.replace('\\', "/")).to_owned();
        let name = self.name.clone().unwrap_or_else(|| stem(&file).to_owned());
        Check { name, points: self.points.into(), file, files: self.files.clone() }
    }
}
