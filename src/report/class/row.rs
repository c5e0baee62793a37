//! One person's mark in words: for them, and for their instructor.

use crate::course::adjustments::Adjustment;
use crate::course::class::Row;
use crate::course::rubric::{Feedback, Show};
use crate::engine::points::Points;
use crate::jobs::grade::{Grade, Status};
use crate::report::finding::points;
use crate::report::grade;
use crate::report::terminal::uncoloured;

impl Row {
    /// The points for a step or another part of the mark. Blank where no work was looked at.
    pub fn part(&self, points: Points) -> String {
        if self.grade.status.is_a_mark() { points.to_string() } else { String::new() }
    }

    /// All that an instructor is told of it, in one line.
    pub fn remark(&self) -> String {
        let cause = self
            .grade
            .cause
            .iter()
            .filter(|_| self.held().is_none())
            .filter_map(|cause| cause.lines().next());
        cause.map(String::from).chain(self.notes()).collect::<Vec<_>>().join(" ")
    }

    pub fn notes(&self) -> Vec<String> {
        let own = self.grade.notes.iter().cloned().chain(self.changes());
        self.doubts().into_iter().chain(grade::why_capped(&self.grade)).chain(own).collect()
    }

    /// Why the score is not the sum of its parts.
    pub fn changes(&self) -> Vec<String> {
        let penalty = self.standing.penalty;
        let late = self.standing.late.filter(|_| penalty > Points::default());
        let late = late.map(|late| format!("Handed in {late}, which costs {}.", points(penalty)));
        let told = |Adjustment { points, excuses_lateness, settling_word, reason }: &Adjustment| {
            let what = match excuses_lateness {
                true => "Lateness is excused".to_owned(),
                false if settling_word.is_some() => {
                    "The instructor has settled this mark".to_owned()
                }
                false => format!("Adjusted by {points:+}"),
            };
            let stop = if reason.ends_with(['.', '!', '?']) { "" } else { "." };
            format!("{what}{}{reason}{stop}", if reason.is_empty() { "" } else { ": " })
        };
        late.into_iter().chain(self.standing.adjustments.iter().map(told)).collect()
    }

    /// Why this row may not belong in the gradebook as it is.
    fn doubts(&self) -> Vec<String> {
        let stale = self.other_rubric.then_some(match self.rubric {
            Some(_) => "This mark was made under another rubric.",
            None => "This mark was made by an earlier samekey, perhaps under another rubric.",
        });
        let unmatched = self.standing.unmatched.then_some("It matches nobody on the roster.");
        let draft = self.standing.is_draft.then_some("Moodle has it as a draft, not as submitted.");
        let replaced = self.standing.replaced_by.as_ref();
        let replaced =
            replaced.map(|id| format!("The same person handed in {id}, which counts instead."));
        let held = self.held().map(|cause| {
            format!("Its mark is held, because {cause}. {} settles it.", self.settling_word())
        });
        let others = stale.into_iter().chain(unmatched).chain(draft).map(String::from);
        held.into_iter()
            .chain(others)
            .chain(replaced)
            .chain(self.unloaded_tests())
            .chain(self.likeness())
            .collect()
    }

    /// Set if tests that do not load may have cost points.
    pub fn unloaded_tests(&self) -> Option<String> {
        let tests = self.grade.tests.as_ref().filter(|tests| tests.score < tests.max_score)?;
        Some(format!("Its tests do not load ({}).", tests.load_error.as_ref()?))
    }

    pub fn is_copy(&self) -> bool {
        self.submission.as_ref().is_some_and(|origin| origin.is_copy)
    }

    fn likeness(&self) -> Option<String> {
        match &self.standing.same_as[..] {
            _ if self.is_copy() => Some("It is a copy of the reference.".to_owned()),
            [] => None,
            others => Some(format!("It has the same code as {}.", others.join(", "))),
        }
    }

    /// Why a person should look before this mark is released.
    pub fn concerns(&self) -> Vec<String> {
        let Row { grade, standing, .. } = self;
        let is_guessed = standing.late.is_some_and(|late| late.seconds.is_none());
        let own = [
            (
                !matches!(grade.status, Status::Graded | Status::Missing),
                grade::why_ungraded(grade.status),
            ),
            (grade.findings().any(|finding| !finding.repeats), "A fault showed only once."),
            (
                is_guessed && standing.penalty > Points::default(),
                "The export does not say how late it is, so it cost one day.",
            ),
        ];
        let own = own.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_owned());
        self.doubts().into_iter().chain(own).collect()
    }

    pub fn feedback_text(&self) -> String {
        let (changes, Grade { score, max_score, .. }) = (self.changes(), &self.grade);
        match self.submission.as_ref().and_then(|origin| origin.earlier_feedback.as_ref()) {
            Some(earlier) if !changes.is_empty() => {
                format!("{earlier}\n{}\n\nScore: {score} / {max_score}\n", changes.join("\n"))
            }
            _ => self.told(&Grade {
                notes: [self.grade.notes.clone(), changes].concat(),
                ..self.grade.clone()
            }),
        }
    }

    /// Without the penalty and the adjustments, which are each member's own.
    pub fn team_feedback(&self) -> String {
        let score = self.submission.as_ref().map_or(self.grade.score, |origin| origin.earned);
        self.told(&Grade { score, ..self.grade.clone() })
    }

    fn told(&self, grade: &Grade) -> String {
        let origin = self.submission.as_ref();
        if let Some(earlier) = origin.and_then(|origin| origin.earlier_feedback.clone()) {
            return earlier;
        }
        let show = origin.and_then(|origin| origin.show).unwrap_or(Show::Score);
        let grade = &Grade { held: self.held().map(String::from), ..grade.clone() };
        uncoloured(&grade::text(grade, Feedback { show, ..Feedback::default() }))
    }
}
