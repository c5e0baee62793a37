//! Finds the student's own tests among a submission's files, and takes their answer out from under them.

use regex_lite::Regex;
use syn::spanned::Spanned;

use super::Submission;
use super::tree::{base_name, has_extension, stem};
use crate::engine::lab::AnyLab;

/// However a test reaches the student's answer, it gets the variant. `suite.py` provides the module.
const PYTHON_STAND_IN: &str = "__import__('_variant').__stand_in__(globals())\n";
/// The student's own source is kept under its name and this ending, for its constants and helpers.
const OWN_SOURCE: &str = ".own";

pub enum Suite {
    Python {
        files: Vec<String>,
        /// Some suites show that they need it only when they are loaded.
        needs_pytest: bool,
    },
    /// `library` is the crate's root, if the tests in its source are to be run.
    Rust { library: Option<String>, files: Vec<String> },
}

impl Submission {
    pub fn suite(&self, module: &str) -> Option<Suite> {
        let [imports_lab, uses_pytest] = [&format!(r"\b{module}\b"), "pytest"].map(|name| {
            Regex::new(&format!(r"(?m)^\s*(?:import|from) .*{name}")).expect("a valid pattern")
        });
        let is_chosen = |file: &&String| self.named.as_ref().is_none_or(|named| named == *file);
        let of_kind = |kind| {
            self.files.keys().filter(is_chosen).filter(move |file| has_extension(file, kind))
        };
        let rust: Vec<String> =
            of_kind("rs").filter(|file| self.text(file).contains("#[test]")).cloned().collect();
        let is_python_test = |file: &&String| {
            let (name, text) = (base_name(file), self.text(file));
            let is_named_so =
                self.named.is_some() || name.starts_with("test") || name.ends_with("_test.py");
            (is_named_so && rust.is_empty())
                || (imports_lab.is_match(&text) && text.contains("def test"))
        };
        let files: Vec<String> = of_kind("py").filter(is_python_test).cloned().collect();
        if !files.is_empty() {
            let is_code = |line: &str| line.trim_start().starts_with(|first| first != '#');
            let mut conftests = self.files.keys().filter(|file| base_name(file) == "conftest.py");
            let has_conftest = conftests.any(|file| self.text(file).lines().any(is_code));
            let needs_pytest =
                has_conftest || files.iter().any(|file| uses_pytest.is_match(&self.text(file)));
            return Some(Suite::Python { files, needs_pytest });
        }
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
        let is_in_source = |file: &String| {
            root.is_some_and(|root| {
                file.starts_with(&root[..root.len() - "lib.rs".len()])
                    && !file.starts_with("tests/")
                    && (file == root || is_declared(file))
            })
        };
        let library = root.filter(|_| rust.iter().any(is_in_source)).cloned();
        (!rust.is_empty()).then(|| Suite::Rust {
            library,
            files: rust.into_iter().filter(|file| !is_in_source(file)).collect(),
        })
    }

    /// The same files, with the lab's functions leading to the variant under test.
    pub fn without_answer(&self, lab: &'static dyn AnyLab, suite: &Suite) -> Submission {
        let (Suite::Python { files: tests, .. } | Suite::Rust { files: tests, .. }) = suite;
        let chosen = Submission::of(self.files.clone()).answers(lab, false).chosen;
        let is_python_answer = |file: &str| {
            let is_chosen =
                chosen.iter().any(|answer| answer.file == file) && has_extension(file, "py");
            base_name(file) == lab.materials().python_file()
                || (is_chosen && !tests.iter().any(|it| it == file))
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
        Submission::of(files.chain(own).collect())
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
