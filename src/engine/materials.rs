//! The files of a lab: what students are handed, and what their work is run with.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::case::Leniency;
use super::embedded::Files;
use super::evidence::TestStyle;
use super::mutant::PythonMutant;
use crate::value::data::Lack;

/// All that a lab gives the engine and that does not depend on its case type.
#[derive(Clone, Copy)]
pub struct Materials {
    /// Stable: `--lab`, rubrics and workers refer to it.
    pub name: &'static str,
    pub summary: &'static str,
    pub leniencies: &'static [Leniency],
    pub advice: &'static [Advice],
    /// Whether a worker that does not list its labs is taken to serve this one.
    pub is_served_by_default: bool,
    /// The name of a Python answer's module, which is its file's name without `.py`.
    pub module: &'static str,
    /// The correct Python answer, of which each mutant's Python form is an edit.
    pub python_reference: &'static str,
    /// A script that runs this lab's cases by `samekey_worker.serve`.
    pub python_worker: &'static str,
    /// Whether that script plays correct workers beside the answer, and so needs `python_reference`.
    pub plays_reference: bool,
    /// Further modules that the worker and students' tests can import, by their file names.
    pub python_modules: &'static [(&'static str, &'static str)],
    /// What a Python answer may do without, at no cost.
    pub python_lacks: &'static [Lack],
    /// Set if the lab takes answers in Rust.
    pub rust: Option<RustCrates>,
    /// `None` for a language that has no starter.
    pub starter: fn(Language) -> Option<Files>,
    /// Whether students' own tests can be graded.
    pub grades_suites: bool,
    pub python_mutants: &'static [PythonMutant],
    /// Set if nobody is graded on the lab: the name and the text of the file that its mutants edit.
    pub ungraded_reference: Option<(&'static str, &'static str)>,
    /// Set for a lab that was made from a folder.
    pub folder: Option<FromFolder>,
}

#[derive(Clone, Copy)]
pub struct FromFolder {
    /// Changes with any file that bears on a mark.
    pub version: &'static str,
    /// The names of the data classes, aliases and constants that students are given.
    pub given: &'static [String],
    /// By their paths. A handout has none.
    pub files: Option<&'static BTreeMap<String, String>>,
    pub excerpt: Excerpt,
}

impl FromFolder {
    /// The file that makes a folder a lab.
    pub const REFERENCE: &str = "reference.py";
}

/// As much of the reference as these steps need, if there is a reference.
type Excerpt = &'static (dyn Fn(&[&str]) -> Option<String> + Sync);

/// What a student is told of a broken law, beside its counterexample.
pub struct Advice {
    pub law: &'static str,
    /// What would go wrong for a customer.
    pub harm: &'static str,
    /// Where to look. It gives neither the input nor the code.
    pub hint: &'static str,
}

pub const fn advice(law: &'static str, harm: &'static str, hint: &'static str) -> Advice {
    Advice { law, harm, hint }
}

#[derive(Clone, Copy)]
pub struct RustCrates {
    /// The correct Rust answer.
    pub reference: &'static str,
    /// The crates that an answer and its tests may use.
    pub offered: &'static [&'static str],
    /// The crate `labworker`.
    pub worker: fn() -> Files,
    /// The module that joins an answer to that crate. It calls each function from a `fn` of its own.
    pub main: &'static str,
    /// The crate `lab`, which holds every variant, for a student's tests to run against.
    pub variants: fn() -> Files,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    Rust,
    /// Whatever `--command` runs.
    Other,
}

impl Materials {
    /// For a lab that is only hunted, and takes no answers.
    pub const fn ungraded(
        name: &'static str,
        summary: &'static str,
        reference: (&'static str, &'static str),
    ) -> Materials {
        Materials {
            name,
            summary,
            leniencies: &[],
            advice: &[],
            is_served_by_default: false,
            module: "",
            python_reference: "",
            python_worker: "",
            plays_reference: false,
            python_modules: &[],
            python_lacks: &[],
            rust: None,
            starter: |_| None,
            grades_suites: false,
            python_mutants: &[],
            ungraded_reference: Some(reference),
            folder: None,
        }
    }

    /// Whether nothing that a student receives may hold its reference.
    pub fn is_private(&self) -> bool {
        self.folder.is_some()
    }

    pub fn is_graded(&self) -> bool {
        self.ungraded_reference.is_none()
    }

    /// The name and the text of the file that mutants are shown as edits of.
    pub fn reference(&self) -> (String, &'static str) {
        let file =
            || self.folder.map_or_else(|| self.python_file(), |_| FromFolder::REFERENCE.to_owned());
        let python = || (file(), self.python_reference);
        self.ungraded_reference.map_or_else(python, |(file, text)| (file.to_owned(), text))
    }

    pub fn python_file(&self) -> String {
        format!("{}.py", self.module)
    }
}

impl Language {
    pub fn test_style(self) -> Option<TestStyle> {
        match self {
            Language::Python => Some(TestStyle::Python),
            Language::Rust => Some(TestStyle::RustStarter),
            Language::Other => None,
        }
    }

    /// The contract is in Python's terms, so Python stands in for a language that we cannot write.
    pub fn snippet_style(self) -> TestStyle {
        if self == Language::Rust { TestStyle::RustSnippet } else { TestStyle::PythonSnippet }
    }
}
