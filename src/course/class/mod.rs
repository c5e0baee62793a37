//! A class's marks: the grade of each submission, and from those a row for each person.

mod assemble;
mod copies;
mod identity;

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::adjustments::{Adjustment, SETTLE};
use super::lateness::{LatePolicy, Lateness};
use super::rubric::Show;
use super::shard::Shard;
use super::upload::{Platform, Upload};
use crate::engine::points::Points;
use crate::jobs::grade::{Grade, Status};
pub use assemble::Course;
pub use identity::Identity;

#[derive(Clone, Serialize, Deserialize)]
pub struct Class {
    pub title: String,
    #[serde(default)]
    pub late_policy: Option<LatePolicy>,
    /// Set if this is only a part of the class.
    #[serde(default)]
    pub shard: Option<Shard>,
    /// The run was stopped, or is still going.
    #[serde(default)]
    pub is_unfinished: bool,
    pub submissions: Vec<Row>,
}

/// One submission, graded.
#[derive(Clone)]
pub struct Graded {
    pub origin: Origin,
    /// The digest of the rubric that gave this mark. Some stored marks have none.
    pub rubric: Option<String>,
    /// It was kept from an earlier run, whose rubric was or may have been another.
    pub other_rubric: bool,
    pub grade: Grade,
}

/// Where a grade came from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Origin {
    #[serde(flatten)]
    pub upload: Upload,
    /// A hash of the files, and of all else that decides their grade.
    pub inputs: Option<String>,
    /// A hash of the files alone.
    #[serde(default)]
    pub work: Option<String>,
    /// A hash of the answer's code, without its comments and spacing.
    #[serde(default)]
    pub code: Option<String>,
    /// Its functions are those of the reference.
    #[serde(default)]
    pub is_copy: bool,
    /// What its feedback tells. Not known of a grade by an earlier samekey.
    pub show: Option<Show>,
    /// The feedback that such a samekey wrote, which cannot be made again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier_feedback: Option<String>,
    /// A submission from a later run into the folder has a higher number, and counts first.
    pub run: u32,
    /// The score before any penalty or adjustment.
    pub earned: Points,
}

/// One person's mark. The members of a team have a row each.
#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub name: String,
    /// What the platform's own gradebook knows the student by.
    pub platform_id: String,
    pub rubric: Option<String>,
    #[serde(default)]
    pub other_rubric: bool,
    /// The name of the student's file in `feedback/`.
    pub feedback: Option<String>,
    #[serde(flatten)]
    pub standing: Standing,
    /// Not set if they handed nothing in, or by an earlier samekey.
    #[serde(default)]
    pub submission: Option<Origin>,
    /// Its score is the final one.
    #[serde(flatten)]
    pub grade: Grade,
}

/// What the course, and not the grader, says of a row.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    pub student_id: String,
    pub email: String,
    pub late: Option<Lateness>,
    pub penalty: Points,
    pub adjustments: Vec<Adjustment>,
    /// There is a roster, and this submission is by nobody on it.
    pub unmatched: bool,
    /// Moodle has the work only as a draft.
    pub is_draft: bool,
    /// The same person's other submission, which counts in place of this one.
    pub replaced_by: Option<String>,
    /// The first few other submissions whose code is the same.
    pub same_as: Vec<String>,
    /// Their place among the roster's people.
    #[serde(skip)]
    pub person: Option<usize>,
}

impl Class {
    /// What its rows were made from, by the submission's id.
    pub fn into_graded(self) -> BTreeMap<String, Graded> {
        let rows = self.submissions.into_iter().filter(|row| row.grade.status != Status::Missing);
        let graded = rows.map(|row| {
            let origin = row.submission.clone().unwrap_or_else(|| row.earlier_origin());
            let grade = Grade { score: origin.earned, ..row.grade }.held_if_incomplete();
            let (rubric, other_rubric) = (row.rubric, row.other_rubric);
            (origin.upload.id.clone(), Graded { origin, rubric, other_rubric, grade })
        });
        graded.collect()
    }

    /// Gives each row that has no feedback file a name for one, distinct on any file system.
    pub fn name_feedback(&mut self) {
        let named = self.submissions.iter().filter_map(|row| row.feedback.as_ref());
        let mut taken: HashSet<_> = named.map(|name| name.to_lowercase()).collect();
        for row in self.submissions.iter_mut().filter(|row| row.feedback.is_none()) {
            let stem: String = row.id.chars().map(safe_in_file_name).take(56).collect();
            let stem = if is_device(&stem) { format!("_{stem}") } else { stem };
            let mut names = (1..).map(|count| {
                if count == 1 { format!("{stem}.txt") } else { format!("{stem}-{count}.txt") }
            });
            row.feedback = names.find(|name| taken.insert(name.to_lowercase()));
        }
    }
}

impl Row {
    /// Whether there is a score to show. A blank is not a zero.
    pub fn has_mark(&self) -> bool {
        let is_adjusted = self.standing.adjustments.iter().any(|it| !it.excuses_lateness);
        self.held().is_none() && (self.grade.status.is_a_mark() || is_adjusted)
    }

    /// Why its mark is held, unless the instructor has settled it.
    pub fn held(&self) -> Option<&str> {
        self.grade.held.as_deref().filter(|_| !self.is_settled())
    }

    /// What settles this mark. It changes with the work and the grader, so that it settles no later one.
    pub fn settling_word(&self) -> String {
        let hash = self.submission.as_ref().and_then(|it| it.inputs.as_ref().or(it.work.as_ref()));
        format!("{SETTLE}{:.6}", hash.map_or("old", String::as_str))
    }

    pub fn is_settled(&self) -> bool {
        self.standing.adjustments.iter().any(|it| it.settling_word.is_some())
    }

    /// Blank where no work was looked at, so that a gradebook shows a gap and not a zero.
    pub fn mark(&self) -> String {
        if self.has_mark() { self.grade.score.to_string() } else { String::new() }
    }

    pub fn upload(&self) -> Option<&Upload> {
        self.submission.as_ref().map(|origin| &origin.upload)
    }

    /// Earlier releases kept no origin, but their ids show the platform.
    fn earlier_origin(&self) -> Origin {
        let (platform, number) = match self.platform_id.strip_prefix("Participant ") {
            Some(number) => (Some(Platform::Moodle), number),
            None if self.platform_id.is_empty() => (None, ""),
            None if self.id.starts_with("submission_") => {
                (Some(Platform::Gradescope), &*self.platform_id)
            }
            None => (Some(Platform::Canvas), &*self.platform_id),
        };
        let upload = Upload {
            id: self.id.clone(),
            name: self.name.clone(),
            platform,
            number: number.to_owned(),
            is_anonymous: platform == Some(Platform::Canvas) && self.name == "anon",
            ..Upload::default()
        };
        Origin { upload, earned: self.grade.score, ..Origin::default() }
    }
}

pub fn safe_in_file_name(next: char) -> char {
    if next.is_control() || r#"/\<>:"|?*"#.contains(next) { '_' } else { next }
}

/// Windows keeps these names for devices, whatever extension follows.
fn is_device(stem: &str) -> bool {
    let name = stem.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let port = name.strip_suffix(|last: char| last.is_ascii_digit());
    ["con", "prn", "aux", "nul"].contains(&&*name) || matches!(port, Some("com" | "lpt"))
}
