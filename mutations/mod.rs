//! The broken variants. Each is the reference with one step replaced.
//!
//! To add one to the field set, add a `Mutant` to the list in its step's file under `field/`.

#![cfg_attr(
    not(all(
        feature = "cli",
        feature = "mutants-worksheet",
        feature = "mutants-field",
        feature = "mutants-loader"
    )),
    allow(dead_code, reason = "a build with fewer mutants uses less of this")
)]

mod adapter;
#[cfg(feature = "mutants-field")]
mod field;
pub mod lenient;
#[cfg(feature = "harness")]
pub mod loader;
#[cfg(feature = "cli")]
pub mod python_only;
mod worksheet;

use std::fmt;

pub use adapter::{Broken, Fault};

/// The correct Python answer, of which each mutant's Python form is an edit.
pub const PYTHON_LAB: &str = include_str!("lab.py");

pub struct Mutant {
    pub id: &'static str,
    pub summary: &'static str,
    pub python: Fragment,
    pub rust: Fault,
}

/// `right` occurs once in the correct source, and `broken` takes its place.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub right: &'static str,
    pub broken: &'static str,
}

impl Fragment {
    /// The correct Python answer, with each of `edits` made wherever it fits.
    pub fn source(edits: &[Fragment]) -> String {
        edits
            .iter()
            .fold(PYTHON_LAB.to_owned(), |source, edit| source.replace(edit.right, edit.broken))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "cli",
    derive(clap::ValueEnum, serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Set {
    /// The lab's eight broken fragments
    Worksheet,
    /// Mistakes beyond the worksheet
    Field,
    /// Mistakes in loading each fact once
    Loader,
}

const SETS: [Set; 3] = [Set::Worksheet, Set::Field, Set::Loader];

impl Set {
    pub fn name(self) -> &'static str {
        match self {
            Set::Worksheet => "worksheet",
            Set::Field => "field",
            Set::Loader => "loader",
        }
    }

    pub fn mutants(self) -> impl Iterator<Item = &'static Mutant> {
        let lists: &[&[Mutant]] = match self {
            Set::Worksheet => &[worksheet::MUTANTS],
            #[cfg(feature = "mutants-field")]
            Set::Field => &field::BY_STEP,
            #[cfg(not(feature = "mutants-field"))]
            Set::Field => &[],
            #[cfg(feature = "harness")]
            Set::Loader => loader::BY_STEP,
            #[cfg(not(feature = "harness"))]
            Set::Loader => &[],
        };
        lists.iter().copied().flatten()
    }
}

impl Mutant {
    pub fn lab(&'static self) -> Broken {
        Broken::new(&self.rust)
    }

    pub fn step(&self) -> u8 {
        self.rust.step()
    }

    pub fn set(&self) -> Set {
        SETS.into_iter()
            .find(|set| set.mutants().any(|mutant| mutant.id == self.id))
            .unwrap_or(Set::Field)
    }
}

#[cfg(feature = "harness")]
impl Mutant {
    pub fn subject(&'static self) -> Box<dyn crate::subject::Subject> {
        use crate::subject::InProcess;
        use crate::subject::loader::Loading;

        match &self.rust {
            Fault::Loader(fault) => Box::new(Loading(|| loader::lesson::Lesson {
                fault: Some(fault),
                ..Default::default()
            })),
            _ => Box::new(InProcess(|| self.lab())),
        }
    }

    /// The name and the text of the correct answer that its Python form edits.
    pub fn python_file(&self) -> (&'static str, &'static str) {
        if self.set() == Set::Loader {
            ("load_events.py", loader::PYTHON)
        } else {
            ("lab.py", PYTHON_LAB)
        }
    }

    pub fn python_source(&self) -> String {
        self.python_file().1.replace(self.python.right, self.python.broken)
    }

    /// The whole lines in which the fragment lies, with `text` in its place.
    pub fn python_lines(&self, text: &str) -> String {
        let (before, after) =
            self.python_file().1.split_once(self.python.right).expect("a fragment is in its file");
        let start = before.rsplit('\n').next().unwrap_or_default();
        format!("{start}{text}{}", after.lines().next().unwrap_or_default())
    }
}

pub fn all() -> impl Iterator<Item = &'static Mutant> {
    SETS.into_iter().flat_map(Set::mutants)
}

pub fn find(id: &str) -> Result<&'static Mutant, UnknownMutant> {
    find_among(id, all)
}

pub fn find_among<I: Iterator<Item = &'static Mutant>>(
    id: &str,
    all: fn() -> I,
) -> Result<&'static Mutant, UnknownMutant> {
    all().find(|mutant| mutant.id == id).ok_or_else(|| {
        let asked: String = id.to_lowercase().chars().take(100).collect();
        let likeness = |known: &&str| (strsim::sorensen_dice(&asked, known) * 1e6) as u32;
        UnknownMutant {
            id: id.to_owned(),
            nearest: all().map(|mutant| mutant.id).max_by_key(likeness),
        }
    })
}

/// No mutant in this build has the id that was asked for. The message names the nearest that does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownMutant {
    id: String,
    nearest: Option<&'static str>,
}

impl fmt::Display for UnknownMutant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if all().any(|mutant| mutant.id == self.id) {
            return write!(
                out,
                "{0} is a mutant of the loader, which `samekey hunt --mutant {0}` runs",
                self.id
            );
        }
        write!(out, "no mutant is named {:?}; ", self.id)?;
        match self.nearest {
            Some(nearest) => write!(out, "the nearest is `{nearest}`"),
            None => {
                write!(out, "this build has none, so turn on a feature such as `mutants-worksheet`")
            }
        }
    }
}

impl std::error::Error for UnknownMutant {}
