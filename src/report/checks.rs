//! What a student is told of the course's own checks.

use super::terminal::{BOLD, NOTE, field, prose};
use crate::course::rubric::Show;
use crate::jobs::checks::CheckGrade;
use crate::jobs::checks::own_mutants;

/// `samekey audit` lists the rest.
const MOST_MUTANTS: usize = 10;

impl CheckGrade {
    pub fn has_passed(&self) -> bool {
        self.cause.is_none() && self.failed.is_empty()
    }

    /// A failure's message may give the input away, so it is shown only where a witness would be.
    pub fn detail(&self, show: Show) -> String {
        if self.has_passed() || show == Show::Score {
            return String::new();
        }
        let told =
            |why: &str| if show == Show::Witness { format!(": {why}") } else { String::new() };
        let is_of_mutants = self.name == own_mutants::NAME;
        let heading = match &self.cause {
            Some(cause) => format!("{} could not be run{}", self.name, told(cause)),
            None => {
                let all = self.passed + self.failed.len();
                match is_of_mutants {
                    true => format!(
                        "{}: your tests caught {} of {all} changes to your code",
                        self.name, self.passed
                    ),
                    false => format!("{}: {} of {all} tests passed", self.name, self.passed),
                }
            }
        };
        let failures =
            self.failed.iter().take(if is_of_mutants { MOST_MUTANTS } else { usize::MAX }).map(
                |failure| {
                    let test = failure
                        .test
                        .rsplit("::")
                        .next()
                        .filter(|_| !is_of_mutants)
                        .unwrap_or(&failure.test);
                    field(
                        4,
                        if is_of_mutants { "missed    " } else { "failed    " },
                        NOTE,
                        &format!("{test}{}", told(&failure.reason)),
                    )
                },
            );
        prose(0, BOLD, &heading) + &failures.collect::<String>()
    }
}
