//! A script as the engine's case.

use super::case::{Event, Script};
use super::model::{self, Fault};
use super::observation::Seen;
use super::wording;
use crate::engine::case::{Case, Deviations, Focus};

impl Case for Script {
    type Observation = Seen;
    /// What is allowed depends on what the layer has answered so far, so the model needs the script.
    type Expected = Script;
    type Kind = Fault;

    fn observations(&self) -> usize {
        self.0.len()
    }

    fn expected(&self) -> Option<Script> {
        self.is_well_formed().then(|| self.clone())
    }

    fn compare(script: &Script, trace: &[Seen]) -> Deviations<Fault> {
        model::compare(script, trace)
    }

    fn describe(&self) -> String {
        wording::in_one_line(self)
    }

    fn contrast(_: &Script, trace: &[Seen], focus: Focus<Fault>) -> [String; 2] {
        match focus {
            Focus::Deviation(deviation) => wording::contrast(&deviation.kind, trace),
            Focus::End { .. } => ["every promise kept"; 2].map(String::from),
        }
    }

    fn up_to(&self, index: usize) -> Script {
        // What a retry does during a wait depends on timing, and the request after it does not.
        let last = if self.0[index] == Event::Wait { index + 1 } else { index };
        Script(self.0.iter().take(last + 1).cloned().collect())
    }

    fn cost(&self) -> usize {
        self.0.iter().map(Event::requests).sum()
    }
}
