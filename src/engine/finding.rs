//! A broken law, as a student is told of it.

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::grading::results::LawResult;
use super::materials::{Advice, Language};
use super::points::Points;

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Where in the student's own source the error was raised.
    pub at: Option<String>,
    /// Where the step's function begins.
    pub defined_at: Option<String>,
    /// The counterexample as a test in the student's language.
    pub test: Option<String>,
    /// The same, as only its calls.
    pub snippet: Option<String>,
    pub repeats: bool,
    #[serde(default)]
    pub cost: Points,
    /// Set if it costs nothing, because this other law's finding is of the same fault.
    pub charged_to: Option<String>,
    /// What would go wrong for a customer.
    pub harm: Option<String>,
    pub hint: Option<String>,
    /// The student's functions that had been replaced by correct ones.
    #[serde(default)]
    pub replaced: Vec<String>,
}

impl Finding {
    /// `name` is for its test.
    pub fn of(evidence: &Evidence, name: &str, language: Language) -> Finding {
        let at = evidence.raised_at.as_ref();
        Finding {
            at: at.map(|at| format!("{:.200}", at.trim_start_matches("./"))),
            defined_at: None,
            test: language.test_style().and_then(|style| evidence.test(style, name)),
            snippet: evidence.test(language.snippet_style(), name),
            evidence: evidence.clone(),
            repeats: true,
            cost: Points::default(),
            charged_to: None,
            harm: None,
            hint: None,
            replaced: Vec::new(),
        }
    }

    /// `None` unless the law is broken.
    pub fn of_law(law: &LawResult, language: Language) -> Option<Finding> {
        Some(Finding {
            repeats: !law.is_flaky,
            replaced: law.replaced.iter().map(|function| (*function).to_owned()).collect(),
            ..Finding::of(law.evidence.as_ref()?, law.name, language)
        })
    }

    pub fn add_advice(&mut self, all: &[Advice]) {
        let own = all.iter().find(|advice| advice.law == self.evidence.law);
        let said = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        self.harm = own.and_then(|own| said(own.harm));
        self.hint = own.and_then(|own| said(self.evidence.hint.unwrap_or(own.hint)));
    }
}
