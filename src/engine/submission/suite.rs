//! Finds the student's own tests among a submission's files, and takes their answer out from under them.

use std::collections::BTreeSet;

use regex_lite::Regex;
use syn::spanned::Spanned;

use super::tree::{base_name, has_extension, stem};
use super::{Answer, Submission};
use crate::engine::lab::AnyLab;
use crate::engine::materials::Language;

/// However a test reaches the student's answer, it gets the variant. `suite.py` has these functions.
const PYTHON_STAND_IN: &str = "__import__('__main__').stand_in(globals())\n";
const PYTHON_EXTRACT: &str = "__import__('__main__').extract_tests(globals())\n";
/// The student's own source is kept under its name and this ending, for its constants and helpers.
const OWN_SOURCE: &str = ".own";

pub struct Suite {
    /// With tests in them, and without a Rust crate's own source.
    pub files: Vec<String>,
    pub kind: SuiteKind,
    /// The files that may be the student's answer, the likeliest first.
    pub answers: Vec<Answer>,
}

pub enum SuiteKind {
    Python {
        /// Some suites show that they need it only when they are loaded.
        needs_pytest: bool,
        /// Those of the files that samekey adds. `NAME.py` gives the tests that are in `NAME`, which is a
        /// notebook or an answer.
        extracts: Vec<String>,
    },
    /// `library` is the crate's root, if the tests in its source are to be run.
    Rust { library: Option<String> },
}

impl Suite {
    pub fn language(&self) -> Language {
        if let SuiteKind::Rust { .. } = self.kind { Language::Rust } else { Language::Python }
    }

    /// The Python files that are run a statement at a time: the answer, and those whose tests are extracted.
    pub fn mixed_files(&self) -> BTreeSet<String> {
        let extracted = self.extracts().map(|(file, _)| stem(&file).to_owned());
        extracted.chain(self.answers.first().map(|answer| answer.file.clone())).collect()
    }

    fn extracts(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let extracts =
            if let SuiteKind::Python { extracts, .. } = &self.kind { &extracts[..] } else { &[] };
        extracts.iter().map(|file| (file.clone(), PYTHON_EXTRACT.into()))
    }
}

impl Submission {
    pub fn suite(&self, lab: &'static dyn AnyLab) -> Option<Suite> {
        let answers = self.answers_in(None, lab, false).chosen;
        let is_named = |file: &&String| self.named.as_ref().is_none_or(|named| named == *file);
        let written_in = |language| {
            self.files
                .keys()
                .filter(is_named)
                .filter(move |file| Language::of(file) == Some(language))
        };
        let rust = Vec::from_iter(
            written_in(Language::Rust).filter(|file| self.text(file).contains("#[test]")),
        );
        let python =
            self.python_suite(written_in(Language::Python), lab, &answers, rust.is_empty());
        let (files, kind) = python.or_else(|| self.rust_suite(&rust))?;
        Some(Suite { files, kind, answers })
    }

    /// With `goes_by_name`, a file's name is enough to make it a test.
    fn python_suite<'a>(
        &self,
        candidates: impl Iterator<Item = &'a String>,
        lab: &'static dyn AnyLab,
        answers: &[Answer],
        goes_by_name: bool,
    ) -> Option<(Vec<String>, SuiteKind)> {
        let importing = |name: &str| format!(r"(?m)^\s*(?:import|from) .*\b{name}");
        let [imports_lab, uses_pytest, has_test] = [
            importing(&format!(r"{}\b", lab.materials().module)),
            importing("pytest"),
            r"(?m)^\s*(?:async )?def test".to_owned(),
        ]
        .map(|pattern| Regex::new(&pattern).expect("a valid pattern"));
        let (mut files, mut extracts, mut needs_pytest) = (Vec::new(), Vec::new(), false);
        for file in candidates {
            let (name, code) = (base_name(file), self.code(file));
            let (has_test, imports_lab) = (has_test.is_match(&code), imports_lab.is_match(&code));
            let is_answer = (!imports_lab || name == lab.materials().python_file())
                && answers.iter().any(|answer| answer.file == *file);
            let is_named_so =
                self.named.is_some() || name.starts_with("test") || name.ends_with("_test.py");
            let is_mixed = is_answer || has_extension(file, "ipynb");
            if is_mixed && has_test {
                extracts.push(format!("{file}.py"));
            } else if !is_mixed
                && ((is_named_so && goes_by_name)
                    || (has_test && (imports_lab || self.imports_any(file, answers))))
            {
                files.push(file.clone());
            } else {
                continue;
            }
            needs_pytest |= uses_pytest.is_match(&code);
        }
        let is_code = |line: &str| line.trim_start().starts_with(|first| first != '#');
        let mut conftests = self.files.keys().filter(|file| base_name(file) == "conftest.py");
        needs_pytest |= conftests.any(|file| self.text(file).lines().any(is_code));
        files.extend(extracts.clone());
        (!files.is_empty()).then_some((files, SuiteKind::Python { needs_pytest, extracts }))
    }

    fn rust_suite(&self, tests: &[&String]) -> Option<(Vec<String>, SuiteKind)> {
        let root = self
            .files
            .keys()
            .filter(|file| base_name(file) == "lib.rs")
            .min_by_key(|file| file.len());
        // A file beside `lib.rs` is part of the crate only if some `mod` line brings it in.
        let is_declared = |file: &str| {
            let module = stem(base_name(file.trim_end_matches("/mod.rs")));
            let declares = Regex::new(&format!(r"\bmod\s+{}\s*;", regex_lite::escape(module)));
            let declares = declares.expect("a valid pattern");
            self.files
                .keys()
                .any(|other| has_extension(other, "rs") && declares.is_match(&self.text(other)))
        };
        let is_in_source = |file: &&String| {
            root.is_some_and(|root| {
                file.starts_with(&root[..root.len() - "lib.rs".len()])
                    && !file.starts_with("tests/")
                    && (*file == root || is_declared(file))
            })
        };
        let library = root.filter(|_| tests.iter().any(is_in_source)).cloned();
        let files = tests.iter().copied().filter(|file| !is_in_source(file)).cloned().collect();
        (!tests.is_empty()).then_some((files, SuiteKind::Rust { library }))
    }

    /// The same files, ready for their tests to run on the student's own answer.
    pub fn with_answer(&self, suite: &Suite) -> Submission {
        Submission::of(self.files.clone().into_iter().chain(suite.extracts()).collect())
    }

    /// The same files, with the lab's functions leading to the variant under test.
    pub fn without_answer(&self, lab: &'static dyn AnyLab, suite: &Suite) -> Submission {
        let is_python_answer = |file: &str| {
            let is_chosen =
                suite.answers.iter().any(|answer| answer.file == file) && has_extension(file, "py");
            base_name(file) == lab.materials().python_file()
                || (is_chosen && !suite.files.iter().any(|it| it == file))
        };
        let replaced = |file: &str| match file {
            _ if is_python_answer(file) => Some(PYTHON_STAND_IN.to_owned()),
            // A helper may have a step's name.
            _ if file.split('/').rev().nth(1) == Some("tests") || file.starts_with("tests/") => {
                None
            }
            _ => {
                has_extension(file, "rs").then(|| redirected(&self.text(file), &lab.functions()))?
            }
        };
        let files = self.files.iter().map(|(file, bytes)| {
            (file.clone(), replaced(file).map_or_else(|| bytes.clone(), String::into_bytes))
        });
        let answers = self.files.keys().filter(|file| is_python_answer(file));
        let own = answers.map(|file| (format!("{file}{OWN_SOURCE}"), self.text(file).into_bytes()));
        Submission::of(files.chain(own).chain(suite.extracts()).collect())
    }
}

/// Each line keeps its number. `None` if the file does not parse, which the compiler will explain.
fn redirected(source: &str, steps: &[&str]) -> Option<String> {
    // The parser recurses, and a student's file must not be able to overflow our stack.
    const MOST_SYMBOLS: usize = 20_000;
    const STACK_BYTES: usize = 1 << 30;
    let is_step = |function: &syn::ItemFn| {
        matches!(function.vis, syn::Visibility::Public(_))
            && steps.iter().any(|step| function.sig.ident == step)
    };
    let redirect = || {
        let mut source = source.to_owned();
        for item in syn::parse_file(&source).ok()?.items.iter().rev() {
            let syn::Item::Fn(function) = item else { continue };
            if is_step(function) {
                let place = function.span().byte_range();
                let lines = "\n".repeat(source.get(place.clone())?.matches('\n').count());
                source.replace_range(
                    place,
                    &format!("pub use ::lab::{};{lines}", function.sig.ident),
                );
            }
        }
        Some(source)
    };
    source.chars().filter(char::is_ascii_punctuation).nth(MOST_SYMBOLS).is_none().then_some(())?;
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, redirect)
            .ok()?
            .join()
            .ok()?
    })
}
