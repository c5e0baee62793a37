//! Keeps a private reference out of what a student is told of their tests. They ran in one process with it,
//! so a message or a name that they made up could hold its text.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::marks::TestsGrade;
use super::runs::Run;
use crate::engine::submission::Submission;
use crate::engine::worker::suite::Outcome;

/// Errors that a student's own files need not name.
const COMMON_ERRORS: &str = "AssertionError AttributeError Failed ImportError IndentationError IndexError KeyError \
    ModuleNotFoundError NameError SyntaxError TypeError ValueError ZeroDivisionError";

/// Lets through only whole words that are in the student's own files, and few of those.
pub struct Discretion {
    files: HashSet<String>,
    words: HashSet<String>,
}

impl Discretion {
    pub fn new(submission: &Submission) -> Discretion {
        let is_gap = |next: char| !next.is_alphanumeric() && next != '_';
        let words =
            |file: &String| Vec::from_iter(submission.text(file).split(is_gap).map(String::from));
        Discretion {
            files: submission.files.keys().cloned().collect(),
            words: submission.files.keys().flat_map(words).collect(),
        }
    }

    /// Of each message, only the place and the name of the error are left.
    pub fn reword(&self, run: &mut Run) {
        let reword = |why: &mut String| {
            let mut parts = why.split(": ").peekable();
            let place = parts.next_if(|part| self.is_place(part));
            let is_error = |name: &&str| {
                COMMON_ERRORS.split(' ').any(|common| common == *name)
                    || (name.ends_with("Error") && self.words.contains(*name))
            };
            *why =
                Vec::from_iter(place.into_iter().chain(parts.next().filter(is_error))).join(": ");
        };
        let is_ours = |outcome: Outcome| matches!(outcome, Outcome::Hung | Outcome::OutOfTime);
        // A test can write to the runner's pipe, so only what stopped a whole run is known to be in our words.
        let stop = run.stop.iter_mut().filter(|(outcome, _)| !is_ours(*outcome));
        run.results
            .values_mut()
            .chain(stop)
            .map(|(_, why)| why)
            .chain(run.unloaded.values_mut())
            .for_each(reword);
        run.unloaded.retain(|file, _| self.is_place(file));
    }

    /// Numbers the tests whose names are not written anywhere.
    pub fn rename(&self, grade: &mut TestsGrade) {
        let mut numbers = HashMap::new();
        let mut rename = |name: &mut String| {
            if !self.is_own(name) {
                let next = numbers.len() + 1;
                *name = format!("generated test {}", numbers.entry(name.clone()).or_insert(next));
            }
        };
        let remarks = [&mut grade.set_aside, &mut grade.fail_on_own_answer, &mut grade.notes]
            .into_iter()
            .flatten();
        let predictions = grade.predictions.iter_mut().map(|it| &mut it.test);
        grade
            .tests
            .iter_mut()
            .chain(remarks.map(|it| &mut it.test))
            .chain(predictions)
            .for_each(&mut rename);
        for mutant in &mut grade.mutants {
            mutant.killed_by.iter_mut().for_each(&mut rename);
            let mut inconclusive = Vec::from_iter(std::mem::take(&mut mutant.inconclusive));
            inconclusive.iter_mut().for_each(|(name, _)| rename(name));
            mutant.inconclusive.extend(inconclusive);
        }
    }

    /// One of the student's files, perhaps with a cell and a line.
    fn is_place(&self, text: &str) -> bool {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(.*?)(?:, cell \d{1,3})?(?::\d{1,4})?$").expect("a valid pattern")
        });
        PLACE.captures(text).is_some_and(|found| self.files.contains(&found[1]))
    }

    /// A place, or a test's name as in `test_lab.py::TestSum::test_one[12]`.
    fn is_own(&self, name: &str) -> bool {
        static TEST: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(.*?)(?:::(\w+))?::(\w+)(?:\[\d{1,4}\])?$").expect("a valid pattern")
        });
        let is_written = |found: regex_lite::Captures| {
            self.files.contains(&found[1])
                && found.iter().skip(2).flatten().all(|word| self.words.contains(word.as_str()))
        };
        self.is_place(name) || TEST.captures(name).is_some_and(is_written)
    }
}
