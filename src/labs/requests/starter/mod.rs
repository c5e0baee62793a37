//! What a course hands out.

use super::laws::STEPS;
use super::mutants::WORKSHEET;
use super::rust;
use crate::engine::embedded::{self, Files};
use crate::engine::law::promises;
use crate::engine::materials::Language;
use crate::labs::common::worksheet;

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
    let fragments = WORKSHEET.mutants().map(|mutant| {
        let step = &STEPS[usize::from(mutant.rust.step()) - 1];
        (
            mutant.id,
            step.number,
            step.function,
            mutant.python.lines(PYTHON_REFERENCE, mutant.python.broken),
        )
    });
    files.extend(
        [("ANSWERS.md", questions), ("README.md", readme)]
            .map(|(name, text)| (name.to_owned(), text)),
    );
    files.push(worksheet::file(language, "import lab", "", fragments));
    Some(files)
}
