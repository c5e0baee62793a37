//! Builds a Rust answer into a program. The answer is the crate's root, and samekey adds modules to it.

pub mod items;

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex_lite::Regex;

use super::deadline::Deadline;
use super::submission::tree::has_extension;
use super::submission::{Submission, Unpacked};
use super::worker::Launch;
use super::worker::rust::{BuildFailure, RustBuilder};
use items::{item_at, items};

const MAIN: &str = "samekey_main";
const REFERENCE: &str = "samekey_reference";
/// rustc reports its errors a phase at a time.
const MOST_ROUNDS: usize = 8;

#[derive(Clone)]
pub struct RustAnswer<'a> {
    builder: &'a RustBuilder,
    submission: &'a Submission,
    root: String,
    /// The text of every `.rs` file, with our changes.
    sources: BTreeMap<String, String>,
}

/// The program lasts as long as this does.
pub struct Program {
    pub launch: Launch,
    /// What had to be left out for it to build.
    pub notes: Vec<String>,
    _folder: Unpacked,
}

impl<'a> RustAnswer<'a> {
    pub fn new(builder: &'a RustBuilder, submission: &'a Submission, root: &str) -> Self {
        let is_source = |file: &&String| has_extension(file, "rs") || *file == root;
        let files = submission.files.keys().filter(is_source);
        let sources = files.map(|file| (file.clone(), submission.text(file))).collect();
        RustAnswer { builder, submission, root: root.to_owned(), sources }
    }

    pub fn with_source(mut self, file: &str, source: &str) -> Self {
        self.sources.insert(file.to_owned(), source.to_owned());
        self
    }

    /// Puts the reference's functions in place of these, for every caller.
    pub fn with_correct(mut self, functions: &[&str], reference: &str) -> Self {
        for function in functions {
            let correct = format!("pub use crate::{REFERENCE}::{function};");
            let mut is_defined = false;
            for source in self.sources.values_mut() {
                let own =
                    items(source).into_iter().rfind(|item| item.name.as_deref() == Some(function));
                own.iter().for_each(|item| item.replace(source, &correct));
                is_defined |= own.is_some();
            }
            if !is_defined {
                self.append(&correct);
            }
        }
        self.with_module(REFERENCE, reference)
    }

    /// A program that speaks the worker protocol. A function panics if it is missing, does not
    /// build, or has another signature than the starter's.
    pub fn worker(self, main: &str, deadline: &Deadline) -> Result<Result<Program, BuildFailure>> {
        let (mut answer, mut notes, mut first_failure) = (self.with_main(main), Vec::new(), None);
        for _ in 0..MOST_ROUNDS {
            let failure = match answer.compile(deadline)? {
                Ok(program) => return Ok(Ok(Program { notes, ..program })),
                Err(failure) => failure,
            };
            let is_changed = answer.disable_faults(&failure.0, &mut notes);
            let is_own = |line: &&str| !line.contains(MAIN);
            let own: Vec<_> = failure.0.lines().filter(is_own).collect();
            if own.iter().any(|line| line.contains(": error")) || !is_changed {
                first_failure.get_or_insert(BuildFailure(own.join("\n")));
            }
            if !is_changed {
                break;
            }
        }
        Ok(Err(first_failure.unwrap_or(BuildFailure("there are too many errors".to_owned()))))
    }

    /// A program whose `main` is the one in this module. The module knows the answer as `lab`.
    pub fn program(self, main: &str) -> Result<Result<Program, BuildFailure>> {
        self.with_main(main).compile(&Deadline::default())
    }

    fn with_main(mut self, main: &str) -> Self {
        let root = self.sources.entry(self.root.clone()).or_default();
        let own_main = items(root).into_iter().find(|item| item.name.as_deref() == Some("main"));
        own_main.iter().for_each(|item| item.replace(root, "const _: () = ();"));
        self.append(&format!("extern crate self as lab;\nuse {MAIN}::main;"));
        self.with_module(MAIN, main)
    }

    fn with_module(mut self, name: &str, source: &str) -> Self {
        self.append(&format!("mod {name};"));
        let folder =
            self.root.rsplit_once('/').map_or(String::new(), |(folder, _)| format!("{folder}/"));
        self.with_source(&format!("{folder}{name}.rs"), source)
    }

    fn append(&mut self, lines: &str) {
        *self.sources.entry(self.root.clone()).or_default() += &format!("\n{lines}\n");
    }

    fn compile(&self, deadline: &Deadline) -> Result<Result<Program, BuildFailure>> {
        let mut files = self.submission.files.clone();
        files.extend(
            self.sources.iter().map(|(file, text)| (file.clone(), text.clone().into_bytes())),
        );
        let folder = Submission::of(files).unpack()?;
        let program = folder.products().join(format!("worker{EXE_SUFFIX}"));
        let arguments =
            self.builder.arguments(&["--crate-name=lab", "--crate-type=bin"], "labworker");
        let root = Path::new(".").join(&self.root);
        let built = self.builder.compile(&folder.files(), &root, arguments, &program, deadline)?;
        let launch = self.builder.launch(program);
        Ok(built.map(|()| Program { launch, notes: Vec::new(), _folder: folder }))
    }

    /// Disables the items that rustc's `errors` lie in. Gives whether anything changed.
    fn disable_faults(&mut self, errors: &str, notes: &mut Vec<String>) -> bool {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^(.+?):(\d+):\d+: error(?:\[\w+\])?: (.*)").expect("a valid pattern")
        });
        let (before, mut disabled) = (self.sources.clone(), BTreeSet::new());
        let found: Vec<_> =
            ERROR.captures_iter(errors).map(|found| found.extract::<3>().1).collect();
        let is_ours = |file: &str| file.ends_with(&format!("{MAIN}.rs"));
        // An error in the answer can cause one in our module, so the answer's come first.
        let has_own = found.iter().any(|[file, ..]| !is_ours(file));
        for [file, line, message] in found.into_iter().filter(|[file, ..]| is_ours(file) != has_own)
        {
            let Some(source) = self.sources.get_mut(file) else { continue };
            // rustc reports an unclosed bracket or quote far from where it is.
            let is_unclosed = message.contains("delimiter") || message.contains("unterminated");
            let unclosed =
                items(source).into_iter().find(|item| is_unclosed && !item.is_balanced(source));
            let line = unclosed.as_ref().map_or(line.parse().unwrap_or(1), |item| item.line);
            let Some(item) =
                item_at(source, line).filter(|item| disabled.insert((file, item.line)))
            else {
                continue;
            };
            let name = item.name.as_deref().unwrap_or("that part");
            let why = match has_own {
                true => {
                    format!("{file}:{line} does not compile, so {name} was left out: {message}")
                }
                false => format!("there is no `pub fn {name}` with the starter's signature"),
            };
            item.disable(source, &why);
            notes.extend(has_own.then_some(why));
        }
        self.sources != before
    }
}
