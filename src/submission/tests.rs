//! Finds the student's own tests among a submission's files.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Submission;
use super::tree::{base_name, has_extension};
use crate::worker::suite::rust::Module;

pub enum Tests {
    Python { files: Vec<String>, needs_pytest: bool },
    Rust(Vec<Module>),
}

impl Submission {
    pub fn tests(&self) -> Option<Tests> {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [
                r"(?m)^\s*(?:import|from) lab\b",
                // What the standard library's runner could not do as pytest does.
                r"(?m)^\s*(?:import|from) .*pytest|^def test\w*\(\s*\w|^class Test\w*(?:\((?:object)?\))?:|^def (?:setup|teardown)_",
                r"#\[cfg\(test\)\]\s*(?:pub )?mod \w+\s*\{",
            ]
            .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
        });
        let [imports_lab, uses_pytest, unit_tests] = &*PATTERNS;
        let is_chosen = |file: &&String| self.named.as_ref().is_none_or(|named| named == *file);
        let of_kind = |kind| {
            self.files.keys().filter(is_chosen).filter(move |file| has_extension(file, kind))
        };
        let is_python_test = |file: &&String| {
            let (name, text) = (base_name(file), self.text(file));
            let is_named_so =
                self.named.is_some() || name.starts_with("test") || name.ends_with("_test.py");
            is_named_so || (imports_lab.is_match(&text) && text.contains("def test"))
        };
        let files: Vec<String> = of_kind("py").filter(is_python_test).cloned().collect();
        if !files.is_empty() {
            let has_conftest = self.files.keys().any(|file| base_name(file) == "conftest.py");
            let needs_pytest =
                has_conftest || files.iter().any(|file| uses_pytest.is_match(&self.text(file)));
            return Some(Tests::Python { files, needs_pytest });
        }
        let mut modules: Vec<Module> = Vec::new();
        for file in of_kind("rs").filter(|file| self.text(file).contains("#[test]")) {
            let text = self.text(file);
            // The tests at the end of an answer's own file, without the answer.
            let excerpt = unit_tests.find(&text).map(|found| text[found.start()..].to_owned());
            let stem = base_name(file).replace(|next: char| !next.is_ascii_alphanumeric(), "_");
            let mut name =
                if stem.starts_with(char::is_numeric) { format!("_{stem}") } else { stem };
            while modules.iter().any(|known| known.name == name) {
                name.push('_');
            }
            modules.push(Module { name, file: file.clone(), excerpt });
        }
        (!modules.is_empty()).then_some(Tests::Rust(modules))
    }
}
