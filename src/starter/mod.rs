//! What a course hands out: the starters, and the autograder.

pub mod autograder;

use clap::ValueEnum;

use crate::law::{self, Lesson};
use crate::mutations::{Mutant, Set};
use crate::worker::rust::sources::KIT;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Lang {
    Python,
    Rust,
}

/// Each file's path and text.
pub fn files(lang: Lang) -> Vec<(&'static str, String)> {
    let (how, own): (_, &[(&str, &str)]) = match lang {
        Lang::Python => (
            include_str!("python/README.md"),
            &[
                ("lab.py", include_str!("python/lab.py.in")),
                ("test_lab.py", include_str!("python/test_lab.py.in")),
            ],
        ),
        Lang::Rust => (
            include_str!("rust/README.md"),
            &[
                ("Cargo.toml", include_str!("rust/Cargo.toml.in")),
                (".gitignore", "/target\n/mutants.out*\n"),
                ("src/lib.rs", include_str!("rust/lib.rs.in")),
                ("tests/lab.rs", include_str!("rust/tests.rs.in")),
            ],
        ),
    };
    let kit = KIT.iter().filter(|_| lang == Lang::Rust);
    let copied = own.iter().chain(kit).chain(&[("ANSWERS.md", include_str!("ANSWERS.md"))]);
    let readme = include_str!("README.md")
        .replace("{promises}\n", &promises(Lesson::Requests))
        .replace("{how}\n", how);
    copied
        .map(|(name, text)| (*name, (*text).to_owned()))
        .chain([("README.md", readme), worksheet(lang)])
        .collect()
}

pub fn loader_files() -> Vec<(&'static str, String)> {
    vec![
        ("load_events.py", include_str!("loader/load_events.py.in").to_owned()),
        ("events.csv", include_str!("../../examples/events/synthetic.csv").to_owned()),
        (
            "README.md",
            include_str!("loader/README.md").replace("{promises}\n", &promises(Lesson::Loader)),
        ),
    ]
}

fn promises(lesson: Lesson) -> String {
    lesson
        .steps()
        .iter()
        .map(|step| {
            format!("{}. **`{}`** {}\n", law::place(step.number), step.function, step.promise)
        })
        .collect()
}

/// The eight broken fragments, each above an empty test.
fn worksheet(lang: Lang) -> (&'static str, String) {
    const TASK: [&str; 2] = [
        "Each test is under one broken fragment of a Python answer. Predict the input that reveals it.",
        "Write that as the test, and keep its name. `samekey grade-tests .` says which predictions held.",
    ];
    let entry = |mutant: &Mutant| {
        let (name, step) = (mutant.id.replace('-', "_"), law::step(mutant.step()));
        let heading = format!("Step {}, {}:", step.number, step.function);
        let broken = mutant.python_lines(mutant.python.broken);
        match lang {
            Lang::Python => format!(
                "\n    # {heading}\n    #     {}\n    def test_{name}(self):\n        pass\n",
                broken.trim()
            ),
            Lang::Rust => {
                format!("\n// {heading}\n//     {}\n#[test]\nfn {name}() {{}}\n", broken.trim())
            }
        }
    };
    let entries: String = Set::Worksheet.mutants().map(entry).collect();
    match lang {
        Lang::Python => {
            let imports =
                "import unittest\n\nimport lab\n\n\nclass TestWorksheet(unittest.TestCase):";
            (
                "test_worksheet.py",
                format!("\"\"\"{}\n\"\"\"\n\n{imports}{entries}", TASK.join("\n")),
            )
        }
        Lang::Rust => (
            "tests/worksheet.rs",
            format!(
                "//! {}\n\n#[allow(unused_imports)]\nuse labkit::*;\n{entries}",
                TASK.join("\n//! ")
            ),
        ),
    }
}
