//! Gives points for the share of the mutants of a student's own answer that their tests catch.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use super::{CheckGrade, Checked};
use crate::engine::points::Points;
use crate::engine::runtimes::Runtimes;
use crate::engine::submission::tree::has_extension;
use crate::engine::worker::python::Python;
use crate::jobs::grade_tests::marks::Remark;
use crate::labs::own::project::{self, Audited, Auditing, Layout, Outcome};
use crate::labs::own::survivors::{Effort, Explanation};

pub const NAME: &str = "own mutants";
/// The same for every class, so that the mark does not depend on the seed.
const EFFORT: Effort = Effort { seed: 1, share: 0.5 };

pub struct OwnMutants {
    points: Points,
    python: OnceLock<Result<Python>>,
}

impl OwnMutants {
    pub fn new(points: Points) -> OwnMutants {
        OwnMutants { points, python: OnceLock::new() }
    }

    pub fn unearned(&self, cause: &str) -> CheckGrade {
        CheckGrade::unearned(NAME, self.points, cause)
    }

    pub fn grade(&self, runtimes: &Runtimes, checked: &Checked) -> Result<CheckGrade> {
        let unmarked = |cause: &str| Ok(CheckGrade { is_unmarked: true, ..self.unearned(cause) });
        if !has_extension(&checked.answer.file, "py") {
            return unmarked("only an answer in a .py file can be mutated");
        }
        let unpacked = checked.submission.unpack()?;
        let root = unpacked.files().canonicalize()?;
        let layout = &Layout::of(&root, &root.join(&checked.answer.file))?;
        if layout.tests.is_empty() {
            return Ok(self.unearned("there are no tests in a file such as test_lab.py"));
        }
        let find = || {
            Python::find(project::materials(), runtimes.chosen_python.as_deref(), &runtimes.policy)
        };
        let python =
            self.python.get_or_init(find).as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let deadline = checked.deadline.clone();
        match (Auditing {
            layout,
            python,
            effort: EFFORT,
            deadline,
            sets_aside_failures: true,
            progress: &|_| (),
        })
        .run()
        {
            Ok(audited) => Ok(self.marked(&audited)),
            Err(error) => unmarked(&format!("{error:#}")),
        }
    }

    /// A mutant counts only if some test is known to catch it: one of the student's, or one of samekey's.
    fn marked(&self, Audited { mutants, .. }: &Audited) -> CheckGrade {
        let passed = mutants
            .iter()
            .filter(|(_, outcome, _)| matches!(outcome, Outcome::Caught | Outcome::Timeout))
            .count();
        let gaps =
            Vec::from_iter(mutants.iter().filter_map(
                |(mutant, _, explanation)| match explanation {
                    Some(Explanation::Gap(evidence, _)) => Some(Remark {
                        test: mutant.name.clone(),
                        reason: format!("try {:.200}", evidence.input),
                    }),
                    _ => None,
                },
            ));
        if passed + gaps.len() == 0 {
            return self.unearned("the answer has no code that a test could check");
        }
        let score = self.points.share(passed, passed + gaps.len());
        CheckGrade { score, passed, failed: gaps, cause: None, ..self.unearned("") }
    }
}
