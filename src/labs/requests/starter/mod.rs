//! What a course hands out.

use super::laws::STEPS;
use super::mutants::WORKSHEET;
use super::rust;
use super::variant::Mutant;
use crate::engine::embedded::{self, Files};
use crate::engine::law::promises;
use crate::engine::materials::Language;

pub const PYTHON_REFERENCE: &str = include_str!("../python/lab.py");

pub fn files(language: Language) -> Option<Files> {
    let folder = |name| embedded::folder(&format!("src/labs/requests/starter/{name}"), "");
    let (how, mut files) = match language {
        Language::Python => (include_str!("python.md"), folder("python")),
        Language::Rust => (include_str!("rust.md"), [folder("rust"), rust::kit()].concat()),
        Language::Other => return None,
    };
    let readme = include_str!("README.md")
        .replace("{promises}\n", &promises(&STEPS))
        .replace("{how}\n", how);
    let questions = include_str!("ANSWERS.md").to_owned();
    let rest = [("ANSWERS.md", questions), ("README.md", readme), worksheet(language)];
    files.extend(rest.map(|(name, text)| (name.to_owned(), text)));
    Some(files)
}

/// The eight broken fragments, each above an empty test.
fn worksheet(language: Language) -> (&'static str, String) {
    const TASK: [&str; 2] = [
        "Each test is under one broken fragment of a Python answer. Predict the input that reveals it.",
        "Write that as the test, and keep its name. `samekey grade-tests .` says which predictions held.",
    ];
    let entry = |mutant: &Mutant| {
        let (name, step) =
            (mutant.id.replace('-', "_"), &STEPS[usize::from(mutant.rust.step()) - 1]);
        let heading = format!("Step {}, {}:", step.number, step.function);
        let broken = mutant.python.lines(PYTHON_REFERENCE, mutant.python.broken);
        match language {
            Language::Python => format!(
                "\n    # {heading}\n    #     {}\n    def test_{name}(self):\n        pass\n",
                broken.trim()
            ),
            _ => {
                format!("\n// {heading}\n//     {}\n#[test]\nfn {name}() {{}}\n", broken.trim())
            }
        }
    };
    let entries: String = WORKSHEET.mutants().map(entry).collect();
    match language {
        Language::Python => {
            let imports =
                "import unittest\n\nimport lab\n\n\nclass TestWorksheet(unittest.TestCase):";
            (
                "test_worksheet.py",
                format!("\"\"\"{}\n\"\"\"\n\n{imports}{entries}", TASK.join("\n")),
            )
        }
        _ => (
            "tests/worksheet.rs",
            format!(
                "//! {}\n\n#[allow(unused_imports)]\nuse labkit::*;\n{entries}",
                TASK.join("\n//! ")
            ),
        ),
    }
}
