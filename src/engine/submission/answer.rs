//! Finds the answer among a submission's files, by the functions that it defines.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Submission;
use super::tree::{base_name, has_extension};
use crate::engine::lab::AnyLab;
use crate::engine::materials::Language;

const MOST_ANSWERS: usize = 6;

pub struct Answer {
    pub file: String,
    pub language: Language,
}

impl Language {
    pub fn of(file: &str) -> Option<Language> {
        let kinds = [("py", Language::Python), ("ipynb", Language::Python), ("rs", Language::Rust)];
        kinds
            .into_iter()
            .find(|(extension, _)| has_extension(file, extension))
            .map(|(_, language)| language)
    }
}

impl Submission {
    /// The files that could be the answer, the likeliest first.
    pub fn answers(&self, lab: &'static dyn AnyLab, has_own_command: bool) -> Vec<Answer> {
        let (functions_wanted, materials) = (&lab.functions(), lab.materials());
        let language = |file: &str| match has_own_command {
            true => (!["md", "txt", "json", "html"].iter().any(|kind| has_extension(file, kind)))
                .then_some(Language::Other),
            // As a browser saves `lab.py`.
            false => Language::of(file).or_else(|| Language::of(file.strip_suffix(".txt")?)),
        };
        let language = |file: &str| {
            language(file)
                .filter(|language| materials.rust.is_some() || *language != Language::Rust)
        };
        if let Some(file) = &self.named {
            return Vec::from_iter(
                language(file).map(|language| Answer { file: file.clone(), language }),
            );
        }
        let mut found: Vec<_> = (self.files.keys())
            .filter_map(|file| Some((file, language(file)?)))
            .map(|(file, language)| {
                (
                    self.functions(file, functions_wanted, language),
                    Answer { file: file.clone(), language },
                )
            })
            .filter(|(functions, _)| functions.offered > 0)
            .collect();
        let is_usual = |answer: &Answer| {
            [&materials.python_file(), "lib.rs"].contains(&base_name(&answer.file))
        };
        found.sort_by_key(|(functions, answer)| {
            (
                !is_usual(answer),
                usize::MAX - functions.defined,
                usize::MAX - functions.offered,
                answer.file.len(),
            )
        });
        // Unfinished work beside an untouched starter defines fewer functions, and must not lose to
        // it. A file that only imports them counts if no other has them all.
        let is_whole =
            found.iter().any(|(functions, _)| functions.defined == functions_wanted.len());
        let is_test = |answer: &Answer| {
            answer.file.split('/').any(|part| part.starts_with("test") || part.contains("_test."))
        };
        let has_root = found.iter().any(|(_, answer)| base_name(&answer.file) == "lib.rs");
        let has_others = found.iter().any(|(_, answer)| !is_test(answer));
        found.retain(|(functions, answer)| {
            (functions.defined > 0 || !is_whole || is_usual(answer))
                // A crate has one root.
                && (answer.language != Language::Rust || is_usual(answer) || !has_root)
                && (!has_others || !is_test(answer) || functions.defined == functions_wanted.len())
        });
        let mut contents = BTreeSet::new();
        let distinct = found
            .into_iter()
            .map(|(_, answer)| answer)
            .filter(|answer| contents.insert(&self.files[&answer.file]));
        distinct.take(MOST_ANSWERS).collect()
    }

    pub fn why_no_answer(&self) -> String {
        let names: Vec<_> = self.files.keys().map(|file| base_name(file)).take(8).collect();
        match names.is_empty() {
            true => "there are no files".to_owned(),
            false => format!(
                "no .py, .ipynb or .rs file defines any of the lab's functions; found {}",
                names.join(", ")
            ),
        }
    }

    fn functions(&self, file: &str, wanted: &[&str], language: Language) -> Functions {
        static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            [
                r#"(?m)(?:^|"|\\n)(\w+)\s*=[^=]"#,
                r"(?:\b|\\n)(?:def|fn)\s+(\w+)",
                r"(?:\bfrom\s+\S+\s+import|\bpub use)\s*(\([^)]*\)|[^;\n]*\{[^}]*\}|[^\n]*)",
                r"\w+|\*",
            ]
            .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
        });
        let [assigned, declared, imported, word] = &*PATTERNS;
        let text = self.text(file);
        let group = |found: regex_lite::Captures<'_>| found[1].to_owned();
        let defined: BTreeSet<String> = match language {
            Language::Other => {
                word.find_iter(&text).map(|found| found.as_str().to_owned()).collect()
            }
            _ => (declared.captures_iter(&text).map(group))
                .chain(assigned.captures_iter(&text).map(group))
                .collect(),
        };
        let lists: Vec<String> = imported.captures_iter(&text).map(group).collect();
        let imports: BTreeSet<&str> = lists
            .iter()
            .flat_map(|list| word.find_iter(list))
            .map(|found| found.as_str())
            .collect();
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        let is_defined = |name: &str| {
            defined.iter().any(|own| {
                own == name || (language == Language::Other && plain(own) == plain(name))
            })
        };
        let names = || wanted.iter().copied();
        Functions {
            defined: names().filter(|name| is_defined(name)).count(),
            offered: names()
                .filter(|name| is_defined(name) || imports.contains(name) || imports.contains("*"))
                .count(),
        }
    }
}

/// How many of the lab's functions a file has.
struct Functions {
    defined: usize,
    /// With those that it imports.
    offered: usize,
}
