//! Keeps a private reference out of what a student is told of their tests. They ran in one process with it,
//! so a message or a name that they made up could hold its text.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::marks::TestsGrade;
use super::runs::Run;
use crate::engine::submission::Submission;
use crate::engine::worker::suite::Outcome;

/// Errors that a student's own files need not name.
const COMMON_ERRORS: &str = "AssertionError AttributeError Failed ImportError IndentationError IndexError KeyError \
    ModuleNotFoundError NameError SyntaxError TypeError ValueError ZeroDivisionError";

/// Lets through only text that is in the student's own files.
pub struct Discretion {
    own_text: String,
}

impl Discretion {
    pub fn new(submission: &Submission) -> Discretion {
        let texts =
            submission.files.keys().map(|file| format!("{file} {}\n", submission.text(file)));
        Discretion { own_text: texts.collect() }
    }

    /// Of each message, only the place and the name of the error are left.
    pub fn reword(&self, run: &mut Run) {
        static START: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(?:([^:]+):\d{1,4}: )?(\w+)").expect("a valid pattern"));
        let reword = |why: &mut String| {
            let is_known = |found: &regex_lite::Captures| {
                let file = found
                    .get(1)
                    .map_or("", |file| file.as_str().split(", cell").next().unwrap_or_default());
                let is_an_error = found[2].ends_with("Error") && self.own_text.contains(&found[2]);
                self.own_text.contains(file)
                    && (is_an_error || COMMON_ERRORS.split(' ').any(|name| *name == found[2]))
            };
            *why = START
                .captures(why)
                .filter(is_known)
                .map(|found| found[0].to_owned())
                .unwrap_or_default();
        };
        let is_ours = |outcome: Outcome| matches!(outcome, Outcome::Hung | Outcome::OutOfTime);
        let outcomes =
            run.results.values_mut().chain(&mut run.stop).filter(|(outcome, _)| !is_ours(*outcome));
        outcomes.map(|(_, why)| why).chain(run.unloaded.values_mut()).for_each(reword);
        run.unloaded.retain(|file, _| self.is_own(file));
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

    /// A name may end in a short number, as `test_sum[12]` and `lab.py:7` do.
    fn is_own(&self, name: &str) -> bool {
        let stem =
            name.trim_end_matches(|next: char| next.is_ascii_digit() || "[]:".contains(next));
        name.len() - stem.len() <= 6 && stem.split("::").all(|part| self.own_text.contains(part))
    }
}
