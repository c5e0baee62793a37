//! What a course hands out.

use super::laws::STEPS;
use super::{mutants, rust};
use crate::engine::embedded::{self, Files};
use crate::engine::law::promises;
use crate::engine::materials::Language;
use crate::labs::common::worksheet;

pub const PYTHON_REFERENCE: &str = include_str!("../python/durable.py");
pub const PYTHON_KIT: &str = include_str!("../python/durable_kit.py");

pub fn files(language: Language) -> Option<Files> {
    let folder = |name| embedded::folder(&format!("src/labs/durable/starter/{name}"), "");
    let (how, mut files) = match language {
        Language::Python => (
            include_str!("python.md"),
            [folder("python"), vec![("durable_kit.py".into(), PYTHON_KIT.into())]].concat(),
        ),
        Language::Rust => (include_str!("rust.md"), [folder("rust"), rust::kit()].concat()),
        Language::Other => return None,
    };
    let readme = include_str!("README.md")
        .replace("{promises}\n", &promises(&STEPS))
        .replace("{how}\n", how);
    let fragments = mutants::SET.lists.first().copied().unwrap_or_default().iter().map(|mutant| {
        let step = &STEPS[usize::from(mutant.rust.step) - 1];
        (
            mutant.id,
            step.number,
            step.function,
            mutant.python.lines(PYTHON_REFERENCE, mutant.python.broken),
        )
    });
    let imports = "import durable\nfrom durable_kit import Simulation";
    files.extend([
        ("README.md".to_owned(), readme),
        worksheet::file(language, imports, " --lab durable", fragments),
    ]);
    Some(files)
}
