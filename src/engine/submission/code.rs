//! What an answer's code says, apart from its comments and spacing.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;
use sha2::{Digest, Sha256};

use super::tree::{base_name, stem};
use super::{Answer, Submission};
use crate::engine::lab::AnyLab;
use crate::engine::materials::Language;
use crate::engine::source::tokens::{Token, tokens};
use crate::engine::source::{constants, functions};
use crate::value::data::Data;

/// An answer's modules are followed until they come to this.
const MOST_BYTES: usize = 1 << 20;

/// An answer's file, and the modules that it leads to.
pub struct Code {
    texts: Vec<String>,
    language: Language,
}

impl Submission {
    pub fn code_of(&self, Answer { file, language }: &Answer) -> Code {
        let is_kin = |other: &&String| *other != file && Language::of(other) == Language::of(file);
        let mut others = Vec::from_iter(self.files.keys().filter(is_kin));
        let (mut texts, mut due) = (Vec::<String>::new(), vec![file]);
        while let Some(file) =
            due.pop().filter(|_| texts.iter().map(String::len).sum::<usize>() < MOST_BYTES)
        {
            let text = self.code(file);
            let words = imported_words(&text);
            due.extend(others.extract_if(.., |other| words.contains(module_name(other))));
            texts.push(text);
        }
        Code { texts, language: *language }
    }

    /// Whether it gets the lab's functions from a module that was not handed in, as tests that came alone do.
    pub fn lacks_the_lab(&self, file: &str, lab: &'static dyn AnyLab) -> bool {
        let module = lab.materials().module;
        imported_words(&self.code(file)).contains(module)
            && !self.files.keys().any(|other| module_name(other) == module)
    }

    pub(super) fn imports_any(&self, file: &str, answers: &[Answer]) -> bool {
        let code = self.code(file);
        let words = imported_words(&code);
        answers.iter().any(|answer| words.contains(module_name(&answer.file)))
    }
}

fn imported_words(code: &str) -> HashSet<&str> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[^#/\n]{0,60}?\b(?:import|from|mod|require)\b[^\n(]*(?:\([^)]*)?")
            .expect("a valid pattern")
    });
    let is_gap = |next: char| !next.is_alphanumeric() && next != '_';
    IMPORT.find_iter(code).flat_map(|found| found.as_str().split(is_gap)).collect()
}

fn module_name(file: &str) -> &str {
    stem(base_name(file.trim_end_matches("/__init__.py").trim_end_matches("/mod.rs")))
}

impl Code {
    fn tokens(&self) -> Vec<Token<'_>> {
        self.texts.iter().flat_map(|text| tokens(text, self.language)).collect()
    }

    pub fn values(&self) -> Vec<Data> {
        constants::values(&self.tokens())
    }

    pub fn digest(&self) -> String {
        hex::encode(&Sha256::digest(format!("{:?}", self.tokens()))[..16])
    }

    /// Whether each of its steps is that of the reference.
    pub fn is_copy(&self, lab: &'static dyn AnyLab) -> bool {
        let reference = match (self.language, lab.materials().rust) {
            (Language::Rust, Some(crates)) => crates.reference,
            _ => lab.materials().python_reference,
        };
        functions::is_copy(&self.tokens(), reference, &lab.functions(), self.language)
    }
}
