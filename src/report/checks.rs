//! What a student is told of the course's own checks.

use super::terminal::{BOLD, NOTE, field, prose};
use crate::course::rubric::Show;
use crate::jobs::checks::CheckGrade;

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
        let heading = match &self.cause {
            Some(cause) => format!("{} could not be run{}", self.name, told(cause)),
            None => {
                let all = self.passed + self.failed.len();
                format!("{}: {} of {all} tests passed", self.name, self.passed)
            }
        };
        let failures = self.failed.iter().map(|failure| {
            let test = failure.test.rsplit("::").next().unwrap_or_default();
            field(4, "failed    ", NOTE, &format!("{test}{}", told(&failure.reason)))
        });
        prose(0, BOLD, &heading) + &failures.collect::<String>()
    }
}
