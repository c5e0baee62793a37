//! Finds the answer among a submission's files, by the functions that it defines.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Submission;
use super::tree::{base_name, has_extension};
use crate::engine::lab::AnyLab;
use crate::engine::materials::Language;

const MOST_ANSWERS: usize = 6;
/// Words in a file's path that say it is not the work that the student means to hand in.
const NOT_THE_ANSWER: [&str; 12] = [
    "old",
    "copy",
    "backup",
    "bak",
    "draft",
    "orig",
    "original",
    "reference",
    "ref",
    "starter",
    "template",
    "checkpoint",
];

pub struct Answers {
    /// Each is graded, and the best counts. The likeliest comes first.
    pub chosen: Vec<Answer>,
    /// Other files that define the lab's functions.
    pub passed_over: Vec<String>,
}

#[derive(Clone)]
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
    pub fn answers(&self, lab: &'static dyn AnyLab, has_own_command: bool) -> Answers {
        self.answers_in(self.named.as_ref(), lab, has_own_command)
    }

    /// The same, if the user had `named` this file, or none.
    pub(super) fn answers_in(
        &self,
        named: Option<&String>,
        lab: &'static dyn AnyLab,
        has_own_command: bool,
    ) -> Answers {
        let mut chosen = self.candidates(named, lab, has_own_command);
        let mut passed_over: Vec<_> = chosen.iter().map(|answer| answer.file.clone()).collect();
        self.narrow(&mut chosen, lab);
        let mut contents = BTreeSet::new();
        passed_over.retain(|file| {
            chosen.iter().all(|answer| self.files[&answer.file] != self.files[file])
        });
        chosen.retain(|answer| contents.insert(&self.files[&answer.file]));
        chosen.truncate(MOST_ANSWERS);
        Answers { chosen, passed_over }
    }

    /// Applies each preference in turn, unless it would leave nothing.
    fn narrow(&self, answers: &mut Vec<Answer>, lab: &'static dyn AnyLab) {
        let steps = lab.steps().len();
        let is_reference = |answer: &Answer| self.code_of(answer).is_copy(lab);
        let is_unstarted = |answer: &Answer| {
            let code = self.code(&answer.file);
            let count = |words: [&str; 2]| {
                words.iter().map(|word| code.matches(word).count()).sum::<usize>()
            };
            count(["raise NotImplementedError", "todo!()"]) >= steps
                && count(["return ", "Ok("]) == 0
        };
        let is_usual = |answer: &Answer| {
            let name = base_name(&answer.file).to_lowercase();
            [lab.materials().python_file(), "lib.rs".to_owned()].contains(&name)
        };
        let is_disowned = |answer: &Answer| {
            let path = answer.file.to_lowercase();
            path.split(|next: char| !next.is_alphabetic())
                .any(|word| NOT_THE_ANSWER.contains(&word))
        };
        let depth = |answer: &Answer| answer.file.replace("src/", "").matches('/').count();

        let is_given = |answer: &Answer| {
            answer.file.to_lowercase().contains("reference") || is_reference(answer)
        };
        prefer(answers, |answer| is_usual(answer) || !is_given(answer));
        prefer(answers, |answer| !is_unstarted(answer));
        prefer(answers, |answer| !is_disowned(answer));
        if answers.iter().any(is_usual) {
            answers.retain(is_usual);
            let shallowest = answers.iter().map(depth).min();
            answers.retain(|answer| Some(depth(answer)) == shallowest);
        }
        prefer(answers, |answer| !is_reference(answer));
    }

    /// The files that could be the answer, the likeliest first.
    fn candidates(
        &self,
        named: Option<&String>,
        lab: &'static dyn AnyLab,
        has_own_command: bool,
    ) -> Vec<Answer> {
        let (functions_wanted, materials) = (&lab.functions(), lab.materials());
        let language = |file: &str| match has_own_command {
            true => (!["md", "txt", "json", "html"].iter().any(|kind| has_extension(file, kind)))
                .then_some(Language::Other),
            false => Language::of(file),
        };
        let language = |file: &str| {
            language(file)
                .filter(|language| materials.rust.is_some() || *language != Language::Rust)
        };
        if let Some(file) = named {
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
        found.into_iter().map(|(_, answer)| answer).collect()
    }

    /// The most of this lab's functions that any one source file defines.
    pub fn functions_defined(&self, lab: &'static dyn AnyLab) -> usize {
        let defined = |file: &String| {
            Some(self.functions(file, &lab.functions(), Language::of(file)?).defined)
        };
        self.files.keys().filter_map(defined).max().unwrap_or(0)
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
                r"(?:\b|\\n)(?:def|fn|class)\s+(\w+)",
                r"(?:\bfrom\s+\S+\s+import|\bpub use)\s*(\([^)]*\)|[^;\n]*\{[^}]*\}|[^\n]*)",
                r"\w+|\*",
            ]
            .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
        });
        let [assigned, declared, imported, word] = &*PATTERNS;
        let text = self.code(file);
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

fn prefer(answers: &mut Vec<Answer>, is_better: impl Fn(&Answer) -> bool) {
    if answers.len() > 1 && answers.iter().any(&is_better) {
        answers.retain(is_better);
    }
}

/// How many of the lab's functions a file has.
struct Functions {
    defined: usize,
    /// With those that it imports.
    offered: usize,
}
