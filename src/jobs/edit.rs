//! How a mutant's source differs from the original.

use std::sync::Arc;

use similar::algorithms::{Capture, myers};
use similar::{DiffOp, DiffTag};

/// A longer run is shown without the lines that its changes merely enclose.
const LONGEST_SHOWN_WHOLE: usize = 6;

/// The run of whole lines from the first change to the last.
#[derive(Clone)]
pub struct Edit {
    pub file: String,
    pub original: Arc<str>,
    /// From 0.
    pub line: usize,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

impl Edit {
    pub fn between(file: &str, original: &str, mutated: &str) -> Edit {
        let [old, new] =
            [original, mutated].map(|source| source.lines().map(String::from).collect::<Vec<_>>());
        let ops = diff(&old, &new);
        let [before, after] = [ops.first(), ops.last()].map(|op| {
            op.filter(|op| op.tag() == DiffTag::Equal).map_or(0, |op| op.old_range().len())
        });
        // Neither side is left empty, so that the edit has a place to be shown at.
        let most = old.len().min(new.len()).saturating_sub(1);
        let line = before.min(most);
        let after = after.min(most - line);
        let [removed, added] = [old, new].map(|lines| lines[line..lines.len() - after].to_vec());
        Edit { file: file.to_owned(), original: original.into(), line, removed, added }
    }

    /// The removed and the added lines.
    pub fn changes(&self) -> [Vec<&String>; 2] {
        let is_short = self.removed.len().min(self.added.len()) <= LONGEST_SHOWN_WHOLE;
        let [mut removed, mut added] = [Vec::new(), Vec::new()];
        for op in diff(&self.removed, &self.added) {
            if is_short || op.tag() != DiffTag::Equal {
                removed.extend(&self.removed[op.old_range()]);
                added.extend(&self.added[op.new_range()]);
            }
        }
        [removed, added]
    }

    pub fn diff(&self) -> String {
        let sides = ['-', '+'].into_iter().zip(self.changes());
        sides
            .flat_map(|(mark, lines)| lines.into_iter().map(move |line| format!("{mark} {line}\n")))
            .collect()
    }
}

/// The crate's own entry point would compile every one of its algorithms.
fn diff(old: &[String], new: &[String]) -> Vec<DiffOp> {
    let mut capture = Capture::new();
    let Ok(()) = myers::diff(&mut capture, old, 0..old.len(), new, 0..new.len());
    capture.into_ops()
}
