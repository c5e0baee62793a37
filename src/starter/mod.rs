//! What a course hands out: the starters, and the autograder.

pub mod autograder;

use clap::ValueEnum;

use crate::law::STEPS;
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
    let promises: String = STEPS
        .iter()
        .map(|step| format!("{}. **`{}`** {}\n", step.number, step.function, step.promise))
        .collect();
    let readme =
        include_str!("README.md").replace("{promises}\n", &promises).replace("{how}\n", how);
    copied.map(|(name, text)| (*name, (*text).to_owned())).chain([("README.md", readme)]).collect()
}
